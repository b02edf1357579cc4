//! What goes wrong during a job, gathered from every thread.
//!
//! Failed checks are sent at once, so that a crash cannot lose them. Errors and panics wait for the
//! end of the job, because the test may yet expect or catch them.

mod faults;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use gdextest_protocol::engine_log::parse_panic;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::suites;
use gdextest_protocol::trace::Trace;
use gdextest_protocol::wire::{Finish, Message, Serial};

use self::faults::{Faults, next_serial};
use crate::engine_abi::exit;
use crate::link;
use crate::stack::{self, scripts};

/// A job reports this many findings of each kind, and counts the rest.
const MAX_REPORTED: usize = 100;
const MAX_MESSAGE_BYTES: usize = 16 * 1024;
const CUT: &str = "\n[cut]";

#[derive(Default)]
struct Record {
    reported: BTreeMap<Kind, usize>,
    skipped: Option<String>,
    faults: Faults,
    /// The latest panic that the SDK has caught. It may go on to fail the test with it.
    caught: Option<(Serial, Failure)>,
    script_call: Option<ScriptCall>,
    /// The runner is to say whether a check has passed.
    has_outside_check: bool,
}

/// The test or hook of a GDScript suite that is running. A script error ends a function with no other
/// sign, and its remaining checks with it, so no setting relaxes one in the suite's own files.
pub struct ScriptCall {
    pub files: Arc<[String]>,
    pub function: String,
    /// It is not to be resumed.
    pub has_ended: bool,
}

static RECORD: Mutex<Option<Record>> = Mutex::new(None);

fn with<T>(action: impl FnOnce(&mut Record) -> T) -> Option<T> {
    let mut record = RECORD.lock().unwrap_or_else(PoisonError::into_inner);
    record.as_mut().map(action)
}

pub fn open() {
    exit::watch_again();
    *RECORD.lock().unwrap_or_else(PoisonError::into_inner) = Some(Record::default());
}

/// Outside a job the finding is still sent, and counts against the run.
pub fn report(finding: Failure) {
    report_as(next_serial(), finding, |finding| finding);
}

/// For a failure that native code reports itself, which is still on the stack unless it has panicked.
pub fn report_check(check: Failure) {
    let is_same = |(_, panic): &mut (Serial, Failure)| {
        panic.place() == check.place()
            && check.message.contains(panic.message.trim_end_matches(CUT))
    };
    match with(|record| record.caught.take_if(is_same)).flatten() {
        Some((serial, panic)) => report_as(serial, check, |check| check.with(panic.trace)),
        None => report_as(next_serial(), check, |check| {
            check.with(Trace::of(stack::capture(), false))
        }),
    }
}

fn report_as(serial: Serial, mut finding: Failure, trace: impl FnOnce(Failure) -> Failure) {
    shorten(&mut finding.message);
    match with(|record| record.has_room_for(finding.kind)) {
        Some(true) => link::send_now(Message::Finding(serial, trace(finding))),
        Some(false) => {}
        None => report_outside(finding, trace),
    }
}

/// The same fault may come at every frame, and is sent once.
fn report_outside(finding: Failure, trace: impl FnOnce(Failure) -> Failure) {
    static SENT: Mutex<Vec<Failure>> = Mutex::new(Vec::new());
    let mut sent = SENT.lock().unwrap_or_else(PoisonError::into_inner);
    let of_its_kind = sent.iter().filter(|known| known.kind == finding.kind);
    if of_its_kind.count() < MAX_REPORTED && !sent.contains(&finding) {
        sent.push(finding.clone());
        drop(sent);
        link::send_now(Message::Outside(trace(finding)));
    }
}

fn shorten(message: &mut String) {
    if message.len() > MAX_MESSAGE_BYTES {
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
        message.push_str(CUT);
    }
}

/// For a check that the runner carries out. Gives its place in the order of the job's findings.
pub fn begin_outside_check() -> Serial {
    with(|record| record.has_outside_check = true);
    next_serial()
}

