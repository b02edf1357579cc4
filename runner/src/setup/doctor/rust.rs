//! The checks of a crate.

use gdextest_protocol::text::count;
use godot_fetch::Version;
use walkdir::WalkDir;

use super::checks::Finding::{self, Good, Note};
use super::checks::{Checks, bad, sdk_copy};
use crate::build::cargo::{self, CargoFlags, Crate, Package};
use crate::engine::{EngineOptions, requirement};
use crate::setup::error::Result;
use crate::setup::init;
use crate::{Project, build};

pub(super) fn examine(
    project: &Project,
    options: &EngineOptions,
    engine: Option<Version>,
    checks: &mut Checks,
) {
    let package = checks.add("toolchain", toolchain(project)).and_then(|()| {
        let package = Package::find(&project.root, &project.config.cargo);
        checks.add(
            "package",
            package.map_err(Into::into).map(|package| {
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
        checks.add("SDK", sdk(project, &package).map(|finding| (finding, ())));
        if package.has_test_feature {
            checks.add(
                "API level",
                api_level(project, options, engine).map(|finding| (finding, ())),
            );
        }
        let sources = cargo::cfg_tests::check_beside(project, &package, || {
            Ok((sources(project, &package), ()))
        });
        checks.add("sources", sources.map_err(Into::into));
    }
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
        return Err(build::Error::NotInitialised(package.name.clone()).into());
    }
    let (sdk, folder) = init::sdk_for(&project.root, package)?;
    sdk_copy(&sdk, &folder)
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
