//! Hears a call of `exit`. Left to run, the engine's static destructors may then hang for good.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// Is told whether the call came before `stop_watching`.
type OnExit = fn(bool);

static WATCHING: AtomicBool = AtomicBool::new(false);
/// With the id of the engine's process, which a forked child does not have.
static ON_CALL: OnceLock<(OnExit, u32)> = OnceLock::new();
static FORCED_CODE: OnceLock<i32> = OnceLock::new();

struct OnThreadExit;

impl Drop for OnThreadExit {
    fn drop(&mut self) {
        hear_exit();
    }
}

/// `exit` destroys its own thread's locals before any static, so on the main thread it is heard
/// first. From another thread, statics that were made after this call come before it.
pub fn watch(on_call: OnExit) {
    thread_local!(static MAIN_THREAD: OnThreadExit = const { OnThreadExit });
    MAIN_THREAD.with(|_| ());
    ON_CALL.get_or_init(|| (on_call, std::process::id()));
    WATCHING.store(true, Ordering::SeqCst);
    // SAFETY: the C library runs a shared library's handlers before it unloads that library.
    unsafe { libc::atexit(hear_exit) };
}

/// Gets ahead of the statics that the engine has made since, whose destructors may hang on another thread.
pub fn watch_again() {
    extern "C" fn hear_early_exit() {
        if WATCHING.load(Ordering::SeqCst) {
            hear_exit();
        }
    }
    // SAFETY: as in `watch`.
    unsafe { libc::atexit(hear_early_exit) };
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

extern "C" fn hear_exit() {
    let is_early = WATCHING.swap(false, Ordering::SeqCst);
    match ON_CALL.get() {
        // A child's exit is its own affair, but it has none of the threads that the destructors wait for.
        Some((_, process)) if *process != std::process::id() => return with_code(end_with),
        Some((on_call, _)) => on_call(is_early),
        None => {}
    }
    if let Some(&code) = FORCED_CODE.get().or(is_early.then_some(&1)) {
        now(code);
    }
    with_code(keep_from_wrapping);
}

extern "C" fn end_with(code: c_int, _: *mut c_void) {
    now(code);
}

/// The system keeps a code's lowest byte, which would make a success of 256 failures.
extern "C" fn keep_from_wrapping(code: c_int, _: *mut c_void) {
    if code != 0 && code % 256 == 0 {
        now(255);
    }
}

/// For during `exit`. Only glibc tells a handler the code, so elsewhere it is not called.
fn with_code(_handler: extern "C" fn(c_int, *mut c_void)) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            fn on_exit(run: extern "C" fn(c_int, *mut c_void), data: *mut c_void) -> c_int;
        }
        // SAFETY: a handler that is added during `exit` runs next, and ours read no data.
        unsafe { on_exit(_handler, std::ptr::null_mut()) };
    }
}
