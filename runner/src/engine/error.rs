//! What can keep a run from having an engine.

use std::path::PathBuf;

use gdextest_protocol::text::quoted;
use gdextest_supervisor::CannotStart;
use godot_fetch::Version;

use crate::{Explain, config, project};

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
    Config(#[from] config::Error),
    #[error(transparent)]
    Project(#[from] project::Error),
    #[error(transparent)]
    CannotStart(#[from] CannotStart),
    #[error("--locked: {0}")]
    Locked(String),
    #[error("the project pins no engine")]
    NoPin,
    #[error("there is no Godot at {}", .0.display())]
    NoEngine(PathBuf),
    #[error("found no Godot on PATH, in or above the project, or in the home folder")]
    NoEngineFound,
    #[error("{} did not give a Godot version{}", program.display(), quoted(output))]
    NotGodot { program: PathBuf, output: String },
    #[error("the engine is Godot {engine}, but {cause} needs {needed} or later")]
    TooOld {
        engine: Version,
        needed: Version,
        cause: String,
        /// The cause is the API level of the `godot` crate, which the user can lower.
        is_api_level: bool,
    },
    #[error("{cause} needs Godot {needed} or later, and this gdextest knows no such release")]
    NoRelease { needed: Version, cause: String },
    #[error(
        "Godot needs Blender to import res://{file}, and there is none {}",
        named.as_ref().map_or("on PATH".to_owned(), |named| format!("at {}, which `fixture.blender` names", named.display()))
    )]
    NoBlender {
        file: String,
        named: Option<PathBuf>,
    },
    #[error("Godot needs Blender 3 or later to import res://{file}, and {} did not answer as one{}", program.display(), quoted(output))]
    NotBlender {
        file: String,
        program: PathBuf,
        output: String,
    },
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Fetch(error) => return Explain::hint(error),
            Self::Fixture(error) => return Explain::hint(error),
            Self::Config(error) => return Explain::hint(error),
            Self::Project(error) => return Explain::hint(error),
            Self::CannotStart(error) => return Explain::hint(error),
            Self::Locked(_) => "run `gdextest godot pin` and commit gdextest.lock",
            Self::NoPin => "run `gdextest godot pin VERSION`",
            Self::NoEngine(_) | Self::NoEngineFound | Self::NotGodot { .. } => {
                "name Godot's executable with --godot, or use the pinned engine"
            }
            Self::TooOld {
                engine,
                needed,
                is_api_level,
                ..
            } => {
                let pin = format!("pin a newer engine with `gdextest godot pin {needed}`");
                if !is_api_level || !engine.is_supported() {
                    return Some(pin);
                }
                let feature = format!("api-{}-{}", engine.major, engine.minor);
                &format!("add the feature \"{feature}\" to the `godot` dependency, or {pin}")
            }
            Self::NoBlender { .. } | Self::NotBlender { .. } => {
                "put Blender on PATH, or set `blender` in [gdextest.fixture]. To do without the file, hide its folder \
                 with a .gdignore, or set `filesystem/import/blender/enabled` to false in the project's settings"
            }
            Self::NoRelease { .. } => "name one with `gdextest godot pin VERSION`",
            _ => return None,
        };
        Some(hint.to_owned())
    }
}
