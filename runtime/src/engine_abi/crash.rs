//! Hears a crash, and the supervisor's question about a hang, on the thread that it concerns.

use std::sync::OnceLock;

use gdextest_protocol::dump::Cause;

use super::unwind::{NativeFrame, NativeStack};

/// These are called in this order, for one death at most. None need return.
pub struct OnDeath {
    pub began: fn(Cause),
    pub frame: fn(&NativeFrame),
    /// With what is known once the whole stack has been read.
    pub whole: fn(Cause, &[NativeFrame]),
}

static ON_DEATH: OnceLock<OnDeath> = OnceLock::new();

fn read_stack(cause: Cause) -> Option<(&'static OnDeath, NativeStack)> {
    let on_death = ON_DEATH.get()?;
    (on_death.began)(cause);
    Some((on_death, NativeStack::capture_telling(on_death.frame)))
}

/// Call it once, on the main thread. A handler that was there before still runs after ours.
pub fn watch(on_death: OnDeath) {
    ON_DEATH.get_or_init(|| on_death);
    super::last_moment::stay_loaded();
    os::watch();
}

/// An overflow strikes at any line of the recursion's last calls, so those are left out.
fn from_the_recursion(frames: &[NativeFrame]) -> &[NativeFrame] {
    let comes_again =
        |&at: &usize| (frames[at + 1..].iter()).any(|outer| outer.address == frames[at].address);
    &frames[(0..frames.len()).find(comes_again).unwrap_or(0)..]
}

#[cfg(unix)]
mod os {
    use std::ffi::{c_int, c_void};
    use std::ptr::null_mut;
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use gdextest_protocol::dump::Cause;
    use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGWINCH, sigaction, siginfo_t};

    use super::{from_the_recursion, read_stack};

    /// The supervisor asks with SIGWINCH, which a wrapper script around the engine ignores.
    const SIGNALS: [c_int; 7] = [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGWINCH];
    /// The handler may compile a script. Pages that it does not touch cost nothing.
    const HANDLER_STACK_BYTES: usize = 4 << 20;
    /// After a crash inside the allocator, the handler may wait for a lock that its own thread holds.
    const HANDLER_SECONDS: u32 = 1;
    /// A call or a probe touches the stack this far below its pointer, at most.
    const BELOW_STACK_POINTER: usize = 64 << 10;

    struct Watching {
        earlier: [sigaction; SIGNALS.len()],
        process: u32,
        main_thread: usize,
        main_stack_top: usize,
    }

    static WATCHING: OnceLock<Watching> = OnceLock::new();
    static DYING_THREAD: AtomicUsize = AtomicUsize::new(0);

    fn this_thread() -> usize {
        // SAFETY: it has no precondition.
        unsafe { libc::pthread_self() as usize }
    }

    pub fn watch() {
        let memory = vec![0_u8; HANDLER_STACK_BYTES].leak();
        // SAFETY: the memory is never freed, all zeros is an empty action, and the handler has the
        // signature that SA_SIGINFO asks for.
        let earlier = unsafe {
            let stack = libc::stack_t {
                ss_sp: memory.as_mut_ptr().cast(),
                ss_size: memory.len(),
                ss_flags: 0,
            };
            libc::sigaltstack(&raw const stack, null_mut());
            let mut ours: sigaction = std::mem::zeroed();
            ours.sa_sigaction = handle as *const () as usize;
            ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
            SIGNALS.map(|signal| {
                let mut earlier = std::mem::zeroed();
                sigaction(signal, &raw const ours, &raw mut earlier);
                earlier
            })
        };
        WATCHING.get_or_init(|| Watching {
            earlier,
            process: std::process::id(),
            main_thread: this_thread(),
            main_stack_top: &raw const memory as usize,
        });
    }

    extern "C" fn handle(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
        let Some(watching) = WATCHING.get() else {
            return;
        };
        let is_engine = watching.process == std::process::id();
        // SAFETY: the system passes valid pointers, and these calls are allowed in a handler.
        unsafe {
            if signal == SIGWINCH {
                return answer(watching, is_engine, (*info).si_pid().cast_unsigned());
            }
            if is_engine && is_first_to_die() {
                let address = (*info).si_addr() as usize;
                step_out_of_bad_call(context, address);
                dump(
                    watching,
                    Cause::Crash(signal),
                    Some(address).filter(|_| [SIGSEGV, SIGBUS].contains(&signal)),
                );
            }
            for (&signal, earlier) in SIGNALS.iter().zip(&watching.earlier) {
                sigaction(signal, earlier, null_mut());
            }
            libc::raise(signal);
        }
    }

    /// A test may send its own process this signal, which then does nothing, as ever.
    fn answer(watching: &Watching, is_engine: bool, sender: u32) {
        static IS_ASKED: OnceLock<()> = OnceLock::new();
        if is_engine && sender != watching.process {
            IS_ASKED.get_or_init(|| ());
        }
        if !is_engine || IS_ASKED.get().is_none() {
            return;
        }
        // SAFETY: the main thread lasts as long as the process.
        unsafe {
            if this_thread() != watching.main_thread {
                libc::pthread_kill(watching.main_thread as libc::pthread_t, SIGWINCH);
            } else if is_first_to_die() {
                dump(watching, Cause::Asked, None);
                libc::raise(libc::SIGKILL);
            }
        }
    }

    /// A second thread waits here for the first to end the process.
    fn is_first_to_die() -> bool {
        match DYING_THREAD.compare_exchange(0, this_thread(), SeqCst, SeqCst) {
            Ok(_) => return true,
            Err(first) if first == this_thread() => {}
            Err(_) => std::thread::sleep(std::time::Duration::from_secs(HANDLER_SECONDS.into())),
        }
        false
    }

    fn dump(watching: &Watching, mut cause: Cause, bad_address: Option<usize>) {
        // SAFETY: the alarm's default action ends the process.
        unsafe {
            libc::signal(libc::SIGALRM, libc::SIG_DFL);
            libc::alarm(HANDLER_SECONDS);
        }
        let Some((on_death, stack)) = read_stack(cause) else {
            return;
        };
        let mut frames = stack.frames();
        let pointer = frames.iter().find_map(|frame| frame.stack_pointer);
        // Between the stack pointer and the stack's top, memory is bad only where the stack has run out.
        let is_in_stack = |(address, pointer): (usize, usize)| {
            (pointer.saturating_sub(BELOW_STACK_POINTER)..watching.main_stack_top)
                .contains(&address)
        };
        if this_thread() == watching.main_thread
            && bad_address.zip(pointer).is_some_and(is_in_stack)
        {
            (cause, frames) = (Cause::StackOverflow, from_the_recursion(frames));
        }
        (on_death.whole)(cause, frames);
        // SAFETY: this cancels the alarm.
        unsafe { libc::alarm(0) };
    }

    /// After a call through a bad pointer, the unwinder cannot start from where that led.
    unsafe fn step_out_of_bad_call(_context: *mut c_void, _bad_address: usize) {
        #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
        // SAFETY: the caller passes a handler's context, and a call has just pushed its return address.
        unsafe {
            let registers = &mut (*_context.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
            let (next, top) = (libc::REG_RIP as usize, libc::REG_RSP as usize);
            let is_nowhere = super::super::unwind::with_library(_bad_address, |_, _| ()).is_none();
            if registers[next] as usize == _bad_address && is_nowhere {
                registers[next] = *(registers[top] as *const i64) - 1;
                registers[top] += 8;
            }
        }
        #[cfg(all(target_os = "linux", target_arch = "aarch64"))]
        // SAFETY: the caller passes a handler's context.
        unsafe {
            let machine = &mut (*_context.cast::<libc::ucontext_t>()).uc_mcontext;
            let is_nowhere = super::super::unwind::with_library(_bad_address, |_, _| ()).is_none();
            if machine.pc as usize == _bad_address && is_nowhere {
                machine.pc = machine.regs[30] - 4;
            }
        }
    }
}

