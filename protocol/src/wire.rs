//! The messages between the supervisor and the runtime: one JSON value a line, over loopback TCP.
//! The two always come from the same binary, so this format is private and has no version.

use std::fmt;
use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::attachment::Attachment;
use crate::failure::{Failure, Kind};
use crate::ids::IdLimits;
use crate::is_default;
use crate::picture::Picture;
use crate::settings::Settings;
use crate::test::{Runner, Test};

/// Holds a [`Launch`] as JSON. Godot rewrites command-line arguments, so nothing travels in those.
pub const LAUNCH_VARIABLE: &str = "GDEXTEST_LAUNCH";

#[derive(Debug, Serialize, Deserialize)]
pub struct Launch {
    pub port: u16,
    /// Proves to the supervisor that a connection comes from the engine that it started.
    pub token: String,
    /// `None` when nobody reads the engine's output.
    pub marks: Option<Marks>,
    pub tests: Tests,
    pub settings: Settings,
    /// The process's own folder, for the pictures that it hands over.
    pub home: PathBuf,
    /// The rendering method that it must have. `None` is for a headless process.
    pub rendering_method: Option<String>,
    /// It was started ahead of need. Once its renderer is up, it is to wait for an empty list of jobs.
    pub is_spare: bool,
}

/// Lines that the runtime adds to the engine's output.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Marks {
    /// After the list and after each job, to say whose output came before it.
    pub job: String,
    /// The text of a warning just before the engine's warnings of leaks, to show that those arrive.
    pub stderr: String,
    /// Starts each line that a dying process prints about itself.
    pub dump: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Tests {
    /// Those of the GDScript suites, and of the library whose manifest has this `res://` path.
    Sdk { library: Option<String> },
    /// An adapter for another framework is the main loop. With `lists`, it loads every script first.
    Framework { runner: Runner, lists: bool },
    /// The process is the test. The runtime only reports its errors and leaks.
    Program,
    /// The runtime's own, one for each [`Planted`] fault, in that order.
    Planted,
}

/// The faults that show whether the checks work on an engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Planted {
    Error,
    Object,
    Rid,
}

impl Planted {
    pub const ALL: [Self; 3] = [Self::Error, Self::Object, Self::Rid];
}

impl fmt::Display for Planted {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Error => "an error",
            Self::Object => "a leaked object",
            Self::Rid => "a leaked RID",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Job {
    BeforeRun,
    /// One attempt at the test with this index.
    Test(usize),
    /// One attempt at each of these tests of another framework, in this order.
    Scripts(Vec<Test>),
    AfterRun,
    /// Has no answer. As the engine quits, the runtime is to learn the class of every object, which
    /// takes time. It is also to free the objects of these classes that were made outside the tests.
    Inspect {
        free: Vec<String>,
    },
    Quit,
}

/// Numbers a process's findings in the order in which they happened, which is not that of sending.
pub type Serial = u64;

/// From the runtime. The supervisor's only message is a list of jobs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Message {
    Hello {
        token: String,
    },
    Listed {
        engine_version: String,
        tests: Vec<Test>,
        ids: IdLimits,
    },
    Unusable(Unusable),
    /// Names the renderer, in a process that has one.
    Draws(String),
    /// One more world has a ReflectionProbe. Godot 4.6 leaks seven textures for each such world.
    ReflectionAtlas,
    /// The runner answers this with findings and attachments, which the verdict gets in its place.
    Picture(Picture),
    /// For the running test's result, if that is a failure.
    Attached(Attachment),
    Started,
    /// Something that went wrong in the running job. The verdict decides how much it counts.
    Finding(Serial, Failure),
    /// The same, while no job was running.
    Outside(Failure),
    /// A finding of a hook around a whole script of GUT or gdUnit4.
    InHook(Failure),
    /// A script's tests are over, and its last hook runs until the next job starts. It has the hook's place and name.
    HookBegan(Failure),
    /// An error or panic that the test may yet expect or catch. It counts if the process dies first.
    Unsettled(Serial, Failure),
    /// The test has expected or caught it.
    Settled(Serial),
    Finished(Finish),
    /// Some code called `exit`, and the process is about to end.
    ExitCalled,
    /// The runtime has a bug, and the process is about to end.
    RuntimePanicked(Failure),
    /// The engine has shut its extensions down.
    Unloaded(Vec<AliveAtExit>),
    /// Those of them that are still alive as the engine is about to count its leaks.
    LastLook(Vec<AliveAtExit>),
}

impl Message {
    /// Whether the runtime marks the engine's output as it sends this.
    pub fn ends_output(&self) -> bool {
        matches!(self, Self::Listed { .. } | Self::Finished(_))
    }
}

const LIKELY_MISSING: &str = match cfg!(target_os = "linux") {
    true => {
        ". On Debian and Ubuntu, this installs all that it needs: `sudo apt install libgl1 libgl1-mesa-dri \
             mesa-vulkan-drivers libxcursor1 libxi6 libxinerama1 libxrandr2 libxkbcommon0`"
    }
    false => "",
};

/// Why no test can be run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Unusable {
    #[error("the engine could not load the test library")]
    NotLoaded,
    #[error("the project has no tests")]
    NoTests,
    #[error("the test library's SDK speaks ABI version {sdk}, and this gdextest speaks {runtime}")]
    AbiMismatch { sdk: u32, runtime: u32 },
    #[error("the editor did not finish its first scan of the project in time")]
    ScanTimedOut,
    #[error(
        "the test library's SDK has a class `GdextestSuite`, which hides that of the GDScript SDK"
    )]
    SuiteClassTaken,
    #[error("{0}")]
    Framework(String),
    #[error("the engine could not open a window with the `{0}` renderer{LIKELY_MISSING}")]
    NoRenderer(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finish {
    pub micros: u64,
    pub skipped: Option<String>,
    /// How many findings of each kind were too many to send.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsent: Vec<(Kind, usize)>,
    /// The test made objects that outlive it. Most are caches, which the engine frees as it quits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left_objects: bool,
    /// The process is unfit for another test, and has dropped those that it had been sent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_new_process: bool,
    pub ids: IdLimits,
}

/// Objects of one sort that were still alive when the engine had shut its extensions down.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AliveAtExit {
    pub sort: ObjectSort,
    pub count: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObjectSort {
    /// Counts the attempts at tests in the process, from 0. `None` is for what was made outside them.
    pub made_by: Option<usize>,
    /// It is a RefCounted or part of a node, so something else may be what keeps it alive.
    pub is_held: bool,
    pub class: Option<String>,
    /// It is an AudioStreamPlayback, which the mixer keeps for a while after its sound has stopped.
    pub is_playback: bool,
    /// It is a timer or a tween. The engine itself leaks one when a node is freed that awaits it.
    pub is_awaitable: bool,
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
