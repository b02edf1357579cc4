//! The digest of a build's sources and flags. It is the same in any folder and on any machine, which
//! the library's own hash is not.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gdextest_fixture::{Stamp, portable_sha256, sha256};
use regex_lite::Regex;

use super::error::Result;
use crate::Project;
use crate::files::{read_note, slashes, write_note};
use crate::project::is_the_machines;

/// In the build folder: each file's hash, for as long as its stamp holds.
const NOTE: &str = "sources.json";

/// Two builds of the same sources differ in these.
const COMPILED: [&str; 9] = ["a", "dll", "dylib", "exe", "lib", "o", "obj", "os", "so"];

#[derive(Default)]
pub struct Inputs {
    /// Absolute, or from the project's root.
    pub files: Vec<PathBuf>,
    pub flags: Vec<String>,
}

impl Inputs {
    pub fn add_variables(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            let (name, value) = (name.to_str()?, value.to_string_lossy());
            let words: Vec<&str> = value.split_whitespace().collect();
            (is_wanted(name) && !words.is_empty()).then(|| format!("{name}={}", words.join(" ")))
        });
        self.flags.extend(variables.collect::<BTreeSet<_>>());
    }

    pub fn digest(&self, project: &Project) -> Result<String> {
        let build_dir = project.build_dir();
        let note = build_dir.join(NOTE);
        let before: BTreeMap<String, (Stamp, String)> = read_note(&note).unwrap_or_default();
        let (mut known, mut lines) = (BTreeMap::new(), BTreeSet::new());
        let files: BTreeSet<PathBuf> = self
            .files
            .iter()
            .map(|file| project.root.join(file))
            .collect();
        for file in files.iter().filter(|file| !file.starts_with(&build_dir)) {
            let Some(name) = portable_name(file, &project.root).filter(|_| file.is_file()) else {
                continue;
            };
            let (path, stamp) = (slashes(file), Stamp::settled(file));
            let hash = match before.get(&path) {
                Some((old, hash)) if Some(*old) == stamp => hash.clone(),
                _ => portable_sha256(file)?,
            };
            lines.insert(format!("{hash}  {name}\n"));
            known.extend(stamp.map(|stamp| (path, (stamp, hash))));
        }
        if known != before {
            write_note(&note, &known)?;
        }
        let flags = without_folders(&self.flags.join("\n"), &project.root);
        Ok(sha256(lines.into_iter().collect::<String>() + &flags))
    }
}

/// `None` for a file that is no source of the project's.
fn portable_name(file: &Path, root: &Path) -> Option<String> {
    let is_compiled = file
        .extension()
        .is_some_and(|end| COMPILED.iter().any(|known| end == *known));
    if is_compiled || file.iter().any(|part| part == ".git") {
        return None;
    }
    if let Ok(inside) = file.strip_prefix(root) {
        return Some(slashes(inside));
    }
    // SCons lists the compiler itself, which has no extension.
    let is_a_tools = file.extension().is_none() || is_the_machines(file);
    (!is_a_tools).then(|| slashes(Path::new(file.file_name().unwrap_or_default())))
}

/// Keeps only the last name of an absolute path outside the root.
fn without_folders(flags: &str, root: &Path) -> String {
    const FOLDERS: &str =
        r#"(^|[\s\x1f=,:;"']|[\s\x1f=]-[A-Za-z]+)(?:[A-Za-z]:)?[/\\](?:[^\s\x1f=,:;"'/\\]*[/\\])*"#;
    let flags = format!(" {flags}").replace(&*root.to_string_lossy(), ".");
    Regex::new(FOLDERS).map_or_else(
        |_| flags.clone(),
        |folders| folders.replace_all(&flags, "$1").into_owned(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_lose_their_folders_and_nothing_else() {
        let flags = "-I/opt/a/include -DHALF=1/2 -ffile-prefix-map=/my game=. -L /home/me/lib -I/my game/src";
        assert_eq!(
            without_folders(flags, Path::new("/my game")),
            " -Iinclude -DHALF=1/2 -ffile-prefix-map=.=. -L lib -I./src"
        );
    }
}
