//! A job's errors and panics, and the errors that it expects.
//!
//! The supervisor hears of each fault at once, in case the process dies, and again if it is settled.

use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, ThreadId};

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::trace::Trace;
use gdextest_protocol::wire::{Message, Serial};

use crate::link;

/// This many different errors are remembered in a job. Further ones fail it, expected or not.
const MAX_FAULTS: usize = 1000;
/// The supervisor hears of this many before the job's end.
const MAX_SENT_EARLY: usize = 20;
/// A fault that comes at every frame has the stacks of its first few times.
const MAX_TRACES: usize = 8;

/// How the engine reports a call that failed. After a panic, that is the same fault over again.
const FAILED_CALL: [&str; 3] = [
    "Error calling ",
    "Invalid call",
    "Bug: Invalid call error code",
];

pub fn next_serial() -> Serial {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

#[derive(Default)]
pub struct Faults {
    faults: Vec<Fault>,
    expected: Vec<Failure>,
    /// The thread whose latest fault was a panic.
    just_panicked: Option<ThreadId>,
}

struct Fault {
    what: Failure,
    serial: Serial,
    /// Of those that nobody has expected or caught.
    times: usize,
    traces: Vec<Trace>,
    is_sent: bool,
}

impl Faults {
    pub fn wants_trace(&self, what: &Failure) -> bool {
        let same = self.faults.iter().rfind(|fault| fault.what == *what);
        self.faults.len() < MAX_FAULTS && same.is_none_or(|same| same.traces.len() < MAX_TRACES)
    }

    pub fn is_in_use(&self) -> bool {
        !self.faults.is_empty() || !self.expected.is_empty()
    }

    /// Gives 0 for an error that only repeats a panic.
    pub fn add(&mut self, mut what: Failure) -> Serial {
        let (is_panic, thread) = (what.kind == Kind::Panic, thread::current().id());
        let follows_panic = self.just_panicked == Some(thread);
        self.just_panicked = is_panic.then_some(thread);
        let is_failed_call = FAILED_CALL
            .iter()
            .any(|text| what.message.starts_with(text));
        if follows_panic && !is_panic && is_failed_call {
            return 0;
        }
        if self.faults.len() >= MAX_FAULTS {
            let message = format!("more than {MAX_FAULTS} different errors");
            what = Failure::nowhere(what.kind, message);
        }
        let trace = std::mem::take(&mut what.trace);
        let index = self.faults.iter().rposition(|fault| fault.what == what);
        let index = index.unwrap_or_else(|| {
            self.faults.push(Fault {
                what,
                serial: next_serial(),
                times: 0,
                traces: Vec::new(),
                is_sent: false,
            });
            self.faults.len() - 1
        });
        let fault = &mut self.faults[index];
        fault.times += 1;
        if fault.traces.len() < MAX_TRACES {
            fault.traces.push(trace);
        }
        if index < MAX_SENT_EARLY {
            fault.tell_supervisor(&self.expected);
        }
        fault.serial
    }

    pub fn expect(&mut self, wanted: Failure) {
        self.expected.push(wanted);
        let early = self.faults.iter_mut().take(MAX_SENT_EARLY);
        early.for_each(|fault| fault.tell_supervisor(&self.expected));
    }

    /// Forgets the latest time of this panic, and gives it with its trace.
    pub fn catch(&mut self, serial: Serial) -> Option<Failure> {
        self.just_panicked = None;
        let index = self
            .faults
            .iter()
            .position(|fault| fault.serial == serial)?;
        let fault = &mut self.faults[index];
        fault.times = fault.times.saturating_sub(1);
        let trace = fault
            .traces
            .split_off(fault.times.min(fault.traces.len()))
            .pop();
        let caught = fault.what.clone().with(trace.unwrap_or_default());
        if fault.times == 0 {
            self.faults.remove(index).tell_supervisor(&[]);
        }
        Some(caught)
    }

    /// Forgets the earliest time of a fault that contains the text. Says whether there was one.
    pub fn excuse(&mut self, text: &str) -> bool {
        let mut open = self.faults.iter_mut().filter(|fault| fault.times > 0);
        let Some(fault) = open.find(|fault| fault.what.message.contains(text)) else {
            return false;
        };
        fault.times -= 1;
        fault.traces.drain(..fault.traces.len().min(1));
        if fault.times == 0 {
            fault.tell_supervisor(&[]);
        }
        true
    }

    pub fn trace_of_quoted(&self, text: &str) -> Option<Trace> {
        let is_quoted = |fault: &&Fault| {
            let first_line = fault.what.message.lines().next().unwrap_or_default();
            fault.times > 0 && (text.contains(first_line) || fault.what.kind == Kind::Panic)
        };
        let fault = self.faults.iter().find(is_quoted)?;
        let mut trace = fault.trace(0);
        trace.raised_at.get_or_insert_with(|| fault.what.place());
        trace.raw.as_mut()?.is_vague = true;
        Some(trace)
    }

    /// Takes the open ones away, each as it was logged and as a failure words it.
    pub fn take(&mut self) -> Vec<(Failure, Failure)> {
        let open = self.faults.drain(..).filter(|fault| fault.times > 0);
        let take = |mut fault: Fault| {
            let described = fault.describe();
            fault.times = 0;
            fault.tell_supervisor(&[]);
            (fault.what, described)
        };
        open.map(take).collect()
    }

    /// The faults that nobody expected or caught, and the expected errors that never came.
    pub fn unsettled(mut self) -> Vec<(Serial, Failure)> {
        let mut expected = std::mem::take(&mut self.expected);
        // The most exact text chooses first, so that a vaguer one cannot take its error.
        expected.sort_by_key(|wanted| std::cmp::Reverse(wanted.message.len()));
        expected.retain(|wanted| !self.excuse(&wanted.message));
        let open = self.faults.iter().filter(|fault| fault.times > 0);
        let missing = expected.iter().map(|wanted| {
            let text = &wanted.message;
            let message = format!("expected an error containing {text:?}, but none came");
            (next_serial(), wanted.saying(message))
        });
        let open = open.map(|fault| (fault.serial, fault.describe()));
        open.chain(missing).collect()
    }
}

impl Fault {
    fn tell_supervisor(&mut self, expected: &[Failure]) {
        let is_this = |wanted: &&Failure| self.what.message.contains(&wanted.message);
        let allowed = expected.iter().filter(is_this).count();
        let is_open = self.times > allowed;
        if std::mem::replace(&mut self.is_sent, is_open) != is_open {
            link::send_now(match is_open {
                true => {
                    Message::Unsettled(self.serial, self.what.labelled().with(self.trace(allowed)))
                }
                false => Message::Settled(self.serial),
            });
        }
    }

    fn trace(&self, time: usize) -> Trace {
        self.traces.get(time).cloned().unwrap_or_default()
    }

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
        let message = format!("{label}{repeats}: {}", self.what.message);
        self.what.saying(message).with(self.trace(0))
    }
}
