//! Reports a panic of the runtime as gdextest's own, so that no test is blamed for it.
//!
//! Each library has its own copy of Rust's panic hook, so this one never hears a test's panic.

use std::io::Write;
use std::panic::{self, PanicHookInfo};

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::trace::Trace;
use gdextest_protocol::wire::Message;
use gdextest_verdict::Exit;

use crate::engine_abi::exit;
use crate::stack::{dump, throws};
use crate::{link, record};

pub fn watch() {
    panic::set_hook(Box::new(on_panic));
}

/// The runtime's state cannot be trusted any more, so the process ends here.
fn on_panic(info: &PanicHookInfo) {
    let (file, line) = info
        .location()
        .map_or(("", 0), |place| (place.file(), place.line()));
    let message = info.payload_as_str().unwrap_or("no message");
    if dump::has_begun() {
        // The process is dying of something else, and has said what it could.
        std::process::abort();
    }
    // A panic of ours never gets this far, so what is unwinding is another language's.
    if message == "panic in a function that cannot unwind" {
        let message =
            "an exception has left a callback of the engine's, which cannot go on after that";
        let trace = Trace::of(throws::latest(), true);
        record::report(Failure::nowhere(Kind::Check, message).with(trace));
        std::process::abort();
    }
    let panic = Failure::at(Kind::Internal, file, line, message);
    let _ = writeln!(std::io::stderr(), "gdextest: the runtime panicked: {panic}");
    // On a thread of its own, since this one may hold the link's lock.
    let (done, wait) = std::sync::mpsc::channel();
    let _ = std::thread::Builder::new().spawn(move || {
        link::send_now(Message::RuntimePanicked(panic));
        done.send(())
    });
    let _ = wait.recv_timeout(std::time::Duration::from_secs(1));
    exit::now(Exit::Error as i32);
}
