//! Sees every panic in this library, also those that gdext swallows at an engine callback.
//!
//! The runtime hears of each as it starts. Those that reach a test's body or `expect_panic!` are
//! then taken back, and the rest fail the test.

use std::any::Any;
use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::collections::VecDeque;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::{Mutex, OnceLock, PoisonError};

use gdextest_abi::{Place, Text};

use crate::abi::host;

/// The payload with which `skip!` leaves a test.
pub struct Skip;

#[derive(Clone)]
pub struct Panic {
    pub message: String,
    /// Missing when the payload was thrown again without passing the hook.
    place: Option<(String, u32)>,
}

impl Panic {
    pub fn place_or<'a>(&'a self, other: Place<'a>) -> Place<'a> {
        self.place.as_ref().map_or(other, |(file, line)| Place {
            file: Text::new(file),
            line: *line,
        })
    }
}

pub enum Stopped {
    Skipped,
    Panicked(Panic),
}

struct Seen {
    payload: String,
    panic: Panic,
    ticket: u64,
}

type Hook = Box<dyn Fn(&PanicHookInfo) + Send + Sync>;

/// A destructor may panic and recover while another panic unwinds, so the latest alone is not enough.
const REMEMBERED: usize = 16;

static RECENT: Mutex<VecDeque<Seen>> = Mutex::new(VecDeque::new());
static ORIGINAL_HOOK: OnceLock<Hook> = OnceLock::new();

thread_local!(static EXPECTED: Cell<bool> = const { Cell::new(false) });

/// Called before each test, since the one before may have replaced the hook.
pub fn watch() {
    ORIGINAL_HOOK.get_or_init(panic::take_hook);
    RECENT
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .clear();
    panic::set_hook(Box::new(on_panic));
}

fn text_of(payload: &(dyn Any + Send)) -> &str {
    let borrowed = payload.downcast_ref::<&str>().copied();
    borrowed
        .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
        .unwrap_or("a panic with no message")
}

fn on_panic(info: &PanicHookInfo) {
    let payload = text_of(info.payload()).to_owned();
    let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    // `Gd::call` panics anew when the function that it called did. That is one fault, at the first place.
    let rethrown =
        |seen: &&mut Seen| payload.contains(&format!("function panicked: {}", seen.payload));
    if let Some(seen) = recent.back_mut().filter(rethrown) {
        seen.payload = payload;
        return;
    }
    let place = info
        .location()
        .map(|location| (location.file().to_owned(), location.line()));
    let panic = Panic {
        message: payload.clone(),
        place,
    };
    let nowhere = Place {
        file: Text::EMPTY,
        line: 0,
    };
    let ticket = (host::get().panicked)(panic.place_or(nowhere), Text::new(&payload));
    if recent.len() == REMEMBERED {
        recent.pop_front();
    }
    recent.push_back(Seen {
        payload,
        panic,
        ticket,
    });
    drop(recent);
    match ORIGINAL_HOOK.get() {
        Some(original) if ticket == 0 => original(info),
        _ if !EXPECTED.get() => print_backtrace(),
        _ => {}
    }
}

/// Under `RUST_BACKTRACE`, prints the frames between the panic and this crate.
fn print_backtrace() {
    let backtrace = Backtrace::capture();
    if backtrace.status() != BacktraceStatus::Captured {
        return;
    }
    let text = backtrace.to_string();
    let frames: Vec<&str> = text
        .lines()
        .skip_while(|line| !line.contains("core::panicking::"))
        .take_while(|line| !line.contains(" gdextest::executor::"))
        .collect();
    let _ = writeln!(std::io::stderr(), "stack backtrace:\n{}", frames.join("\n"));
}

/// Runs user code. `expected` says that a panic is no surprise, and needs no backtrace.
pub fn catch<T>(expected: bool, code: impl FnOnce() -> T) -> Result<T, Stopped> {
    let outer = EXPECTED.replace(expected);
    let outcome = panic::catch_unwind(AssertUnwindSafe(code));
    EXPECTED.set(outer);
    outcome.map_err(|payload| {
        if payload.is::<Skip>() {
            return Stopped::Skipped;
        }
        let text = text_of(&*payload);
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        let seen = recent
            .iter()
            .rposition(|seen| seen.payload == text)
            .and_then(|index| recent.remove(index));
        Stopped::Panicked(match seen {
            Some(seen) => {
                (host::get().caught)(seen.ticket);
                seen.panic
            }
            None => Panic {
                message: text.to_owned(),
                place: None,
            },
        })
    })
}
