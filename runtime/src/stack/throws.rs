//! The stacks of the latest C++ exceptions, which are gone by the time that one is caught.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};

use gdextest_protocol::trace::RawFrame;

use super::native;
use crate::engine_abi::unwind::NativeStack;

/// A destructor may throw and catch while another exception is on its way.
const REMEMBERED: usize = 16;

static LATEST: Mutex<VecDeque<(usize, Vec<RawFrame>)>> = Mutex::new(VecDeque::new());

static HAS_CROSSED_ENGINE: AtomicBool = AtomicBool::new(false);

thread_local!(static ENGINE_FRAMES_AT_THROW: Cell<usize> = const { Cell::new(0) });

fn engine_frames() -> usize {
    let stack = NativeStack::capture();
    stack
        .frames()
        .iter()
        .filter(|frame| native::is_engines(frame))
        .count()
}

/// A handler has begun on this thread.
pub fn catching() {
    if ENGINE_FRAMES_AT_THROW.get() > engine_frames() {
        HAS_CROSSED_ENGINE.store(true, SeqCst);
    }
}

/// The engine is built without exceptions, so one that has passed through it has left it in disorder.
pub fn has_crossed_engine() -> bool {
    HAS_CROSSED_ENGINE.load(SeqCst)
}

/// That of the latest exception, which is on its way.
pub fn latest() -> Vec<RawFrame> {
    let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    latest
        .pop_front()
        .map(|(_, frames)| frames)
        .unwrap_or_default()
}

/// `exception` is its address, or 0 for one that the standard library is about to make.
pub fn remember(exception: usize) {
    ENGINE_FRAMES_AT_THROW.set(engine_frames());
    let frames = native::capture();
    let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    latest.truncate(REMEMBERED - 1);
    latest.push_front((exception, frames));
}

/// Empty for an exception that another library threw.
pub fn take(exception: usize) -> Vec<RawFrame> {
    let mut latest = std::mem::take(&mut *LATEST.lock().unwrap_or_else(PoisonError::into_inner));
    let is_it =
        |index: &usize| latest[*index].0 == exception || (*index, latest[*index].0) == (0, 0);
    let found = (0..latest.len())
        .find(is_it)
        .and_then(|index| latest.remove(index));
    found.map(|(_, frames)| frames).unwrap_or_default()
}

pub fn forget() {
    take(0);
    ENGINE_FRAMES_AT_THROW.set(0);
}
