//! Finds the game that is to be exported.

use std::path::PathBuf;

use gdextest_runner::Project;

use crate::error::{Error, Result};

pub const PROJECT_FILE: &str = "project.godot";

/// The folder of the game's project.godot.
pub fn game_folder(project: &Project) -> Result<PathBuf> {
    let own = project
        .config
        .web
        .project
        .as_ref()
        .map(|folder| project.path(folder));
    let folder = own
        .or_else(|| project.godot_project())
        .unwrap_or_else(|| project.root.clone());
    if !folder.join(PROJECT_FILE).is_file() {
        return Err(Error::NoProject(folder));
    }
    Ok(folder)
}
