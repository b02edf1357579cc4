//! The calling thread's stack, as addresses in libraries with the frames of scripts among them.
//! The supervisor's side turns the addresses into lines, and only for failures.

pub mod scripts;
pub mod throws;

use std::sync::OnceLock;

use gdextest_protocol::dump::{Cause, Line};
use gdextest_protocol::trace::{Address, Frame, RawFrame};

use crate::engine_abi::unwind::{NativeFrame, NativeStack, with_library};
use crate::engine_abi::{crash, output, variants};

struct Process {
    fixture: String,
    /// Where the engine and the runtime are loaded. No frame of theirs is the user's.
    not_users: [Option<usize>; 2],
}

static PROCESS: OnceLock<Process> = OnceLock::new();

/// Until this is called, every stack is empty.
pub fn begin() {
    let base = |address| with_library(address, |base, _| base);
    let fixture = std::env::current_dir().unwrap_or_default().join("");
    PROCESS.get_or_init(|| Process {
        fixture: fixture.to_string_lossy().into_owned(),
        not_users: [variants::engine_address(), begin as *const () as usize].map(base),
    });
    // Otherwise a debugger has the process.
    if output::is_read() {
        crash::watch(dump);
    }
}

/// The innermost first.
pub fn capture() -> Vec<RawFrame> {
    match PROCESS.get() {
        Some(_) => merge(NativeStack::capture().frames(), scripts::frames()),
        None => Vec::new(),
    }
}

fn with_address<T>(frame: &NativeFrame, then: impl FnOnce(Address) -> T) -> Option<T> {
    let process = PROCESS.get()?;
    let describe = |base, path: &str| {
        let library = path.strip_prefix(&process.fixture).unwrap_or(path).into();
        let offset = (frame.address - base) as u64;
        (!process.not_users.contains(&Some(base))).then(|| then(Address { library, offset }))
    };
    with_library(frame.address, describe)?
}

fn merge(native: &[NativeFrame], scripts: Vec<Frame>) -> Vec<RawFrame> {
    let owned = |Address { library, offset }: Address| Address {
        library: library.into_owned().into(),
        offset,
    };
    let addresses: Vec<_> = native
        .iter()
        .map(|frame| with_address(frame, owned))
        .collect();
    let is_in_fixture = |address: &Address| std::path::Path::new(&*address.library).is_relative();
    let is_mixed = !scripts.is_empty() && addresses.iter().flatten().any(is_in_fixture);
    let interpreter = is_mixed
        .then(|| scripts::interpreter(scripts.len()))
        .flatten();
    let runs_script = |frame: &NativeFrame| Some(frame.function) == interpreter;
    let mut scripts = scripts.into_iter().map(RawFrame::Script);
    let mut frames = Vec::new();
    if !native.iter().any(runs_script) {
        frames.extend(&mut scripts);
    }
    for (frame, address) in native.iter().zip(addresses) {
        frames.extend(match runs_script(frame) {
            true => scripts.next(),
            false => address.map(RawFrame::Native),
        });
    }
    frames.extend(scripts);
    frames
}

pub fn dump_at_exit() {
    dump(Cause::Exit, NativeStack::capture().frames());
}

/// What is safe after a crash comes first, since the rest may be the process's end.
fn dump(cause: Cause, native: &[NativeFrame]) {
    let buffer = &mut [0; 4096];
    output::write_dump(&Line::Cause(cause), buffer);
    for frame in native {
        with_address(frame, |address| {
            output::write_dump(&Line::Address(address), buffer)
        });
    }
    let scripts = scripts::frames();
    if !scripts.is_empty() {
        output::write_dump(
            &Line::Frames(merge(native, scripts)),
            &mut vec![0; 60 << 10],
        );
    }
    output::flush();
}
