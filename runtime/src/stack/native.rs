//! Tells whose each native frame is, and puts the frames of scripts among them.

use std::path::Path;
use std::sync::OnceLock;

use gdextest_protocol::trace::{Address, Frame, RawFrame};

use super::scripts;
use crate::engine_abi::unwind::{NativeFrame, NativeStack, with_library};
use crate::engine_abi::variants;

/// Ends with a separator.
static FIXTURE: OnceLock<String> = OnceLock::new();
/// Where these two are loaded. No frame of theirs is the user's.
static RUNTIME: OnceLock<Option<usize>> = OnceLock::new();
static ENGINE: OnceLock<Option<usize>> = OnceLock::new();

fn base_of(address: usize) -> Option<usize> {
    with_library(address, |base, _| base)
}

/// Until this is called, every stack is empty. It needs nothing of the engine's.
pub fn begin() {
    let fixture = std::env::current_dir().unwrap_or_default().join("");
    FIXTURE.get_or_init(|| fixture.to_string_lossy().into_owned());
    RUNTIME.get_or_init(|| base_of(begin as *const () as usize));
}

pub fn find_engine() {
    ENGINE.get_or_init(|| base_of(variants::engine_address()));
}

pub fn is_engines(frame: &NativeFrame) -> bool {
    ENGINE.get() == Some(&base_of(frame.address))
}

/// The innermost first.
pub fn capture() -> Vec<RawFrame> {
    match FIXTURE.get() {
        Some(_) => merge(NativeStack::capture().frames(), scripts::frames(), true),
        None => Vec::new(),
    }
}

/// Allocates nothing, and does not call `then` for a frame of the engine's or the runtime's.
pub fn with_address<T>(frame: &NativeFrame, then: impl FnOnce(Address) -> T) -> Option<T> {
    let fixture = FIXTURE.get()?;
    let describe = |base, path: &str| {
        let library = path.strip_prefix(fixture).unwrap_or(path).into();
        let offset = (frame.address - base) as u64;
        let is_ours = [RUNTIME.get(), ENGINE.get()].contains(&Some(&Some(base)));
        (!is_ours).then(|| then(Address { library, offset }))
    };
    with_library(frame.address, describe)?
}

pub fn merge(native: &[NativeFrame], scripts: Vec<Frame>, may_run_script: bool) -> Vec<RawFrame> {
    let owned = |Address { library, offset }: Address| Address {
        library: library.into_owned().into(),
        offset,
    };
    let addresses = Vec::from_iter(native.iter().map(|frame| with_address(frame, owned)));
    let is_in_fixture = |address: &Address| Path::new(&*address.library).is_relative();
    let is_mixed = !scripts.is_empty() && addresses.iter().flatten().any(is_in_fixture);
    let interpreter = scripts::interpreter(is_mixed && may_run_script, scripts.len());
    let runs_script = |frame: &NativeFrame| Some(frame.function) == interpreter;
    let is_order_known = native.iter().any(runs_script);
    let mut scripts = scripts.into_iter().map(RawFrame::Script);
    let mut frames = Vec::new();
    for (frame, address) in native.iter().zip(addresses) {
        if runs_script(frame) {
            frames.extend(scripts.next());
        } else if let Some(address) = address {
            frames.push(RawFrame::Native(address));
        } else if !is_order_known && scripts.len() > 0 && is_engines(frame) {
            // No script is further in than the engine's innermost frame.
            frames.extend(&mut scripts);
        }
    }
    frames.extend(scripts);
    frames
}
