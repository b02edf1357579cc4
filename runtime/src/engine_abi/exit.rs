//! Hears a call of `exit`. Left to run, the engine's static destructors may then hang for good.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

static WATCHING: AtomicBool = AtomicBool::new(false);
static ON_CALL: OnceLock<fn()> = OnceLock::new();
static FORCED_CODE: OnceLock<i32> = OnceLock::new();

struct OnThreadExit;

impl Drop for OnThreadExit {
    fn drop(&mut self) {
        on_exit();
    }
}

/// `exit` destroys its own thread's locals before any static, so on the main thread it is heard
/// first. From another thread, statics that were made after this call come before it.
pub fn watch(on_call: fn()) {
    thread_local!(static MAIN_THREAD: OnThreadExit = const { OnThreadExit });
    MAIN_THREAD.with(|_| ());
    ON_CALL.get_or_init(|| on_call);
    WATCHING.store(true, Ordering::SeqCst);
    // SAFETY: the C library runs a shared library's handlers before it unloads that library.
    unsafe { libc::atexit(on_exit) };
}

pub fn stop_watching() {
    WATCHING.store(false, Ordering::SeqCst);
}

/// The process will end with this code, whatever the game asked for.
pub fn force_code(code: i32) {
    FORCED_CODE.get_or_init(|| code);
}

/// Ends the process, and runs no destructor.
pub fn now(code: i32) -> ! {
    // SAFETY: a null stream flushes every C stream, and `_exit` takes any code.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(code)
    }
}

extern "C" fn on_exit() {
    let is_early = WATCHING.swap(false, Ordering::SeqCst);
    if let Some(on_call) = ON_CALL.get().filter(|_| is_early) {
        on_call();
    }
    if let Some(&code) = FORCED_CODE.get().or(is_early.then_some(&1)) {
        now(code);
    }
}
