//! Finds an engine that is not pinned, and asks it for its version.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use gdextest_fixture::Stamp;
use gdextest_supervisor::{CannotStart, run_to_end};
use gdextest_verdict::Ending;
use godot_fetch::Version;

use super::error::{Error, Result};
use crate::Project;
use crate::files::{read_note, write_note};

const PROBE_LIMIT: Duration = Duration::from_secs(30);

/// A path from `base`, a name on `PATH`, or `auto`.
pub fn locate(name: &Path, base: &Path, project: &Project) -> Result<PathBuf> {
    if name == Path::new("auto") {
        return search(project);
    }
    let path = std::path::absolute(base.join(name))?;
    let in_bundle = path.join("Contents/MacOS/Godot");
    [path, in_bundle]
        .into_iter()
        .find(|path| path.is_file())
        .or_else(|| which::which(name).ok())
        .ok_or_else(|| Error::NoEngine(name.to_owned()))
}

fn search(project: &Project) -> Result<PathBuf> {
    let configured = project
        .config
        .godot
        .clone()
        .filter(|name| name != Path::new("auto"));
    let named = configured
        .or_else(from_environment)
        .unwrap_or_else(|| "godot".into());
    if named != Path::new("auto")
        && let Ok(found) = locate(&named, &project.root, project)
    {
        return Ok(found);
    }
    let in_home = std::env::home_dir().into_iter().flat_map(|home| {
        [
            "",
            "godot",
            "Godot",
            "Downloads",
            "Documents/godot",
            "Documents/Godot",
        ]
        .map(|folder| home.join(folder))
    });
    let minimum = project.config.minimum_godot;
    let series = format!("{}.{}", minimum.major, minimum.minor);
    let folders = project.root.ancestors().map(Path::to_owned).chain(in_home);
    folders
        .flat_map(std::fs::read_dir)
        .flatten()
        .flatten()
        .map(|entry| {
            (
                entry.file_name().to_string_lossy().into_owned(),
                entry.path(),
            )
        })
        .filter(|(name, path)| name.starts_with("Godot_v") && which::which(path).is_ok())
        .max_by_key(|(name, _)| (name.contains(&series), name.clone()))
        .map(|(_, path)| path)
        .ok_or(Error::NoEngineFound)
}

pub fn from_environment() -> Option<PathBuf> {
    std::env::var_os("GODOT")
        .filter(|name| !name.is_empty())
        .map(PathBuf::from)
}

/// Starts the engine only when its file has changed since it was last asked.
pub fn version(executable: &Path, project: &Project) -> Result<Version> {
    let note = project.claim_build_dir()?.join("engine.json");
    let stamp = Stamp::of(executable)?;
    let known: Option<(Stamp, String)> = read_note(&note);
    if let Some(version) = known
        .filter(|known| known.0 == stamp)
        .and_then(|known| Version::from_engine_output(&known.1))
    {
        return Ok(version);
    }
    let mut command = Command::new(executable);
    command.args(["--headless", "--version"]);
    let (ending, output) = run_to_end(command, PROBE_LIMIT)?;
    let (program, output) = (executable.to_owned(), output.text);
    match Version::from_engine_output(&output) {
        Some(version) => Ok(write_note(&note, &(stamp, output)).map(|()| version)?),
        None if ending == Ending::Exited(127) => Err(Error::from(CannotStart {
            program,
            reason: format!("it {ending}: {}", output.trim()),
        })),
        None => Err(Error::NotGodot {
            program,
            output: format!("{output}\n(it {ending})"),
        }),
    }
}
