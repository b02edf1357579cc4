//! Recognises the usual layouts: a crate, a workspace, and `godot/` beside `rust/`.

use std::path::{Path, PathBuf};

use crate::config::CargoConfig;
use crate::files::relative;
use crate::setup::error::{Error, Result};

/// The folders directly inside `parent` that hold `file`; only `usual` if it is one of them.
fn folders_with(parent: &Path, file: &str, usual: &str) -> Vec<PathBuf> {
    let folders = parent
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut found: Vec<PathBuf> = folders
        .filter(|folder| folder.join(file).is_file())
        .collect();
    found.sort();
    if found.iter().any(|folder| folder.ends_with(usual)) {
        found.retain(|folder| folder.ends_with(usual));
    }
    found
}

/// Fills in the manifest, when it is not at the root.
pub fn find_manifest(root: &Path, config: &mut CargoConfig) -> Result<()> {
    if config.manifest.is_some() || root.join("Cargo.toml").is_file() {
        return Ok(());
    }
    match &folders_with(root, "Cargo.toml", "rust")[..] {
        [] => {}
        [folder] => config.manifest = Some(relative(&folder.join("Cargo.toml"), root)),
        several => {
            let names: Vec<String> = several
                .iter()
                .map(|folder| relative(folder, root).display().to_string())
                .collect();
            return Err(Error::SeveralManifests(names));
        }
    }
    Ok(())
}

/// The Godot project at or in the root. One above or beside the root counts only if it loads this library.
pub fn find_godot_project(root: &Path, library: &str) -> Option<PathBuf> {
    const FILE: &str = "project.godot";
    let loads_library = |folder: &&PathBuf| {
        gdextest_fixture::find_own_manifest(folder, library, &Default::default())
            .is_ok_and(|manifest| manifest.is_some())
    };
    let near = |folder: &Path| {
        if folder.join(FILE).is_file() {
            vec![folder.to_owned()]
        } else {
            folders_with(folder, FILE, "godot")
        }
    };
    let inside = near(root);
    let around: Vec<PathBuf> = root.ancestors().skip(1).take(2).flat_map(near).collect();
    let beside_rust = around.iter().find(|folder| {
        root.ends_with("rust")
            && Some(folder.as_path()) == root.parent().map(|parent| parent.join("godot")).as_deref()
    });
    let only = inside.first().filter(|_| inside.len() == 1);
    let found = only
        .or(beside_rust)
        .or_else(|| inside.iter().chain(&around).find(loads_library))?;
    Some(relative(found, root))
}
