//! The messages between the supervisor and the runtime: one JSON value a line, over loopback TCP.
//! The two always come from the same binary, so this format is private and has no version.

use std::io::{self, BufRead, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Kind};
use crate::settings::Settings;
use crate::test::Test;

/// Holds a [`Launch`] as JSON. Godot rewrites command-line arguments, so nothing travels in those.
pub const LAUNCH_VARIABLE: &str = "GDEXTEST_LAUNCH";

#[derive(Debug, Serialize, Deserialize)]
pub struct Launch {
    pub port: u16,
    /// Proves to the supervisor that a connection comes from the engine that it started.
    pub token: String,
    /// Written to stdout after the list and after each job, to say whose output came before it.
    pub output_mark: Option<String>,
    /// The `res://` path of the test library's manifest.
    pub manifest: String,
    pub settings: Settings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Job {
    BeforeRun,
    /// One attempt at the test with this index.
    Test(usize),
    AfterRun,
    Quit,
}

/// From the runtime. The supervisor's only message is a list of jobs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Message {
    Hello {
        token: String,
    },
    Listed {
        engine_version: String,
        tests: Vec<Test>,
    },
    Unusable(Unusable),
    Started(Job),
    /// Something that went wrong in the running job. The verdict decides how much it counts.
    Finding(Failure),
    /// The same, while no job was running.
    Outside(Failure),
    /// A panic has begun. It matters only if the process does not survive it.
    Panicking(Failure),
    Finished(Finish),
    /// Some code called `exit`, and the process is about to end.
    ExitCalled,
    /// The runtime has a bug, and the process is about to end.
    RuntimePanicked(Failure),
    /// The engine has shut its extensions down.
    Unloaded(AliveAtExit),
}

impl Message {
    /// Whether the runtime marks the engine's output as it sends this.
    pub fn ends_output(&self) -> bool {
        matches!(self, Self::Listed { .. } | Self::Finished(_))
    }
}

/// Why no test can be run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Unusable {
    #[error("the engine could not load the test library")]
    NotLoaded,
    #[error("the test library has no tests linked into it")]
    NoTests,
    #[error("the test library's SDK speaks ABI version {sdk}, and this gdextest speaks {runtime}")]
    AbiMismatch { sdk: u32, runtime: u32 },
    #[error("the editor did not finish its first scan of the project in time")]
    ScanTimedOut,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finish {
    pub micros: u64,
    pub skipped: Option<String>,
    /// How many findings of each kind were too many to send.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsent: Vec<(Kind, usize)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub survivors: Vec<Survivor>,
}

/// An object that an attempt made and left alive. Most are caches, which the engine frees as it quits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survivor {
    pub id: u64,
    pub class: String,
    /// A resource of the kind that objects of other tests use too.
    pub shared: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AliveAtExit {
    /// The survivors that nothing freed.
    pub alive: Vec<u64>,
    /// An autoload was playing a sound when the run ended.
    pub sound_playing: bool,
}

pub fn write(out: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, message)?;
    out.write_all(b"\n")
}

/// Gives `None` at the end of the stream, also when a dying engine cut its last line short.
pub fn read<T: DeserializeOwned>(input: &mut impl BufRead) -> io::Result<Option<T>> {
    let mut line = Vec::new();
    input.read_until(b'\n', &mut line)?;
    if !line.ends_with(b"\n") {
        return Ok(None);
    }
    Ok(Some(serde_json::from_slice(&line)?))
}
