//! One thing that went wrong: what sort of thing, where, and in what words.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::is_default;
use crate::trace::{Place, Trace};

/// Decisions read this, and never the message. Users store the names in result files.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The test's own code failed it: a check, a panic or exception in its body, or a returned error.
    Check,
    /// The engine, a script or an extension logged an error.
    Error,
    /// An error that the test expected never came.
    MissingError,
    /// A panic that did not reach a test's body.
    Panic,
    /// Objects that were never freed, or a node left in the tree.
    Leak,
    /// RIDs, or other memory of the engine's servers, that were never freed.
    RidLeak,
    /// An object that the test asked to have tracked was still held after its teardowns.
    TrackedLeak,
    /// A report of UBSan, ASan or another sanitizer.
    Sanitizer,
    Timeout,
    Crash,
    /// The engine quit, or `exit` was called, before the run had ended.
    Quit,
    /// A check could not see what it looks for.
    Unchecked,
    /// A check has failed in a hook that GUT or gdUnit4 runs around a whole script.
    Hook,
    /// The test passes alone, and fails after the earlier tests that the message names.
    Order,
    /// The test did not fail when it was run again in the same way.
    Unsteady,
    Interrupted,
    /// An engine process could not be started, or could not run the tests.
    Environment,
    /// Tests are to render, and there is no display or no driver for that.
    NoRenderer,
    /// A failed test ran headless, and uses something that needs a renderer. It is always a warning.
    Headless,
    /// Result files that are not one whole run.
    Merge,
    /// A bug in gdextest itself.
    Internal,
    /// A remark on the other findings. It is always a warning.
    Note,
    /// From a file that gives no kind, or one that only a later release knows.
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Failure {
    /// Empty, with line 0, when the failure has no place.
    #[serde(default)]
    pub file: String,
    #[serde(default)]
    pub line: u32,
    pub message: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: Kind,
    #[serde(flatten)]
    pub trace: Trace,
}

impl Failure {
    pub fn at(kind: Kind, file: impl Into<String>, line: u32, message: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            line,
            message: message.into(),
            kind,
            trace: Trace::default(),
        }
    }

    pub fn nowhere(kind: Kind, message: impl Into<String>) -> Self {
        Self::at(kind, "", 0, message)
    }

    /// `place` is `file:line`.
    pub fn located(kind: Kind, place: &str, message: String) -> Option<Self> {
        let (file, line) = place.rsplit_once(':')?;
        Some(Self::at(kind, file, line.parse().ok()?, message))
    }

    /// The same failure in other words.
    pub fn saying(&self, message: impl Into<String>) -> Self {
        Self::at(self.kind, &self.file, self.line, message).with(self.trace.clone())
    }

    pub fn with(self, trace: Trace) -> Self {
        Self { trace, ..self }
    }

    pub fn place(&self) -> Place {
        Place {
            file: self.file.clone(),
            line: self.line,
        }
    }

    pub fn move_to(&mut self, place: Place) {
        (self.file, self.line) = (place.file, place.line);
    }

    /// For an error or panic as it was logged: says in the message which of the two it is.
    pub fn labelled(&self) -> Self {
        let label = match self.kind {
            Kind::Panic => "panic",
            _ => "engine error",
        };
        self.saying(format!("{label}: {}", self.message))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.file.is_empty() {
            write!(out, "{}:{}: ", self.file, self.line)?;
        }
        out.write_str(&self.message)
    }
}
