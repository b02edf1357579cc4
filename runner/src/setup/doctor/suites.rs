//! The checks of the tests that are in the Godot project.

use gdextest_protocol::suites::SDK_FOLDER;
use gdextest_protocol::text::count;
use godot_fetch::Version;

use super::checks::Finding::{self, Good};
use super::checks::{Checks, find_tool, sdk_copy};
use crate::Project;
use crate::build::cargo::CargoFlags;
use crate::build::cpp;
use crate::build::own::OwnBuild;
use crate::build::sdk::Sdk;
use crate::engine::requirement;
use crate::library::Library;
use crate::setup::error::Result;
use crate::suites::Found;

pub(super) fn examine(project: &Project, checks: &mut Checks) {
    match Found::in_project(project) {
        Ok(found) if found.is_empty() => {}
        found => drop(
            checks.add(
                "suites",
                found
                    .map(|found| (describe(&found), ()))
                    .map_err(Into::into),
            ),
        ),
    }
    let folder = project.godot_project().map(|game| game.join(SDK_FOLDER));
    if let Some(folder) = folder.filter(|folder| Sdk::is_copy(folder)) {
        let finding = sdk_copy(&Sdk::gdscript(), &folder);
        checks.add("GDScript SDK", finding.map(|finding| (finding, ())));
    }
}

fn describe(
    Found {
        suites,
        programs,
        suite_count,
    }: &Found,
) -> Finding {
    let mut parts = Vec::new();
    for (number, noun) in [
        (*suite_count, "GDScript suite"),
        (programs.len(), "program"),
    ] {
        parts.extend((number > 0).then(|| count(number, noun)));
    }
    for (name, paths) in [("GUT", &suites.gut), ("gdUnit4", &suites.gdunit4)] {
        parts.extend((!paths.is_empty()).then(|| format!("{name} in {}", paths.join(" and "))));
    }
    Good(parts.join(", "))
}

/// For a project with no tests in Rust or C++.
pub(super) fn own_build(project: &Project, engine: Option<Version>) -> Result<(Finding, ())> {
    let needed = requirement::strictest(project, &Library::none(cpp::library(project).api_level))?;
    engine.map_or(Ok(()), |engine| needed.check(engine))?;
    let text = match OwnBuild::choose(project, CargoFlags::default())?.tool() {
        Some(tool) => format!(
            "the project's own, with {}",
            find_tool(tool, project)?.display()
        ),
        None => "none, since the project has no extension of its own".to_owned(),
    };
    Ok((Good(text), ()))
}
