//! Hears a call of `exit`. Left to run, the engine's static destructors may then hang for good.

use std::sync::atomic::{AtomicBool, Ordering};

use gdextest_protocol::wire::Message;

use crate::link;

static WATCHING: AtomicBool = AtomicBool::new(false);

struct OnThreadExit;

impl Drop for OnThreadExit {
    fn drop(&mut self) {
        on_exit();
    }
}

/// `exit` destroys its own thread's locals before any static, so on the main thread it is heard
/// first. From another thread, statics that were made after this call come before it.
pub fn watch() {
    thread_local!(static MAIN_THREAD: OnThreadExit = const { OnThreadExit });
    MAIN_THREAD.with(|_| ());
    WATCHING.store(true, Ordering::SeqCst);
    // SAFETY: the C library runs a shared library's handlers before it unloads that library.
    unsafe { libc::atexit(on_exit) };
}

pub fn stop_watching() {
    WATCHING.store(false, Ordering::SeqCst);
}

extern "C" fn on_exit() {
    if WATCHING.swap(false, Ordering::SeqCst) {
        // SAFETY: a null stream flushes every C stream.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        link::send_now(Message::ExitCalled);
        // SAFETY: the process is ending either way; this only skips the other handlers.
        unsafe { libc::_exit(1) };
    }
}
