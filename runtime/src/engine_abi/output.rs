//! Marks in the engine's output, which tell the supervisor whose output it is reading.

use std::ffi::c_int;

pub struct Marks {
    /// A copy of stdout, which stays whole when a test closes or redirects the original.
    descriptor: c_int,
    line: String,
}

impl Marks {
    pub fn new(mark: &str) -> Self {
        Self {
            // SAFETY: `dup` takes any descriptor, and at worst returns -1, which `write` refuses.
            descriptor: unsafe { libc::dup(1) },
            line: format!("\n{mark}\n"),
        }
    }

    pub fn write(&self) {
        // SAFETY: a null stream flushes every C stream, and the buffer is valid for its length.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::write(
                self.descriptor,
                self.line.as_ptr().cast(),
                self.line.len() as _,
            );
        }
    }
}
