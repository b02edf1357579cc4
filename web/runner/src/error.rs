//! What can go wrong between a project and the results of its web tests.

use std::path::PathBuf;

use gdextest_protocol::text::quoted;
use gdextest_runner::{Explain, engine, pipeline, project};
use gdextest_supervisor::CannotStart;
use gdextest_verdict::Ending;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Fetch(#[from] godot_fetch::Error),
    #[error(transparent)]
    Fixture(#[from] gdextest_fixture::Error),
    #[error(transparent)]
    Project(#[from] project::Error),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error(transparent)]
    Import(#[from] pipeline::Error),
    #[error(transparent)]
    CannotStart(#[from] CannotStart),
    #[error("{} holds no project.godot", .0.display())]
    NoProject(PathBuf),
    #[error("{}: {}", match wanted { Some(name) => format!("no web preset is named `{name}`; there are"), None => "the project has several web presets".to_owned() }, found.join(", "))]
    WhichPreset {
        wanted: Option<String>,
        found: Vec<String>,
    },
    #[error("an unpinned engine comes with no export templates")]
    NoTemplates,
    #[error("there is no export template at {}", .0.display())]
    NoTemplate(PathBuf),
    #[error("the export failed: the engine {reason}{}", quoted(output))]
    Export { reason: String, output: String },
    #[error("{} holds no index.html", .0.display())]
    NotAnExport(PathBuf),
    #[error("cannot listen on port {port}: {reason}")]
    Listen { port: u16, reason: String },
    #[error("found no node_modules/@playwright/test in or above {}", .0.display())]
    NoPlaywright(PathBuf),
    #[error("Playwright {ending}, and left no report{}", quoted(output))]
    NoReport { ending: Ending, output: String },
    #[error("Playwright ran no test{}", quoted(output))]
    NothingRan { output: String },
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Fetch(error) => return Explain::hint(error),
            Self::Fixture(error) => return Explain::hint(error),
            Self::Project(error) => return Explain::hint(error),
            Self::Engine(error) => return Explain::hint(error),
            Self::Import(error) => return Explain::hint(error),
            Self::CannotStart(error) => return Explain::hint(error),
            Self::NoProject(_) => "set `project` in [gdextest.web]",
            Self::WhichPreset { .. } => "choose one with --preset, or `preset` in [gdextest.web]",
            Self::NoTemplates | Self::NoTemplate(_) => {
                "name a web template with --template or `template` in [gdextest.web], or use the pinned engine"
            }
            Self::NotAnExport(_) => "`gdextest web export` makes one",
            Self::Listen { .. } => "choose another with --port; 0 takes any free one",
            Self::NoPlaywright(_) => {
                "run `npm install --save-dev @playwright/test`, or set `tests` in [gdextest.web]"
            }
            Self::NoReport {
                ending: Ending::Hung(_),
                ..
            } => "for a long suite, raise `timeout_ms` in [gdextest.web]",
            _ => return None,
        };
        Some(hint.to_owned())
    }
}
