//! The checks of a C++ project.

use gdextest_protocol::text::count;
use godot_fetch::Version;

use super::checks::Finding::{self, Good, Note};
use super::checks::{Checks, bad, find_tool, sdk_copy};
use crate::build::cpp::{self, CppBuild, scons, sources};
use crate::build::sdk::Sdk;
use crate::coverage::GcovTool;
use crate::engine::requirement;
use crate::project::SDK_FOLDER;
use crate::setup::error::Result;
use crate::{Explain, Project};

pub(super) fn examine(project: &Project, engine: Option<Version>, checks: &mut Checks) {
    let Some(build) = checks.add("toolchain", toolchain(project)) else {
        return;
    };
    let folder = project.root.join(SDK_FOLDER);
    let wired = matches!(build, CppBuild::Scons) && scons::is_wired(project).unwrap_or(false);
    let sdk = match folder.exists() {
        true => sdk_copy(&Sdk::cpp(), &folder),
        false if wired => Ok(bad(
            format!("the SConstruct calls {SDK_FOLDER}, which is missing"),
            "run `gdextest init`",
        )),
        false => Ok(Note(
            "the binary's own; `gdextest init` writes a copy for you to commit".to_owned(),
        )),
    };
    checks.add("SDK", sdk.map(|finding| (finding, ())));
    if matches!(build, CppBuild::Scons) {
        let unwired =
            "none, which `gdextest test` does not need; `gdextest scaffold --apply` adds it";
        checks.add(
            "SConstruct wiring",
            Ok((
                if wired {
                    Good("present".to_owned())
                } else {
                    Note(unwired.to_owned())
                },
                (),
            )),
        );
    }
    checks.add(
        "API level",
        api_level(project, engine).map(|finding| (finding, ())),
    );
    let found = match sources::by_pattern(project) {
        Ok(patterns) => {
            let counts: Vec<String> = patterns
                .iter()
                .map(|(pattern, files)| format!("{} in {pattern}", count(files.len(), "file")))
                .collect();
            Ok(Good(counts.join(", ")))
        }
        Err(error) if wired || matches!(build, CppBuild::Command { .. }) => {
            Ok(Note(format!("{error}, so the build must name its own")))
        }
        Err(error) => Err(error.into()),
    };
    checks.add("sources", found.map(|finding| (finding, ())));
    checks.add("coverage", Ok((coverage(project, &build), ())));
}

/// Never an obstacle, since only `--coverage` needs the tool.
fn coverage(project: &Project, build: &CppBuild) -> Finding {
    match GcovTool::for_project(project, matches!(build, CppBuild::Scons)) {
        Ok(Some(tool)) => Good(format!("read by {tool}")),
        Ok(None) => Note("the first build will show which tool it needs".to_owned()),
        Err(error) => Note(format!(
            "{error}{}",
            error
                .hint()
                .map_or(String::new(), |hint| format!("; {hint}"))
        )),
    }
}

fn toolchain(project: &Project) -> Result<(Finding, CppBuild)> {
    let build = CppBuild::choose(project)?;
    let path = find_tool(&build.tool(), project)?;
    Ok((Good(path.display().to_string()), build))
}

fn api_level(project: &Project, engine: Option<Version>) -> Result<Finding> {
    let needed = requirement::strictest(project, &cpp::library(project))?;
    let text = format!("the project needs Godot {} or later", needed.version);
    engine.map_or(Ok(()), |engine| needed.check(engine))?;
    Ok(Good(text))
}
