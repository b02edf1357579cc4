//! What goes wrong during a job, gathered from every thread.
//!
//! Failed checks are sent at once, so that a crash cannot lose them. Errors and panics wait for the
//! end of the job, because the test may yet expect or catch them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ThreadId};

use gdextest_protocol::engine_log::parse_panic;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::suites;
use gdextest_protocol::wire::{Finish, Message};

use crate::link;

/// A job reports this many findings of each kind, and counts the rest.
const MAX_REPORTED: usize = 100;
/// This many different errors are remembered in a job. Further ones fail it, expected or not.
const MAX_FAULTS: usize = 1000;
const MAX_MESSAGE_BYTES: usize = 16 * 1024;

/// How the engine reports a call that failed. After a panic, that is the same fault over again.
const FAILED_CALL: [&str; 3] = [
    "Error calling ",
    "Invalid call",
    "Bug: Invalid call error code",
];

#[derive(Default)]
struct Record {
    reported: BTreeMap<Kind, usize>,
    skipped: Option<String>,
    faults: Vec<Fault>,
    expected: Vec<Failure>,
    /// The thread whose latest fault was a panic.
    just_panicked: Option<ThreadId>,
    script_call: Option<ScriptCall>,
}

/// The test or hook of a GDScript suite that is running. A script error ends a function with no other
/// sign, and its remaining checks with it, so no setting relaxes one in the suite's own files.
pub struct ScriptCall {
    pub files: Arc<[String]>,
    pub function: String,
    /// It is not to be resumed.
    pub has_ended: bool,
}

/// An error or a panic.
struct Fault {
    what: Failure,
    ticket: u64,
    times: usize,
}

static RECORD: Mutex<Option<Record>> = Mutex::new(None);

fn with<T>(action: impl FnOnce(&mut Record) -> T) -> Option<T> {
    let mut record = RECORD.lock().unwrap_or_else(PoisonError::into_inner);
    record.as_mut().map(action)
}

pub fn open() {
    *RECORD.lock().unwrap_or_else(PoisonError::into_inner) = Some(Record::default());
}

/// Outside a job the finding is still sent, and counts against the run.
pub fn report(mut finding: Failure) {
    shorten(&mut finding.message);
    match with(|record| record.has_room_for(finding.kind)) {
        Some(true) => link::send_now(Message::Finding(finding)),
        Some(false) => {}
        None => report_outside(finding),
    }
}

/// The same fault may come at every frame, and is sent once.
fn report_outside(finding: Failure) {
    static SENT: Mutex<Vec<Failure>> = Mutex::new(Vec::new());
    let mut sent = SENT.lock().unwrap_or_else(PoisonError::into_inner);
    let of_its_kind = sent.iter().filter(|known| known.kind == finding.kind);
    if of_its_kind.count() < MAX_REPORTED && !sent.contains(&finding) {
        sent.push(finding.clone());
        link::send_now(Message::Outside(finding));
    }
}

fn shorten(message: &mut String) {
    if message.len() > MAX_MESSAGE_BYTES {
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
        message.push_str("\n[cut]");
    }
}

pub fn skip(reason: String) {
    with(|record| record.skipped = Some(reason));
}

pub fn begin_script_call(call: ScriptCall) {
    with(|record| record.script_call = Some(call));
}

pub fn end_script_call() {
    with(|record| {
        record
            .script_call
            .iter_mut()
            .for_each(|call| call.has_ended = true)
    });
}

pub fn script_call_has_ended() -> bool {
    with(|record| {
        record
            .script_call
            .as_ref()
            .is_some_and(|call| call.has_ended)
    }) == Some(true)
}

/// Forgets one error that contains the text, since another framework has found it to be expected.
pub fn excuse_error(text: &str) {
    with(|record| record.take_fault(text));
}

/// Takes the job's errors and panics so far away from it.
pub fn take_faults() -> Vec<Failure> {
    let faults = with(|record| std::mem::take(&mut record.faults)).unwrap_or_default();
    let open = faults.iter().filter(|fault| fault.times > 0);
    open.map(Fault::describe).collect()
}

/// Ends a record that is of no job, and gives its errors as they were logged.
pub fn take_errors() -> Vec<Failure> {
    let record = RECORD.lock().unwrap_or_else(PoisonError::into_inner).take();
    let faults = record.unwrap_or_default().faults;
    faults.into_iter().map(|fault| fault.what).collect()
}

pub fn expect_error(expected: Failure) {
    with(|record| record.expected.push(expected));
}

