//! `gdextest doctor`: checks what a run needs, without building or downloading.

use std::path::Path;

use gdextest_protocol::VERSION;
use godot_fetch::{Fetcher, Version};
use walkdir::WalkDir;

use crate::cargo::{self, CargoFlags, Crate, Package};
use crate::engine::{self, Choice, EngineOptions, requirement};
use crate::init::{self, Sdk};
use crate::report::count;
use crate::{Error, Project, Result, stage};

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
    let package = checks.add("toolchain", toolchain(&project)).and_then(|()| {
        let package = Package::find(&project.root, &project.config.cargo);
        checks.add(
            "package",
            package.map(|package| {
                (
                    Good(format!(
                        "{} in {}",
                        package.name,
                        package.manifest.display()
                    )),
                    package,
                )
            }),
        )
    });
    if let Some(package) = package {
        checks.add("SDK", sdk(&project, &package).map(|finding| (finding, ())));
        if package.has_test_feature {
            checks.add(
                "API level",
                api_level(&project, options, engine).map(|finding| (finding, ())),
            );
        }
        checks.add("sources", Ok((sources(&project, &package), ())));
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

fn toolchain(project: &Project) -> Result<(Finding, ())> {
    let version = cargo::version(&project.root)?;
    let minor = version
        .split('.')
        .nth(1)
        .and_then(|minor| minor.parse::<u32>().ok());
    let finding = match minor {
        Some(..91) => bad(
            format!("{version} cannot share compiled dependencies with a test build"),
            "install Rust 1.91 or later",
        ),
        _ => Good(version),
    };
    Ok((finding, ()))
}

fn sdk(project: &Project, package: &Package) -> Result<Finding> {
    if !package.has_test_feature {
        return Err(Error::NotInitialised(package.name.clone()));
    }
    let (sdk, folder) = init::sdk_for(&project.root, package)?;
    if !Sdk::is_copy(&folder) {
        return Ok(Note(
            "not a copy that `gdextest init` wrote, so its version is checked when the tests start"
                .to_owned(),
        ));
    }
    let differences = sdk.compare(&folder);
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

fn api_level(
    project: &Project,
    options: &EngineOptions,
    engine: Option<Version>,
) -> Result<Finding> {
    let flags = CargoFlags {
        locked: options.locked,
        offline: options.offline,
    };
    let library = Crate::inspect(project, flags)?.library(project);
    let needed = requirement::strictest(project, &library)?;
    let text = format!(
        "{}; the project needs Godot {} or later",
        library.api_level.as_deref().unwrap_or("custom"),
        needed.version
    );
    Ok(match engine {
        Some(engine) => needed.check(engine).map(|()| Good(text))?,
        None => Note(text),
    })
}

fn sources(project: &Project, package: &Package) -> Finding {
    let skipped = project.skipped();
    let folder = package.library_source.parent().unwrap_or(package.folder());
    let files = WalkDir::new(folder)
        .into_iter()
        .filter_entry(|entry| !skipped.holds(entry))
        .flatten();
    let texts = files
        .filter(|entry| {
            entry
                .path()
                .extension()
                .is_some_and(|extension| extension == "rs")
        })
        .flat_map(|entry| std::fs::read_to_string(entry.path()));
    match texts
        .map(|text| text.matches("#[gdextest::test").count())
        .sum()
    {
        0 => bad(
            format!("no file in {} has a #[gdextest::test]", folder.display()),
            "write one, in a module under #[cfg(feature = \"gdextest\")]",
        ),
        found => Good(format!(
            "{} in {}",
            count(found, "test function"),
            folder.display()
        )),
    }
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
