//! The engine's stdout and stderr under a supervisor, which tests and games may redirect or make
//! non-blocking, and the marks in them that tell the supervisor whose output it is reading.
//!
//! Until `take_hold` is called, nothing here does anything.

use std::ffi::c_int;
use std::io::{Cursor, Write};
use std::sync::OnceLock;

use gdextest_protocol::dump;
use gdextest_protocol::wire::{self, Marks};

/// Copies of stdout and stderr, which stay whole whatever is done to the originals.
struct Streams([c_int; 2]);

static SUPERVISORS: OnceLock<(Streams, Marks)> = OnceLock::new();
static BEFORE_TESTS: OnceLock<Streams> = OnceLock::new();

impl Streams {
    fn copy() -> Self {
        // SAFETY: `dup` takes any descriptor, and at worst returns -1, which every use refuses.
        Self([1, 2].map(|stream| unsafe { libc::dup(stream) }))
    }

    fn put_back(&self) {
        for (copy, stream) in self.0.into_iter().zip(1..) {
            // SAFETY: `dup2` takes any descriptors, and leaves the stream as it is if one is bad.
            unsafe { libc::dup2(copy, stream) };
        }
    }

    fn write(&self, bytes: &[u8]) {
        // SAFETY: the buffer is valid for its length.
        unsafe { libc::write(self.0[0], bytes.as_ptr().cast(), bytes.len() as _) };
    }

    /// A full pipe that is non-blocking drops what is written to it.
    fn block_and_flush(&self) {
        // SAFETY: `fcntl` takes any descriptor, and a null stream flushes every C stream.
        unsafe {
            #[cfg(unix)]
            libc::fcntl(self.0[0], libc::F_SETFL, 0);
            libc::fflush(std::ptr::null_mut());
        }
    }
}

pub fn take_hold(marks: Marks) {
    SUPERVISORS.get_or_init(|| (Streams::copy(), marks));
}

/// From now on, the end of each job puts the streams back as they are at the first call of this.
pub fn keep_for_tests() {
    if SUPERVISORS.get().is_some() {
        BEFORE_TESTS.get_or_init(Streams::copy);
    }
}

pub fn mark_end_of_job() {
    let Some((streams, marks)) = SUPERVISORS.get() else {
        return;
    };
    streams.block_and_flush();
    BEFORE_TESTS.get().inspect(|streams| streams.put_back());
    streams.write(format!("\n{}\n", marks.job).as_bytes());
}

pub fn is_read() -> bool {
    SUPERVISORS.get().is_some()
}

/// Allocates nothing. A line that does not fit the buffer is left out.
pub fn write_dump(line: &dump::Line, buffer: &mut [u8]) {
    let Some((streams, marks)) = SUPERVISORS.get() else {
        return;
    };
    let mut text = Cursor::new(buffer);
    if write!(text, "\n{}", marks.dump)
        .and_then(|()| wire::write(&mut text, line))
        .is_ok()
    {
        streams.write(&text.get_ref()[..text.position() as usize]);
    }
}

/// What a dying process has printed may still be in the C library's buffers.
pub fn flush() {
    SUPERVISORS
        .get()
        .inspect(|(streams, _)| streams.block_and_flush());
}

/// For the shutdown, whose warnings of leaks are only printed.
pub fn return_to_supervisor() {
    if let Some((streams, _)) = SUPERVISORS.get() {
        streams.block_and_flush();
        streams.put_back();
    }
}

/// Goes the way that the engine's warnings of leaks will take.
pub fn mark_stderr() {
    if let Some((_, marks)) = SUPERVISORS.get() {
        godot::global::godot_warn!("{}", marks.stderr);
    }
}
