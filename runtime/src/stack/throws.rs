//! The stacks of the latest C++ exceptions, which are gone by the time that one is caught.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use gdextest_protocol::trace::RawFrame;

/// A destructor may throw and catch while another exception is on its way.
const REMEMBERED: usize = 16;

static LATEST: Mutex<VecDeque<(usize, Vec<RawFrame>)>> = Mutex::new(VecDeque::new());

/// `exception` is its address, or 0 for one that the standard library is about to make.
pub fn remember(exception: usize) {
    let frames = super::capture();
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
}
