//! What goes wrong during a job, gathered from every thread.
//!
//! Failed checks are sent at once, so that a crash cannot lose them. Errors and panics wait for the
//! end of the job, because the test may yet expect or catch them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};

use gdextest_protocol::engine_log::parse_panic;
use gdextest_protocol::results::Failure;
use gdextest_protocol::settings::{Checks, Level};
use gdextest_protocol::wire::Message;

use crate::link;

/// A job reports this many failures, and counts the rest.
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
    reported: usize,
    failed: bool,
    skipped: Option<String>,
    faults: Vec<Fault>,
    expected: Vec<Failure>,
    /// The thread whose latest fault was a panic.
    just_panicked: Option<ThreadId>,
}

struct Fault {
    what: Failure,
    is_panic: bool,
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

pub fn fail(failure: Failure) {
    report(Level::Fail, failure);
}

/// Outside a job the finding is still sent, and counts against the start-up or the shutdown.
pub fn report(level: Level, mut finding: Failure) {
    let wrap = match level {
        Level::Fail => Message::Failure,
        Level::Warn => Message::Warning,
        Level::Ignore => return,
    };
    let has_room = with(|record| {
        let first_failure = level == Level::Fail && !record.failed;
        record.failed |= first_failure;
        record.reported += 1;
        first_failure || record.reported <= MAX_REPORTED
    });
    if has_room != Some(false) {
        shorten(&mut finding.message);
        link::send_now(wrap(finding));
    }
}

fn shorten(message: &mut String) {
    if message.len() > MAX_MESSAGE_BYTES {
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
        message.push_str("\n[cut]");
    }
}

pub fn has_failed() -> bool {
    with(|record| record.failed).unwrap_or(false)
}

pub fn skip(reason: String) {
    with(|record| record.skipped = Some(reason));
}

pub fn expect_error(expected: Failure) {
    with(|record| record.expected.push(expected));
}

pub fn engine_error(error: Failure) {
    match parse_panic(&error.message) {
        Some(panic) => with(|record| record.add(panic, true)),
        None => with(|record| record.add(error, false)),
    };
}

pub fn panicked(mut panic: Failure) -> Option<u64> {
    shorten(&mut panic.message);
    link::send_now(Message::Panicking(panic.clone()));
    with(|record| record.add(panic, true))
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
    fn add(&mut self, mut what: Failure, is_panic: bool) -> u64 {
        static TICKETS: AtomicU64 = AtomicU64::new(1);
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
            what = Failure::nowhere(format!("more than {MAX_FAULTS} different errors"));
        }
        shorten(&mut what.message);
        if let Some(same) = self.faults.iter_mut().rfind(|fault| fault.what == what) {
            same.times += 1;
            return same.ticket;
        }
        let ticket = TICKETS.fetch_add(1, Ordering::Relaxed);
        self.faults.push(Fault {
            what,
            is_panic,
            ticket,
            times: 1,
        });
        ticket
    }
}

/// Reports the errors and panics that nobody expected or caught, and the expected that never came.
pub fn judge_faults(checks: Checks) {
    let taken = with(|record| {
        (
            std::mem::take(&mut record.faults),
            std::mem::take(&mut record.expected),
        )
    });
    let (mut faults, mut expected) = taken.unwrap_or_default();
    // The most exact text chooses first, so that a vaguer one cannot take its error.
    expected.sort_by_key(|wanted| std::cmp::Reverse(wanted.message.len()));
    expected.retain(|wanted| {
        let matches =
            |fault: &&mut Fault| fault.times > 0 && fault.what.message.contains(&wanted.message);
        faults
            .iter_mut()
            .find(matches)
            .map(|fault| fault.times -= 1)
            .is_none()
    });
    for Fault {
        what,
        is_panic,
        times,
        ..
    } in faults.into_iter().filter(|fault| fault.times > 0)
    {
        let (level, kind) = if is_panic {
            (checks.panics, "panic outside the test's body")
        } else {
            (checks.errors, "engine error")
        };
        let repeats = if times > 1 {
            format!(" ({times} times)")
        } else {
            String::new()
        };
        report(
            level,
            what.saying(format!("{kind}{repeats}: {}", what.message)),
        );
    }
    for wanted in expected {
        fail(wanted.saying(format!(
            "expected an error containing {:?}, but none came",
            wanted.message
        )));
    }
}

/// Ends the job's record, and gives the reason if it asked to be skipped.
pub fn close() -> Option<String> {
    let record = RECORD
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .take()?;
    if record.reported > MAX_REPORTED {
        let note = format!("{} more not shown", record.reported - MAX_REPORTED);
        link::send(Message::Warning(Failure::nowhere(note)));
    }
    record.skipped
}
