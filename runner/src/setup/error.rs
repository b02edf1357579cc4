//! What can keep a project from being set up or cleaned.

use std::path::PathBuf;

use gdextest_supervisor::CannotStart;

use crate::{Explain, build, config, engine, project, render, suites};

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
    Engine(#[from] engine::Error),
    #[error(transparent)]
    Build(#[from] build::Error),
    #[error(transparent)]
    Render(#[from] render::Error),
    #[error(transparent)]
    Suites(#[from] suites::Error),
    #[error(transparent)]
    CannotStart(#[from] CannotStart),
    #[error("a run is using {}", .0.display())]
    Busy(PathBuf),
    #[error("several folders hold a Cargo.toml: {}; run gdextest in one of them", .0.join(", "))]
    SeveralManifests(Vec<String>),
    #[error("there are several Godot projects: {}", .0.join(", "))]
    SeveralGodotProjects(Vec<String>),
    #[error("--godot-project: {} holds no project.godot", .0.display())]
    NoGodotProject(PathBuf),
    #[error("there are several configs of GUT: {}", .0.join(", "))]
    SeveralGutConfigs(Vec<String>),
    #[error("--gut-config: the Godot project has no {0}")]
    NoGutConfig(String),
    #[error("the SConstruct is not wired to gdextest's SConscript")]
    Unwired,
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Fetch(error) => return Explain::hint(error),
            Self::Fixture(error) => return Explain::hint(error),
            Self::Config(error) => return Explain::hint(error),
            Self::Project(error) => return Explain::hint(error),
            Self::Engine(error) => return Explain::hint(error),
            Self::Build(error) => return Explain::hint(error),
            Self::CannotStart(error) => return Explain::hint(error),
            Self::Render(error) => return Explain::hint(error),
            Self::Suites(error) => return Explain::hint(error),
            Self::SeveralGodotProjects(_) => {
                "choose one with --godot-project FOLDER, or, for Rust or C++ tests, none with --no-godot-project"
            }
            Self::SeveralGutConfigs(_) => "choose one with --gut-config FILE",
            Self::Busy(_) => "wait for it to end",
            Self::Unwired => {
                "`gdextest scaffold --apply` wires it, after a backup; `gdextest test` works either way"
            }
            _ => return None,
        };
        Some(hint.to_owned())
    }
}
