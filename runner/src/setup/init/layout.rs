//! Recognises the usual layouts: a crate, a workspace, and a Godot project in or beside either.

use std::path::{Path, PathBuf};

use gdextest_fixture::find_manifests;
use walkdir::{DirEntry, WalkDir};

use crate::Project;
use crate::config::CargoConfig;
use crate::files::{folders_with, relative, slashes};
use crate::setup::error::{Error, Result};

const PROJECT_FILE: &str = "project.godot";
/// How far below the root a Godot project is looked for.
const DEPTH: usize = 4;
/// These hold other people's projects.
const FOREIGN: [&str; 6] = [
    "addons",
    "extern",
    "godot-cpp",
    "third_party",
    "thirdparty",
    "vendor",
];

/// Fills in the manifest, when it is not at the root.
pub fn find_manifest(root: &Path, config: &mut CargoConfig) -> Result<()> {
    if config.manifest.is_some() || root.join("Cargo.toml").is_file() {
        return Ok(());
    }
    let mut folders = folders_with(root, "Cargo.toml");
    if folders.iter().any(|folder| folder.ends_with("rust")) {
        folders.retain(|folder| folder.ends_with("rust"));
    }
    match &folders[..] {
        [] => {}
        [folder] => config.manifest = Some(relative(&folder.join("Cargo.toml"), root)),
        several => return Err(Error::SeveralManifests(names(several, root))),
    }
    Ok(())
}

fn names(folders: &[PathBuf], root: &Path) -> Vec<String> {
    folders
        .iter()
        .map(|folder| slashes(&relative(folder, root)))
        .collect()
}

fn projects_below(project: &Project) -> Vec<PathBuf> {
    let (skipped, mut found) = (project.skipped(), Vec::new());
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_foreign = entry.depth() > 0 && (name.starts_with('.') || FOREIGN.contains(&&*name));
        entry.file_type().is_dir() && !is_foreign && !skipped.holds(entry)
    };
    let walk = WalkDir::new(&project.root)
        .follow_links(true)
        .max_depth(DEPTH)
        .sort_by_file_name();
    let mut walk = walk.into_iter().filter_entry(is_searched);
    while let Some(entry) = walk.next() {
        if let Some(entry) = entry
            .ok()
            .filter(|entry| entry.path().join(PROJECT_FILE).is_file())
        {
            found.push(entry.into_path());
            walk.skip_current_dir();
        }
    }
    found
}

/// `package` has the name of the crate's library and the crate's folder, if there is a crate.
///
/// Those that load the project's library come first. Then come those in or beside the root or the crate.
pub fn find_godot_project(
    project: &Project,
    package: Option<(&str, &Path)>,
) -> Result<Option<PathBuf>> {
    let root = &project.root;
    if root.join(PROJECT_FILE).is_file() {
        return Ok(Some(".".into()));
    }
    let loads_library = |folder: &PathBuf| {
        let manifests = find_manifests(folder, &project.skipped()).unwrap_or_default();
        manifests
            .iter()
            .any(|manifest| package.is_none_or(|(library, _)| manifest.is_for(library)))
    };
    let below = projects_below(project);
    let mut around = Vec::new();
    for folder in root
        .ancestors()
        .skip(1)
        .take(2)
        .filter(|_| package.is_some())
    {
        around.extend(Some(folder.to_owned()).filter(|folder| folder.join(PROJECT_FILE).is_file()));
        around.extend(folders_with(folder, PROJECT_FILE));
    }
    let home = package.map_or(root.as_path(), |(_, folder)| folder);
    let is_near = |folder: &PathBuf| {
        [Some(root.as_path()), Some(home)].contains(&folder.parent())
            || (package.is_some() && *folder == home.with_file_name("godot"))
    };
    let of = |folders: &[PathBuf], is_it: &dyn Fn(&PathBuf) -> bool| -> Vec<PathBuf> {
        folders
            .iter()
            .filter(|folder| is_it(folder))
            .cloned()
            .collect()
    };
    let ranks = [
        of(&below, &loads_library),
        of(&below, &is_near),
        of(&around, &loads_library),
        of(&around, &is_near),
        of(&below, &|_| package.is_none()),
    ];
    match &ranks
        .into_iter()
        .find(|found| !found.is_empty())
        .unwrap_or_default()[..]
    {
        [] => Ok(None),
        [only] => Ok(Some(relative(only, root))),
        several => Err(Error::SeveralGodotProjects(names(several, root))),
    }
}
