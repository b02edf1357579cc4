//! Prints the stack of a process that is dying. What is safe after a crash comes first, since the rest
//! may be the process's end.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use gdextest_protocol::dump::{Cause, Line};

use super::{native, scripts};
use crate::engine_abi::crash::{self, OnDeath};
use crate::engine_abi::output;
use crate::engine_abi::unwind::{NativeFrame, NativeStack};

static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

/// Does nothing when nobody reads the output, as under a debugger.
pub fn on_crash() {
    static ONCE: Once = Once::new();
    if output::is_read() {
        ONCE.call_once(|| {
            crash::watch(OnDeath {
                began,
                frame,
                whole,
            })
        });
    }
}

pub fn has_begun() -> bool {
    HAS_BEGUN.load(SeqCst)
}

pub fn at_exit() {
    if output::is_read() {
        whole(Cause::Exit, NativeStack::capture().frames());
    }
}

fn began(cause: Cause) {
    HAS_BEGUN.store(true, SeqCst);
    output::write_dump(&Line::Cause(cause), &mut [0; 256]);
}

fn frame(frame: &NativeFrame) {
    native::with_address(frame, |address| {
        output::write_dump(&Line::Address(address), &mut [0; 4096])
    });
}

fn whole(cause: Cause, frames: &[NativeFrame]) {
    began(cause);
    frames.iter().for_each(frame);
    let scripts = scripts::frames();
    if !scripts.is_empty() {
        // By `exit`, the thread's own variables are gone, and gdext needs those to be called back.
        let frames = native::merge(frames, scripts, cause != Cause::Exit);
        output::write_dump(&Line::Frames(frames), &mut vec![0; 60 << 10]);
    }
    output::flush();
}
