//! Cargo's own config files.

use std::path::{Path, PathBuf};

use toml_edit::DocumentMut;

/// Those that cargo reads in this folder, with the one that wins first.
pub fn read(folder: &Path) -> impl Iterator<Item = (PathBuf, DocumentMut)> {
    let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));
    let mut folders: Vec<PathBuf> = folder
        .ancestors()
        .map(|folder| folder.join(".cargo"))
        .collect();
    folders.extend(home.filter(|home| !folders.contains(home)));
    let files = folders
        .into_iter()
        .flat_map(|folder| ["config.toml", "config"].map(|name| folder.join(name)));
    files.filter_map(|file| {
        let config = std::fs::read_to_string(&file).ok()?.parse().ok()?;
        Some((file, config))
    })
}
