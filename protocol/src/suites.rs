//! The file in the fixture that tells the runtime and the adapters where the scripts with tests are.

use serde::{Deserialize, Serialize};

/// From the Godot project's root, as all paths here are.
pub const FILE: &str = "addons/gdextest/suites.json";
/// Holds the GDScript SDK, both in the user's project and in the fixture.
pub const SDK_FOLDER: &str = "addons/gdextest";
/// The class that GDScript suites extend, and its script in that folder.
pub const SUITE_CLASS: &str = "GdextestSuite";
pub const SUITE_SCRIPT: &str = "addons/gdextest/suite.gd";

/// The engine takes the extension in any letter case.
pub fn is_gdscript(path: &str) -> bool {
    (path.rsplit_once('.')).is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("gd"))
}

/// Whether a file is the one that the config names, or is in the folder that it names.
pub fn is_within(file: &str, named: &str) -> bool {
    let rest = file.strip_prefix(named);
    named == "." || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether a `res://` path is one of the SDK's scripts or of the adapters.
pub fn is_ours(file: &str) -> bool {
    let inside = file
        .strip_prefix("res://")
        .and_then(|path| path.strip_prefix(SDK_FOLDER));
    inside.is_some_and(|rest| rest.starts_with('/'))
}

/// Whether a `res://` path is part of GUT, of gdUnit4 or of our adapters for them.
pub fn is_frameworks(file: &str) -> bool {
    let folders = ["res://addons/gut/", "res://addons/gdUnit4/src/"];
    is_ours(file) || folders.iter().any(|folder| file.starts_with(folder))
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suites {
    /// Those that extend our own class or have an inner class that does, and those that may have been meant to.
    pub scripts: Vec<String>,
    /// Folders and single scripts.
    pub gut: Vec<String>,
    pub gut_config: String,
    pub gdunit4: Vec<String>,
    /// Those of both frameworks' folders and scripts whose tests get the tag `render`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub render: Vec<String>,
    /// The `res://` paths of manifests without whose libraries no result means anything.
    pub extensions: Vec<String>,
}
