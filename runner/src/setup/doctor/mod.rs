//! `gdextest doctor`: checks what a run needs, without building or downloading.

mod checks;
mod cpp;
mod render;
mod rust;
mod suites;

use std::path::Path;

pub use checks::{Check, Finding};
use godot_fetch::{Fetcher, Version};

use self::checks::Finding::{Good, Note};
use self::checks::{Checks, bad};
use super::error::Result;
use crate::build::Builder;
use crate::build::cargo::CargoFlags;
use crate::engine::{self, Choice, EngineOptions};
use crate::{Project, build};

pub fn examine(start: &Path, options: &EngineOptions) -> Vec<Check> {
    let mut checks = Checks::default();
    let Some(project) = checks.add(
        "configuration",
        Project::open(start)
            .map_err(Into::into)
            .map(|project| (configuration(&project), project)),
    ) else {
        return checks.0;
    };
    let engine = checks.add("Godot", godot(&project, options)).flatten();
    suites::examine(&project, &mut checks);
    let is_own = Builder::is_own(&project);
    if let Err(error @ build::Error::NoTests) = is_own {
        checks.add::<()>("suites", Err(error.into()));
    } else if is_own.unwrap_or(true) {
        checks.add("build", suites::own_build(&project, engine));
    } else if build::cpp::is_cpp(&project) {
        cpp::examine(&project, engine, &mut checks);
    } else {
        rust::examine(&project, options, engine, &mut checks);
    }
    checks.add(
        "fixture",
        fixture(&project, options).map(|finding| (finding, ())),
    );
    checks.add(
        "rendering",
        render::examine(&project).map(|finding| (finding, ())),
    );
    checks.0
}

fn configuration(project: &Project) -> Finding {
    let path = project.config_path();
    if path.exists() {
        Good(path.display().to_string())
    } else {
        Note(format!(
            "there is no {}, so the defaults hold",
            path.display()
        ))
    }
}

fn godot(project: &Project, options: &EngineOptions) -> Result<(Finding, Option<Version>)> {
    Ok(match engine::find(project, options)? {
        None => {
            let version = match &project.config.pin {
                Some(godot_fetch::Pin::Official(version)) => Some(*version),
                _ => None,
            };
            (
                Note("not locked yet; `gdextest test` will write gdextest.lock".to_owned()),
                version,
            )
        }
        Some(Choice::Unpinned(executable)) => {
            let version = engine::probe_version(&executable, project)?;
            (
                Note(format!("{version} at {}, unpinned", executable.display())),
                Some(version),
            )
        }
        Some(Choice::Pinned(lock)) => match Fetcher::from_env(true)?.verify(&lock) {
            Err(godot_fetch::Error::NotInstalled { .. }) => (
                Note(format!(
                    "{} is pinned, and will be downloaded on first use",
                    engine::describe(&lock)
                )),
                lock.version(),
            ),
            verified => {
                verified?;
                let version = engine::probe_version(
                    &Choice::Pinned(lock).executable(true, &mut ())?,
                    project,
                )?;
                (
                    Good(format!("{version}, pinned and verified")),
                    Some(version),
                )
            }
        },
    })
}

fn fixture(project: &Project, options: &EngineOptions) -> Result<Finding> {
    if let Err(error) = project.consumer(&project.config.fixture, None) {
        let flags = CargoFlags {
            locked: options.locked,
            offline: options.offline,
        };
        if !Builder::choose(project, false, flags)
            .is_ok_and(|builder| builder.may_build_consumer(project))
        {
            return Err(error.into());
        }
        return Ok(Note(format!(
            "the build has yet to make the consumer extension: {error}"
        )));
    }
    Ok(match project.godot_project() {
        Some(folder) if folder.join("project.godot").is_file() => {
            Good(format!("a copy of {}", folder.display()))
        }
        Some(folder) => bad(
            format!("{} holds no project.godot", folder.display()),
            "correct `project` in [gdextest.fixture]",
        ),
        None => Note(
            "generated, with none of your scenes; `project` in [gdextest.fixture] adds them"
                .to_owned(),
        ),
    })
}
