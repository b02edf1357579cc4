//! Walks the calling thread's native stack, and says which library an address is in. Nothing here
//! allocates, so a signal handler may call it.

use std::ffi::c_void;

#[derive(Clone, Copy, Default)]
pub struct NativeFrame {
    /// Within the call, or of the instruction that a signal has interrupted.
    pub address: usize,
    /// Where its function starts.
    pub function: usize,
    /// Set for the frame that a signal has interrupted.
    #[cfg(unix)]
    pub stack_pointer: Option<usize>,
}

const MAX_FRAMES: usize = 400;

pub struct NativeStack {
    frames: [NativeFrame; MAX_FRAMES],
    length: usize,
    on_frame: fn(&NativeFrame),
}

impl NativeStack {
    pub fn capture() -> Self {
        Self::capture_telling(|_| {})
    }

    /// The walk itself crashes on a stack that has been overwritten, so this tells of each frame at once.
    pub fn capture_telling(on_frame: fn(&NativeFrame)) -> Self {
        let mut stack = Self {
            frames: [NativeFrame::default(); MAX_FRAMES],
            length: 0,
            on_frame,
        };
        os::walk(&mut stack);
        stack
    }

    /// The innermost first.
    pub fn frames(&self) -> &[NativeFrame] {
        &self.frames[..self.length]
    }

    /// Says whether there is room for another.
    fn push(&mut self, frame: NativeFrame) -> bool {
        (self.on_frame)(&frame);
        self.frames[self.length] = frame;
        self.length += 1;
        self.length < MAX_FRAMES
    }
}

/// Calls `then` with the address at which the library was loaded, and with its path.
pub fn with_library<T>(address: usize, then: impl FnOnce(usize, &str) -> T) -> Option<T> {
    os::with_library(address as *const c_void, then)
}

#[cfg(unix)]
mod os {
    use std::ffi::{CStr, c_int, c_void};

    use super::{NativeFrame, NativeStack};

    type Context = *mut c_void;
    const GO_ON: c_int = 0;
    const STOP: c_int = 5;

    // The unwinder that Rust's own panics use. The `backtrace` crate does not give a function's start on macOS.
    unsafe extern "C" {
        fn _Unwind_Backtrace(
            each: extern "C" fn(Context, *mut c_void) -> c_int,
            data: *mut c_void,
        ) -> c_int;
        fn _Unwind_GetIPInfo(context: Context, is_exact: *mut c_int) -> usize;
        fn _Unwind_GetRegionStart(context: Context) -> usize;
        fn _Unwind_GetCFA(context: Context) -> usize;
    }

    pub fn walk(stack: &mut NativeStack) {
        extern "C" fn each(context: Context, stack: *mut c_void) -> c_int {
            let mut is_exact = 0;
            // SAFETY: the unwinder passes its own context, and the pointer that it was given below.
            let has_room = unsafe {
                let address = _Unwind_GetIPInfo(context, &raw mut is_exact);
                (*stack.cast::<NativeStack>()).push(NativeFrame {
                    address: address.saturating_sub(usize::from(is_exact == 0)),
                    function: _Unwind_GetRegionStart(context),
                    stack_pointer: (is_exact != 0).then(|| _Unwind_GetCFA(context)),
                })
            };
            if has_room { GO_ON } else { STOP }
        }
        // SAFETY: the stack outlives the call.
        unsafe { _Unwind_Backtrace(each, std::ptr::from_mut(stack).cast()) };
    }

    pub fn with_library<T>(
        address: *const c_void,
        then: impl FnOnce(usize, &str) -> T,
    ) -> Option<T> {
        // SAFETY: `dladdr` takes any address, and its path lasts as long as the library.
        let (base, path) = unsafe {
            let mut library: libc::Dl_info = std::mem::zeroed();
            if libc::dladdr(address, &raw mut library) == 0 || library.dli_fname.is_null() {
                return None;
            }
            (
                library.dli_fbase as usize,
                CStr::from_ptr(library.dli_fname),
            )
        };
        Some(then(base, path.to_str().ok()?))
    }
}

#[cfg(windows)]
mod os {
    use std::ffi::c_void;
    use std::ptr::null_mut;

    use super::{MAX_FRAMES, NativeFrame, NativeStack};

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn RtlCaptureStackBackTrace(skip: u32, most: u32, to: *mut usize, hash: *mut u32) -> u16;
        fn RtlLookupFunctionEntry(address: u64, base: *mut u64, history: *mut c_void)
        -> *const u32;
        fn RtlPcToFileHeader(address: *const c_void, base: *mut *mut c_void) -> *mut c_void;
        fn GetModuleFileNameW(module: *mut c_void, to: *mut u16, most: u32) -> u32;
    }

    pub fn walk(stack: &mut NativeStack) {
        let mut addresses = [0; MAX_FRAMES];
        // SAFETY: the buffer has room for that many.
        let count = unsafe {
            RtlCaptureStackBackTrace(0, MAX_FRAMES as u32, addresses.as_mut_ptr(), null_mut())
        };
        for &address in &addresses[..count.into()] {
            let mut base = 0;
            // SAFETY: it takes any address, and an entry starts with its function's offset.
            let start = unsafe {
                RtlLookupFunctionEntry(address as u64, &raw mut base, null_mut()).as_ref()
            };
            stack.push(NativeFrame {
                address: address.saturating_sub(1),
                function: start.map_or(address, |&start| base as usize + start as usize),
            });
        }
    }

    pub fn with_library<T>(
        address: *const c_void,
        then: impl FnOnce(usize, &str) -> T,
    ) -> Option<T> {
        let (mut base, mut wide, mut path) = (null_mut(), [0; 1024], [0; 3 * 1024]);
        // SAFETY: the first takes any address, and the buffer has room for that many.
        let units = unsafe {
            if RtlPcToFileHeader(address, &raw mut base).is_null() {
                return None;
            }
            GetModuleFileNameW(base, wide.as_mut_ptr(), wide.len() as u32) as usize
        };
        let mut length = 0;
        for letter in char::decode_utf16(wide[..units].iter().copied()) {
            length += letter.ok()?.encode_utf8(&mut path[length..]).len();
        }
        Some(then(
            base as usize,
            std::str::from_utf8(&path[..length]).ok()?,
        ))
    }
}
