//! What can be seen of an engine process.

use std::fmt;
use std::time::Duration;

use gdextest_protocol::dump::Dump;
use gdextest_protocol::engine_log::Findings;
use gdextest_protocol::failure::Failure;
use gdextest_protocol::text::format_ms;
use gdextest_protocol::wire::Message;

/// Counts the processes of a run. The one that lists the tests is 0.
pub type EngineId = usize;

#[derive(Debug)]
pub enum Observation {
    Message(Message),
    /// What it printed since the last of these. One comes just before the list of tests, before the
    /// end of each job and before the end of the process, unless nobody reads its output.
    Output(Output),
    /// The job has taken this long so far.
    Slow(Duration),
    /// Always the last. `elapsed` counts from when its deadline was last set.
    Ended {
        ending: Ending,
        elapsed: Duration,
        lifetime: Duration,
    },
    /// The system refused to start it, for this reason.
    NotStarted(Failure),
}

#[derive(Debug, Default)]
pub struct Output {
    /// Its middle is left out when it is long.
    pub text: String,
    /// From all of it.
    pub findings: Findings,
    /// The runtime's mark on stderr has arrived, so the engine's warnings of leaks would have too.
    pub has_stderr: bool,
    /// What the process said of itself as it died.
    pub dump: Dump,
}

impl Output {
    pub fn followed_by(mut self, later: Self) -> Self {
        self.text += &later.text;
        self.findings.append(later.findings);
        self.dump = later.dump;
        self.has_stderr |= later.has_stderr;
        self
    }
}

/// How a process ended. It reads as the rest of a sentence about the process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// With the name of the signal or exception.
    Crashed(String),
    /// The runtime heard the call, and ended the process itself.
    ExitCalled,
    /// It was killed after this long.
    Hung(Duration),
    /// It was killed after Ctrl-C.
    Interrupted,
    /// The system could not say.
    Unknown,
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(out, "exited with code {code}"),
            Self::Crashed(name) => write!(out, "crashed ({name})"),
            Self::Hung(limit) => {
                let limit = format_ms(limit.as_millis().try_into().unwrap_or(u64::MAX));
                write!(out, "hung, and was killed after {limit}")
            }
            Self::ExitCalled => out.write_str("was ended by a call of `exit`"),
            Self::Interrupted => out.write_str("was interrupted"),
            Self::Unknown => out.write_str("ended"),
        }
    }
}