/// Whether the job has anything so far that could count as a failure.
pub fn may_have_failed() -> bool {
    with(|record| {
        !record.reported.is_empty() || record.has_outside_check || record.faults.is_in_use()
    }) == Some(true)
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
    with(|record| record.faults.excuse(text));
}

/// For another framework's failure that quotes an error or a panic, and is to point where that does.
pub fn trace_of_quoted(text: &str) -> Option<Trace> {
    with(|record| record.faults.trace_of_quoted(text))?
}

/// Takes the job's errors and panics so far away from it.
pub fn take_faults() -> Vec<Failure> {
    let faults = with(|record| record.faults.take()).unwrap_or_default();
    faults.into_iter().map(|(_, failure)| failure).collect()
}

/// Ends a record that is of no job, and gives its errors as they were logged.
pub fn take_errors() -> Vec<Failure> {
    let record = RECORD.lock().unwrap_or_else(PoisonError::into_inner).take();
    let faults = record.unwrap_or_default().faults.take();
    faults.into_iter().map(|(logged, _)| logged).collect()
}

pub fn expect_error(expected: Failure) {
    with(|record| record.faults.expect(expected));
}

/// `ended` is the function that a script error has ended.
pub fn engine_error(mut error: Failure, ended: Option<String>) {
    if error.kind == Kind::RidLeak {
        // Those of the engine's own device come as it quits, and are read from its output.
        if with(|_| ()).is_some() {
            let leak = error.saying(format!(
                "leak: as a RenderingDevice was freed, {}",
                error.message
            ));
            report_as(next_serial(), leak, |leak| {
                leak.with(Trace::of(stack::capture(), false))
            });
        }
        return;
    }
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
            return report_check(Failure::at(Kind::Check, error.file, error.line, message));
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
    if let Some(panic) = parse_panic(&error.message) {
        error = panic;
    } else if let Some(place) = ended
        .is_none()
        .then(scripts::frames)
        .and_then(|frames| scripts::users_place(&frames))
    {
        // When a script caused the error, its line says more than the engine's own.
        error.trace.raised_at = Some(error.place());
        error.move_to(place);
    }
    add_fault(error);
}

/// For an error or a panic that is under way. Outside a job nothing can expect or catch it, so it is sent at once.
pub fn add_fault(mut fault: Failure) -> Serial {
    shorten(&mut fault.message);
    let trace = |mut fault: Failure| {
        fault.trace.raw = Trace::of(stack::capture(), fault.trace.raised_at.is_some()).raw;
        fault
    };
    // The stack is taken with no lock held, since that may run a script.
    let fault = match with(|record| record.faults.wants_trace(&fault)) {
        Some(true) => trace(fault),
        _ => fault,
    };
    with(|record| record.faults.add(fault.clone())).unwrap_or_else(|| {
        report_outside(fault.labelled(), trace);
        Serial::MAX
    })
}

pub fn caught(serial: Serial) {
    with(|record| record.caught = record.faults.catch(serial).map(|panic| (serial, panic)));
}

impl Record {
    fn has_room_for(&mut self, kind: Kind) -> bool {
        let reported = self.reported.entry(kind).or_default();
        *reported += 1;
        *reported <= MAX_REPORTED
    }
}

/// Ends the job's record in one step, so that no finding can fall between the job and what follows.
pub fn close() -> Finish {
    let record = RECORD.lock().unwrap_or_else(PoisonError::into_inner).take();
    let mut record = record.unwrap_or_default();
    for (serial, finding) in std::mem::take(&mut record.faults).unsettled() {
        if record.has_room_for(finding.kind) {
            link::send(Message::Finding(serial, finding));
        }
    }
    let too_many = |(kind, count): (Kind, usize)| Some((kind, count.checked_sub(MAX_REPORTED)?));
    Finish {
        skipped: record.skipped,
        unsent: record.reported.into_iter().filter_map(too_many).collect(),
        ..Finish::default()
    }
}
