//! Finds Blender, through which the engine imports `.blend` files, and tells the engine where it is.

use std::path::{Path, PathBuf};

use gdextest_fixture::Fixture;
use gdextest_fixture::godot_file::quote;

use super::error::{Error, Result};
use crate::Project;

/// `None` when the fixture has no use for it.
pub fn find(project: &Project, fixture: &Fixture) -> Result<Option<PathBuf>> {
    let Some(file) = fixture.blend_file.clone() else {
        return Ok(None);
    };
    let found = match &project.config.fixture.blender {
        Some(name) => {
            // Links are kept, since a launcher such as snap's goes by the name that it was called by.
            let path = project.root.join(name);
            let in_bundle = path.join("Contents/MacOS/Blender");
            let mut places = [path, in_bundle].into_iter();
            let found = places.find(|path| path.is_file());
            found.or_else(|| which::which(name).ok())
        }
        None => which::which("blender").ok(),
    };
    let named = project.config.fixture.blender.clone();
    let found = found.ok_or(Error::NoBlender { file, named })?;
    Ok(Some(std::path::absolute(found)?))
}

/// Whether the engine accepts a program that answers `--version` like this.
pub fn is_usable(version: &str) -> bool {
    let number = version
        .split_once("Blender ")
        .and_then(|(_, rest)| rest.split_once('.'));
    number.is_some_and(|(major, _)| major.parse().is_ok_and(|major: u32| major >= 3))
}

/// The path is one of the editor's settings, which have no flag. Every Godot 4 falls back on this file's name.
pub(super) fn write_editor_settings(blender: &Path, home: &Path) -> std::io::Result<()> {
    let folder = home.join(match std::env::consts::OS {
        "macos" => "Library/Application Support/Godot",
        "windows" => "data/Godot",
        _ => "config/godot",
    });
    // With a port, the engine would hand its files to whichever Blender listens there, such as another run's.
    let text = format!(
        "[gd_resource type=\"EditorSettings\" format=3]\n\n[resource]\n\
         filesystem/import/blender/blender_path = {}\nfilesystem/import/blender/rpc_port = 0\n",
        quote(&blender.to_string_lossy())
    );
    fs_err::create_dir_all(&folder)?;
    fs_err::write(folder.join("editor_settings-4.tres"), text)
}