#[cfg(windows)]
mod os {
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

    use gdextest_protocol::dump::Cause;

    use super::{from_the_recursion, read_stack};

    /// Its argument leads to the exception's record, which starts with the code.
    type Filter = unsafe extern "system" fn(*const *const u32) -> i32;

    const STACK_OVERFLOW: u32 = 0xC000_00FD;
    const CONTINUE_SEARCH: i32 = 0;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetUnhandledExceptionFilter(filter: Option<Filter>) -> Option<Filter>;
        fn SetThreadStackGuarantee(bytes: *mut u32) -> i32;
    }

    static EARLIER: OnceLock<Option<Filter>> = OnceLock::new();

    pub fn watch() {
        let mut bytes = 256 << 10;
        // SAFETY: the library stays loaded, and so does the filter.
        EARLIER.get_or_init(|| unsafe {
            SetThreadStackGuarantee(&raw mut bytes);
            SetUnhandledExceptionFilter(Some(filter))
        });
    }

    unsafe extern "system" fn filter(exception: *const *const u32) -> i32 {
        static IS_DYING: AtomicBool = AtomicBool::new(false);
        // SAFETY: the system passes a valid record.
        let cause = match unsafe { **exception } {
            STACK_OVERFLOW => Cause::StackOverflow,
            code => Cause::Crash(code.cast_signed()),
        };
        if !IS_DYING.swap(true, SeqCst)
            && let Some((on_death, stack)) = read_stack(cause)
        {
            let frames = match cause {
                Cause::StackOverflow => from_the_recursion(stack.frames()),
                _ => stack.frames(),
            };
            (on_death.whole)(cause, frames);
        }
        // SAFETY: it is called as the system would have called it.
        (EARLIER.get().copied().flatten())
            .map_or(CONTINUE_SEARCH, |earlier| unsafe { earlier(exception) })
    }
}
