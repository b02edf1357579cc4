//! Gives the user's crates debug information where their profile has none, so that failures have lines.
//!
//! Only a build says what a profile comes to. So these crates are noted after one, for the builds that follow.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use cargo_metadata::{Artifact, ArtifactDebuginfo};

use crate::Project;
use crate::build::error::Result;
use crate::files::{read_note, write_note};

/// Their names.
type Packages = BTreeSet<String>;

fn note(project: &Project, package: &str, profile: &str) -> PathBuf {
    project
        .build_dir()
        .join("cargo")
        .join(format!("{package}.{profile}.without-lines.json"))
}

/// Dependencies keep their settings, and so are not compiled again.
pub fn ask_for_lines(cargo: &mut Command, project: &Project, package: &str, profile: &str) {
    let mut set = |package: &str, setting: &str| {
        let package = toml_edit::Key::new(package);
        cargo.args([
            "--config",
            &format!("profile.{profile}.package.{package}.{setting}"),
        ]);
    };
    let packages: Packages = read_note(&note(project, package, profile)).unwrap_or_default();
    packages
        .iter()
        .for_each(|package| set(package, "debug=true"));
    set(package, "strip=false");
}

/// Says whether the build must run again.
pub fn note_crates_without_lines(
    project: &Project,
    package: &str,
    profile: &str,
    artifacts: &[Artifact],
) -> Result<bool> {
    let before: Packages = read_note(&note(project, package, profile)).unwrap_or_default();
    let mut own_code = project.own_code();
    let mut now = Packages::new();
    for artifact in artifacts {
        let (name, target) = (artifact.package_id.repr.as_str(), &artifact.target);
        let lacks_lines = matches!(artifact.profile.debuginfo, ArtifactDebuginfo::None);
        let runs_in_engine = !target.is_proc_macro() && !target.is_custom_build();
        if name.starts_with("path+")
            && runs_in_engine
            && let Some(name) = package_name(artifact)
            && (before.contains(&name)
                || lacks_lines && own_code.name(target.src_path.as_ref()).is_some())
        {
            now.insert(name);
        }
    }
    if now != before {
        write_note(&note(project, package, profile), &now)?;
    }
    Ok(!now.is_subset(&before))
}

/// An id is `path+URL#name@version`, with no name where the folder has it.
fn package_name(artifact: &Artifact) -> Option<String> {
    let (_, fragment) = artifact.package_id.repr.rsplit_once('#')?;
    let of_folder = || artifact.manifest_path.parent()?.file_name();
    fragment
        .split_once('@')
        .map(|(name, _)| name)
        .or_else(of_folder)
        .map(str::to_owned)
}