/// `ended` is the function that a script error has ended.
pub fn engine_error(mut error: Failure, ended: Option<String>) {
    let is_in_suite = |call: &&mut ScriptCall| {
        ended.is_some() && (call.files.contains(&error.file) || suites::is_ours(&error.file))
    };
    let ends_test = with(|record| {
        let call = record.script_call.as_mut().filter(is_in_suite)?;
        // That of an inner class comes after the class's name.
        let function = ended.as_deref().and_then(|name| name.rsplit('.').next());
        let is_running = function == Some(&call.function);
        call.has_ended |= is_running;
        Some(is_running)
    });
    match ends_test.flatten() {
        Some(true) => {
            let message = format!("script error: {}", error.message);
            return report(Failure::at(Kind::Check, error.file, error.line, message));
        }
        Some(false) => error.kind = Kind::Check,
        // An adapter that stops halfway may have lost tests.
        None if ended.is_some()
            && suites::is_ours(&error.file)
            && !error.message.starts_with("Compile Error") =>
        {
            let message = format!(
                "gdextest cannot drive this version of the framework: {}",
                error.message
            );
            return report(Failure::at(
                Kind::Environment,
                error.file,
                error.line,
                message,
            ));
        }
        None => {}
    }
    add(parse_panic(&error.message).unwrap_or(error));
}

/// Gives the fault's ticket. Outside a job nothing can expect or catch it, so it is sent at once.
fn add(mut fault: Failure) -> u64 {
    shorten(&mut fault.message);
    with(|record| record.add(fault.clone())).unwrap_or_else(|| {
        report_outside(fault.labelled());
        u64::MAX
    })
}

pub fn panicked(mut panic: Failure) -> u64 {
    shorten(&mut panic.message);
    link::send_now(Message::Panicking(panic.clone()));
    add(panic)
}

pub fn caught(ticket: u64) {
    with(|record| {
        record.just_panicked = None;
        if let Some(fault) = record
            .faults
            .iter_mut()
            .find(|fault| fault.ticket == ticket)
        {
            fault.times = fault.times.saturating_sub(1);
        }
        record.faults.retain(|fault| fault.times > 0);
    });
}

impl Record {
    fn has_room_for(&mut self, kind: Kind) -> bool {
        let reported = self.reported.entry(kind).or_default();
        *reported += 1;
        *reported <= MAX_REPORTED
    }

    fn add(&mut self, mut what: Failure) -> u64 {
        static TICKETS: AtomicU64 = AtomicU64::new(1);
        let is_panic = what.kind == Kind::Panic;
        let thread = thread::current().id();
        let follows_panic = self.just_panicked == Some(thread);
        self.just_panicked = is_panic.then_some(thread);
        if follows_panic
            && !is_panic
            && FAILED_CALL
                .iter()
                .any(|text| what.message.starts_with(text))
        {
            return 0;
        }
        if self.faults.len() >= MAX_FAULTS {
            what = Failure::nowhere(
                what.kind,
                format!("more than {MAX_FAULTS} different errors"),
            );
        }
        if let Some(same) = self.faults.iter_mut().rfind(|fault| fault.what == what) {
            same.times += 1;
            return same.ticket;
        }
        let ticket = TICKETS.fetch_add(1, Ordering::Relaxed);
        self.faults.push(Fault {
            what,
            ticket,
            times: 1,
        });
        ticket
    }

    fn take_fault(&mut self, text: &str) -> bool {
        let mut open = self.faults.iter_mut().filter(|fault| fault.times > 0);
        let met = open.find(|fault| fault.what.message.contains(text));
        met.map(|fault| fault.times -= 1).is_some()
    }

    /// The errors and panics that nobody expected or caught, and the expected ones that never came.
    fn unsettled(&mut self) -> Vec<Failure> {
        let mut expected = std::mem::take(&mut self.expected);
        // The most exact text chooses first, so that a vaguer one cannot take its error.
        expected.sort_by_key(|wanted| std::cmp::Reverse(wanted.message.len()));
        expected.retain(|wanted| !self.take_fault(&wanted.message));
        let faults = self.faults.iter().filter(|fault| fault.times > 0);
        let missing = expected.iter().map(|wanted| {
            let text = &wanted.message;
            wanted.saying(format!(
                "expected an error containing {text:?}, but none came"
            ))
        });
        faults.map(Fault::describe).chain(missing).collect()
    }
}

impl Fault {
    fn describe(&self) -> Failure {
        let label = match self.what.kind {
            Kind::Panic => "panic outside the test's body",
            Kind::Check => "script error",
            _ => "engine error",
        };
        let repeats = match self.times {
            1 => String::new(),
            times => format!(" ({times} times)"),
        };
        let message = &self.what.message;
        self.what.saying(format!("{label}{repeats}: {message}"))
    }
}

/// Ends the job's record in one step, so that no finding can fall between the job and what follows.
pub fn close() -> Finish {
    let record = RECORD.lock().unwrap_or_else(PoisonError::into_inner).take();
    let mut record = record.unwrap_or_default();
    for finding in record.unsettled() {
        if record.has_room_for(finding.kind) {
            link::send(Message::Finding(finding));
        }
    }
    let too_many = |(kind, count): (Kind, usize)| Some((kind, count.checked_sub(MAX_REPORTED)?));
    Finish {
        skipped: record.skipped,
        unsent: record.reported.into_iter().filter_map(too_many).collect(),
        ..Finish::default()
    }
}
