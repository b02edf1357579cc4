//! What the runtime prints as its process dies, when its socket and its heap may be past use.

use serde::{Deserialize, Serialize};

use crate::trace::{Address, RawFrame};

/// Each is printed as JSON, after the dump's mark.
#[derive(Debug, Serialize, Deserialize)]
pub enum Line<'a> {
    Cause(Cause),
    /// The next native frame. These are written without allocating.
    Address(Address<'a>),
    /// The same frames again with those of scripts among them, if the process gets that far.
    Frames(Vec<RawFrame>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// With the number of the signal, or the code of the exception on Windows.
    Crash(i32),
    StackOverflow,
    /// The supervisor has asked where the main thread stands.
    Asked,
    Exit,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dump {
    pub cause: Option<Cause>,
    pub frames: Vec<RawFrame>,
}

impl Dump {
    /// A line that another thread has written into is left out.
    pub fn read(&mut self, json: &str) {
        match serde_json::from_str::<Line<'static>>(json) {
            Ok(Line::Cause(cause)) => (self.cause, self.frames) = (Some(cause), Vec::new()),
            Ok(Line::Address(address)) => self.frames.push(RawFrame::Native(address)),
            Ok(Line::Frames(frames)) => self.frames = frames,
            Err(_) => {}
        }
    }
}
