//! Tells a project that moves from the C++ gdextest, and keeps its suite behaving as it did.

use std::path::Path;

use gdextest_fixture::owned;
use toml_edit::{Array, value};

use super::writer::Writer;
use crate::Project;
use crate::build::cpp::original::{self, REFUSAL_NOTE};
use crate::build::sdk::Sdk;
use crate::config::edit::ConfigFile;
use crate::config::{self, Config, lax};
use crate::project::SDK_FOLDER;
use crate::setup::error::Result;

/// Files that the original writes and this gdextest never does.
const LEFTOVERS: [&str; 4] = [
    "SConstruct.gdextest",
    "build/gdextest/user-data",
    "build/gdextest/project/addons/gdextest/plugin.gd",
    "build/gdextest/project/addons/gdextest/runtime.gd",
];

/// The config, empty if there is none, of a project that used the original and was never set up here.
/// A move relaxes the checks, so it takes evidence.
pub fn config_text(root: &Path) -> Option<String> {
    let path = root.join(config::FILE_NAME);
    let text = match path.exists() {
        true => std::fs::read_to_string(path).ok()?,
        false => String::new(),
    };
    let is_set_up =
        Sdk::is_copy(&root.join(SDK_FOLDER)) || ConfigFile::is_ours(&text) || lax::has_pin(&text);
    (!is_set_up && (lax::is_of_the_original(&text) || has_traces(root))).then_some(text)
}

fn has_traces(root: &Path) -> bool {
    let inside = |folder: &str| {
        let entries = root.join(folder).read_dir().into_iter().flatten().flatten();
        entries.map(|entry| entry.path())
    };
    let has_line = |file: &Path, holds: &dyn Fn(&str) -> bool| {
        let text = std::fs::read_to_string(root.join(file)).unwrap_or_default();
        let mut lines = text
            .lines()
            .map(|line| line.replace([' ', '\t'], "").replace('\'', "\""));
        lines.any(|line| !line.starts_with('#') && holds(&line))
    };
    let sconstruct = Path::new("SConstruct");
    LEFTOVERS.iter().chain([&REFUSAL_NOTE]).any(|path| root.join(path).exists())
        || inside("extern").any(|folder| original::is_original(&folder))
        || has_line(Path::new(".gitmodules"), &|line| line == format!("path={SDK_FOLDER}"))
        || has_line(Path::new("testsupport/entry.cpp"), &|line| line.contains("maybe_run"))
        // Our own wiring has no variant folder.
        || (has_line(sconstruct, &|line| line.contains("gdextest/SConscript"))
            && has_line(sconstruct, &|line| line.contains("variant_dir=\"build/gdextest\"")))
        || inside(".github/workflows").any(|file| has_line(&file, &|line| line.contains("tools/gdextest.py")))
}

/// The config as valid TOML, with what had to be left out of it.
pub fn repaired(text: String, path: &Path) -> (String, Vec<String>) {
    if Config::parse(&text, path).is_ok() {
        (text, Vec::new())
    } else {
        lax::repair(&text)
    }
}

/// Writes the settings that keep a suite behaving as it did, and gives a line about each.
pub fn keep_behaviour(file: &mut ConfigFile) -> Result<Vec<String>> {
    let settings = [
        (
            "host",
            "mode",
            value("editor"),
            "the runtime host starts about ten times as fast",
        ),
        (
            "test",
            "real_time",
            value(true),
            "frames then cost next to nothing",
        ),
        (
            "checks",
            "errors",
            value("warn"),
            "an engine error then fails its test",
        ),
        (
            "checks",
            "leaks",
            value("warn"),
            "an untracked leak then fails its test",
        ),
        (
            "host",
            "entry_symbol",
            value("gdextest_library_init"),
            "your own entry then registers your classes",
        ),
        (
            "test",
            "pass_env",
            value(Array::from_iter(["*"])),
            "tests then see the same few variables on every machine",
        ),
    ];
    let mut lines = Vec::new();
    for (section, key, setting, gain) in settings {
        if !file.has(section, key) {
            lines.push(format!(
                "set {section}.{key} = {setting} to keep the suite as it was; drop it, and {gain}"
            ));
            file.set(section, key, setting)?;
        }
    }
    Ok(lines)
}

impl Writer<'_> {
    /// A run refuses a build folder that the original made, and the user may have put files in it.
    pub(super) fn set_old_build_aside(&mut self, project: &Project) -> Result<()> {
        let folder = project.build_dir();
        let is_default = folder == project.path("build/gdextest");
        if is_default && !owned::is_ours(&folder) {
            self.back_up(&folder)?;
        }
        let note = self.root.join(REFUSAL_NOTE);
        if owned::is_ours(&note) {
            owned::remove(&note)?;
        }
        Ok(())
    }
}
