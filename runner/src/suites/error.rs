//! What can be wrong with a project's scripts with tests, before any of them is loaded.

use crate::{Explain, project};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Fixture(#[from] gdextest_fixture::Error),
    #[error(transparent)]
    Project(#[from] project::Error),
    #[error("[gdextest.suites] names files of a Godot project, and the config names none")]
    NoProject,
    #[error("`suites.{key}` has `{path}`, which {reason}")]
    BadPath {
        key: &'static str,
        path: String,
        reason: String,
    },
    #[error("`suites.{key}` is set, and the Godot project has no {file}")]
    NoFramework { key: &'static str, file: String },
    #[error("the project has {name} {version}, and gdextest can drive {supported}")]
    Version {
        name: &'static str,
        version: String,
        supported: &'static str,
    },
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Fixture(error) => return Explain::hint(error),
            Self::Project(error) => return Explain::hint(error),
            Self::NoProject => {
                "set `project` in [gdextest.fixture] to the folder with project.godot"
            }
            Self::BadPath { .. } => {
                "paths in [gdextest.suites] count from the folder with project.godot"
            }
            Self::NoFramework { .. } => {
                "gdextest runs the project's own copy, so install the addon first"
            }
            Self::Version { .. } => {
                "install such a version, or list the framework's own runner in `suites.programs`"
            }
            Self::Io(_) => return None,
        };
        Some(hint.to_owned())
    }
}
