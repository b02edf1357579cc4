//! A copy of the C++ gdextest where the SDK belongs, and how to move it aside with nothing lost.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gdextest_fixture::owned;
use walkdir::WalkDir;

use crate::build::error::{Error, Result};
use crate::build::sdk::Sdk;
use crate::config;
use crate::files::{relative, slashes};
use crate::project::SDK_FOLDER;

/// What the SDK and its launchers take the place of.
const REPLACED: [&str; 6] = [
    "SConscript",
    "LICENSE",
    "gdextest",
    "include",
    "src",
    "tools",
];

/// An empty folder of ours. It tells `init` of the move once every other trace of the original is gone.
pub const REFUSAL_NOTE: &str = "build/gdextest-moving";

pub fn is_original(folder: &Path) -> bool {
    !Sdk::is_copy(folder) && folder.join("tools/gdextest.py").is_file()
}

/// Refuses a project whose `extern/gdextest` is still the C++ gdextest.
pub fn check_not_original(root: &Path) -> Result<()> {
    if !is_original(&root.join(SDK_FOLDER)) {
        return Ok(());
    }
    // In a tree that cannot be written to, the refusal still matters more.
    let _ = owned::claim(&root.join(REFUSAL_NOTE));
    Err(Error::OriginalPresent {
        commands: commands(root),
    })
}

/// None of them deletes anything: the folder may hold the user's own files and edits.
fn commands(root: &Path) -> Vec<String> {
    let is_submodule = root.join(SDK_FOLDER).join(".git").is_file();
    let mut aside = format!("{SDK_FOLDER}-original");
    while root.join(&aside).exists() {
        aside.push('_');
    }
    let mv = if is_submodule { "git mv" } else { "mv" };
    let mut commands = vec![
        format!("{mv} {SDK_FOLDER} {aside}"),
        "gdextest init".to_owned(),
    ];
    let quoted = |path: &Path| {
        let path = slashes(path);
        shlex::try_quote(&path).map_or_else(|_| path.clone(), Into::into)
    };
    for inner in still_needed(root) {
        let (from, to) = (
            Path::new(&aside).join(&inner),
            Path::new(SDK_FOLDER).join(&inner),
        );
        let parent = to.parent().unwrap_or(&to);
        if parent != Path::new(SDK_FOLDER) {
            commands.push(format!("mkdir -p {}", quoted(parent)));
        }
        commands.push(if is_submodule {
            // A link leaves the submodule whole, and works in a fresh clone too.
            let target = relative(&root.join(&from), &root.join(parent));
            format!("ln -s {} {}", quoted(&target), quoted(&to))
        } else {
            format!("mv {} {}", quoted(&from), quoted(&to))
        });
    }
    commands
}

/// What the project's build finds inside the folder, and must find there afterwards.
fn still_needed(root: &Path) -> Vec<PathBuf> {
    let folder = root.join(SDK_FOLDER);
    let entries = WalkDir::new(&folder).max_depth(3).into_iter();
    let mut needed: BTreeSet<PathBuf> = entries
        .filter_entry(|entry| entry.file_name() != ".git")
        .flatten()
        .filter(|entry| {
            ["godot-cpp", "godot_cpp"]
                .iter()
                .any(|name| entry.file_name() == *name)
        })
        .filter(|entry| {
            entry
                .path()
                .read_dir()
                .is_ok_and(|mut inner| inner.next().is_some())
        })
        .map(|entry| relative(entry.path(), &folder))
        .collect();
    for file in ["SConstruct", "CMakeLists.txt", config::FILE_NAME] {
        let text = std::fs::read_to_string(root.join(file)).unwrap_or_default();
        for rest in text.split(&format!("{SDK_FOLDER}/")).skip(1) {
            let path = rest
                .split(|end: char| end.is_whitespace() || "\"')".contains(end))
                .next();
            let top = path
                .and_then(|path| path.split('/').next())
                .unwrap_or_default();
            let is_covered = path.is_some_and(|path| {
                needed
                    .iter()
                    .any(|known| Path::new(path).starts_with(known))
            });
            if !is_covered && !["", ".", ".."].contains(&top) && folder.join(top).exists() {
                needed.insert(top.into());
            }
        }
    }
    let is_inside_another =
        |path: &PathBuf| path.ancestors().skip(1).any(|outer| needed.contains(outer));
    let is_replaced = |path: &PathBuf| REPLACED.iter().any(|name| path == Path::new(name));
    let outermost = needed
        .iter()
        .filter(|path| !is_inside_another(path) && !is_replaced(path));
    outermost.cloned().collect()
}
