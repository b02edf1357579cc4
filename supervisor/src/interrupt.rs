//! Ctrl-C. While tests run it ends them in good order, so that the reports are still written.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

static REQUESTED: AtomicBool = AtomicBool::new(false);
static HANDLED: AtomicBool = AtomicBool::new(false);
static IGNORED: AtomicBool = AtomicBool::new(false);

/// Gives false when nothing will act on the request, or it is the second: the caller should exit.
pub fn request() -> bool {
    IGNORED.load(SeqCst) || (!REQUESTED.swap(true, SeqCst) && HANDLED.load(SeqCst))
}

pub fn requested() -> bool {
    REQUESTED.load(SeqCst)
}

pub struct Scope(&'static AtomicBool);

/// Until the scope ends, someone polls `requested`.
pub fn handle() -> Scope {
    HANDLED.store(true, SeqCst);
    Scope(&HANDLED)
}

/// Until the scope ends, Ctrl-C belongs to a debugger.
pub fn ignore() -> Scope {
    IGNORED.store(true, SeqCst);
    Scope(&IGNORED)
}

impl Drop for Scope {
    fn drop(&mut self) {
        self.0.store(false, SeqCst);
    }
}
