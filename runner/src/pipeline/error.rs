//! What can keep a run from giving results.

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::text::quoted;
use gdextest_protocol::wire::{Planted, Unusable};
use gdextest_report::merge::BadResults;
use gdextest_supervisor::CannotStart;
use gdextest_verdict::{Ending, Refusal};

use crate::explain::MISSING_LOADER;
use crate::{Explain, build, coverage, engine, project, render, suites};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Fixture(#[from] gdextest_fixture::Error),
    #[error(transparent)]
    Project(#[from] project::Error),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error(transparent)]
    Build(#[from] build::Error),
    #[error(transparent)]
    Coverage(#[from] coverage::Error),
    #[error(transparent)]
    Render(#[from] render::Error),
    #[error(transparent)]
    Suites(#[from] suites::Error),
    #[error(transparent)]
    CannotStart(#[from] CannotStart),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    BadResults(#[from] BadResults),
    #[error("the engine did not import the project: it {ending}{}", quoted(output))]
    Import { ending: Ending, output: String },
    #[error(
        "the check `{check}` does not work on this engine: it missed {fault} that was planted for it{}",
        quoted(output)
    )]
    Unproven {
        fault: Planted,
        check: &'static str,
        output: String,
    },
    #[error("--failed: no test failed in the last run")]
    NothingFailed,
    #[error("`{pattern}` {reason}")]
    BadPattern { pattern: String, reason: String },
    #[error("no file matches `{0}`")]
    NoMatch(String),
    #[error("{} is both an input and an output", .0.display())]
    InputIsOutput(std::path::PathBuf),
    #[error("{} is not {sort}, so it is not replaced", path.display())]
    NotAnOutput {
        path: std::path::PathBuf,
        sort: &'static str,
    },
    #[error("two outputs name the same file, {}", .0.display())]
    SameOutput(std::path::PathBuf),
    #[error("{} holds the results of a shard, so the merged results do not replace it", .0.display())]
    OutputIsShard(std::path::PathBuf),
    #[error("cannot watch for changes: {0}")]
    Watch(#[from] notify::Error),
}

impl Error {
    /// For an engine that could not be started in the middle of a run.
    pub(super) fn into_failure(self) -> Box<Failure> {
        let kind = match self {
            Self::Render(_) => Kind::NoRenderer,
            _ => Kind::Environment,
        };
        let hint = self.hint().map(|hint| format!("\nhint: {hint}"));
        Failure::nowhere(kind, format!("{self}{}", hint.unwrap_or_default())).into()
    }
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Fixture(error) => return Explain::hint(error),
            Self::Project(error) => return Explain::hint(error),
            Self::Engine(error) => return Explain::hint(error),
            Self::Build(error) => return Explain::hint(error),
            Self::Coverage(error) => return Explain::hint(error),
            Self::Render(error) => return Explain::hint(error),
            Self::Suites(error) => return Explain::hint(error),
            Self::CannotStart(error) => return Explain::hint(error),
            Self::Unproven { check, .. } => &format!(
                "use another build of Godot, or do without the check: set `checks.{check} = \"ignore\"` in [gdextest]"
            ),
            Self::Refused(refusal) => hint_for(refusal)?,
            Self::Import {
                ending: Ending::Hung(_),
                ..
            } => "for a large project, raise `import_timeout_ms` in [gdextest.fixture]",
            Self::NotAnOutput { .. } => "name a new file, or move this one away",
            Self::SameOutput(_) => "give each output a file of its own",
            Self::InputIsOutput(_) | Self::OutputIsShard(_) => {
                "--json, --junit and --html name the output, as in `gdextest report shard-*.json --json merged.json`"
            }
            _ => return None,
        };
        Some(hint.to_owned())
    }
}

fn hint_for(refusal: &Refusal) -> Option<&'static str> {
    Some(match refusal {
        Refusal::NoRuntime { output, .. } | Refusal::Unusable { output, .. }
            if is_quarantined(output) =>
        {
            "macOS blocked a library: run `xattr -dr com.apple.quarantine` on the project and the engine"
        }
        Refusal::NoRuntime {
            ending: Ending::Exited(127),
            ..
        } => MISSING_LOADER,
        Refusal::NoRuntime { .. } => {
            "gdextest needs a single-precision editor build of Godot 4.5 or later"
        }
        Refusal::Unusable { reason, .. } => match reason {
            Unusable::NotLoaded => {
                "the engine's reason is above; `entry_symbol` in [gdextest.host] names the entry point"
            }
            Unusable::NoTests => {
                "in Rust, put a #[gdextest::test] in a module that the `gdextest` feature compiles; in C++, put a GDEX_TEST in a file of `tests.sources`; in GDScript, start a method's name with `test_`"
            }
            Unusable::Framework(_) | Unusable::NoRenderer(_) => return None,
            Unusable::AbiMismatch { .. } | Unusable::SuiteClassTaken => {
                "run `gdextest init` to upgrade the SDK"
            }
            Unusable::ScanTimedOut => "raise `scan_timeout_ms` in [gdextest.fixture]",
        },
        Refusal::NothingSelected(_) => "`gdextest list` shows their ids",
        _ => return None,
    })
}

fn is_quarantined(output: &str) -> bool {
    output.contains("disallowed by system policy")
        || output.contains("not valid for use in process")
}
