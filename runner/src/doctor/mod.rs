//! `gdextest doctor`: checks what a run needs, without building or downloading.

mod cpp;
mod rust;

use std::path::Path;

use gdextest_protocol::VERSION;
use godot_fetch::{Fetcher, Version};

use crate::engine::{self, Choice, EngineOptions};
use crate::init::Sdk;
use crate::{Project, Result, stage};

pub struct Check {
    pub label: &'static str,
    pub finding: Finding,
}

pub enum Finding {
    Good(String),
    /// Worth knowing, and no obstacle.
    Note(String),
    Bad {
        what: String,
        mend: String,
    },
}

use Finding::{Bad, Good, Note};

fn bad(what: impl Into<String>, mend: &str) -> Finding {
    Bad {
        what: what.into(),
        mend: mend.to_owned(),
    }
}

#[derive(Default)]
struct Checks(Vec<Check>);

impl Checks {
    /// Gives the value that later checks build on, if this one got that far.
    fn add<T>(&mut self, label: &'static str, outcome: Result<(Finding, T)>) -> Option<T> {
        let (finding, value) = match outcome {
            Ok((finding, value)) => (finding, Some(value)),
            Err(error) => {
                let mend = error
                    .hint()
                    .unwrap_or_else(|| "correct that, and run `gdextest doctor` again".to_owned());
                (
                    Bad {
                        what: error.with_causes(),
                        mend,
                    },
                    None,
                )
            }
        };
        self.0.push(Check { label, finding });
        value
    }
}

pub fn examine(start: &Path, options: &EngineOptions) -> Vec<Check> {
    let mut checks = Checks::default();
    let Some(project) = checks.add(
        "configuration",
        Project::open(start).map(|project| (configuration(&project), project)),
    ) else {
        return checks.0;
    };
    let engine = checks.add("Godot", godot(&project, options)).flatten();
    if crate::cpp::is_cpp(&project) {
        cpp::examine(&project, engine, &mut checks);
    } else {
        rust::examine(&project, options, engine, &mut checks);
    }
    checks.add("fixture", fixture(&project).map(|finding| (finding, ())));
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

fn sdk_copy(sdk: &Sdk, folder: &Path) -> Result<Finding> {
    if !Sdk::is_copy(folder) {
        return Ok(Note(
            "not a copy that `gdextest init` wrote, so its version is checked when the tests start"
                .to_owned(),
        ));
    }
    let differences = sdk.compare(folder);
    Ok(match (&differences.outdated[..], &differences.edited[..]) {
        ([], []) => Good(format!("{VERSION} in {}", folder.display())),
        ([], edited) => Note(format!(
            "{VERSION} in {}, with your edits to {}",
            folder.display(),
            edited.join(", ")
        )),
        (outdated, _) => bad(
            format!(
                "{} in {} is not that of gdextest {VERSION}",
                outdated[0],
                folder.display()
            ),
            "run `gdextest init` to upgrade it",
        ),
    })
}

fn fixture(project: &Project) -> Result<Finding> {
    stage::consumer(project)?;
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
