//! How a failure came about: the calls that led to it, and the place that raised it.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::is_default;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

/// A call in the user's code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    pub function: String,
    #[serde(flatten)]
    pub place: Place,
}

/// An instruction, counted from where its library was loaded.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address<'a> {
    /// From the fixture's root, if it is in the fixture.
    pub library: Cow<'a, str>,
    pub offset: u64,
}

/// A call as the runtime saw it, in anybody's code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RawFrame {
    Script(Frame),
    Native(Address<'static>),
}

/// All traces are equal, so that a fault is the same one however it was reached.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    /// The user's frames, the innermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stack: Vec<Frame>,
    /// In the engine or in a dependency, where the failure's own place is the user's line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raised_at: Option<Place>,
    /// The user's line that freed the memory, for a sanitizer's report of its use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub freed_at: Option<Place>,
    /// What the runtime has sent. It is gone once the stack has been made from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<Box<RawTrace>>,
    /// The failure's place before the stack was known, which depends on no debug information.
    #[serde(skip)]
    pub first_place: Option<Box<Place>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RawTrace {
    /// The innermost first.
    pub frames: Vec<RawFrame>,
    #[serde(skip)]
    pub freed_by: Vec<RawFrame>,
    /// The failure's place is only that of a test or of a caller, so the frames know better.
    #[serde(skip_serializing_if = "is_default")]
    pub is_vague: bool,
}

impl Trace {
    pub fn of(frames: Vec<RawFrame>, is_vague: bool) -> Self {
        Self {
            raw: (!frames.is_empty()).then(|| {
                RawTrace {
                    frames,
                    is_vague,
                    freed_by: Vec::new(),
                }
                .into()
            }),
            ..Self::default()
        }
    }

    /// For below the failure's message.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let frame = |Frame { function, place }: &Frame| format!("  at {place} in {function}");
        let freed = self
            .freed_at
            .iter()
            .map(|place| format!("  freed at {place}"));
        let raised = self
            .raised_at
            .iter()
            .map(|place| format!("  raised by {place}"));
        self.stack.iter().map(frame).chain(freed).chain(raised)
    }
}

impl PartialEq for Trace {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Trace {}

impl PartialOrd for Trace {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Trace {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Hash for Trace {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
