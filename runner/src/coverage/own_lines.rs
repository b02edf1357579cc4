//! Keeps the counts of the user's own lines, other than those of tests.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use gdextest_coverage::Coverage;
use walkdir::{DirEntry, WalkDir};

use super::cpp_text;
use super::error::Result;
use crate::Project;
use crate::build::cargo;
use crate::files::relative;

/// A file as the compiler named it, and lines with their counts. Both may occur more than once.
pub type FileCounts = (PathBuf, Vec<(u32, u64)>);

pub struct Measured {
    pub coverage: Coverage,
    /// The user's C++ sources of which the library has no line.
    pub unmeasured: Vec<String>,
}

const TEST_FOLDERS: [&str; 2] = ["test", "tests"];
const COMPILED: [&str; 5] = ["c", "c++", "cc", "cpp", "cxx"];

/// `built_in` is where the project's root was when it was compiled.
pub fn keep(
    project: &Project,
    built_in: &Path,
    counts: Vec<FileCounts>,
    is_cpp: bool,
) -> Result<Measured> {
    let (mut own_code, mut names) = (project.own_code(), HashMap::new());
    let mut files: BTreeMap<String, Vec<(u32, u64)>> = BTreeMap::new();
    for (file, lines) in counts {
        let name = names.entry(file).or_insert_with_key(|file| {
            let name = own_code.name(&relative(&built_in.join(file), built_in))?;
            (project.root.join(&name).is_file() && !is_left_out(&name)).then_some(name)
        });
        if let Some(name) = name {
            files.entry(name.clone()).or_default().extend(lines);
        }
    }
    let mut coverage = Coverage::default();
    for (name, lines) in &files {
        let file = project.root.join(name);
        let left_out = if name.ends_with(".rs") {
            cargo::test_code::lines(&file)
        } else {
            let file_name = name.rsplit('/').next().unwrap_or(name);
            cpp_text::left_out(file_name, &String::from_utf8_lossy(&fs_err::read(file)?))
        };
        let is_kept = |(line, _): &(u32, u64)| {
            *line > 0 && !(left_out.iter()).any(|range| range.contains(&(*line as usize)))
        };
        coverage.add(name, lines.iter().copied().filter(is_kept));
    }
    let mut unmeasured = if is_cpp {
        cpp_sources(project)
    } else {
        Vec::new()
    };
    unmeasured.retain(|name| !files.contains_key(name));
    Ok(Measured {
        coverage,
        unmeasured,
    })
}

/// A file of tests, or one that is named as Godot names what it generates.
fn is_left_out(name: &str) -> bool {
    let mut parts = name.rsplit('/');
    parts.next().is_some_and(|file| file.contains(".gen."))
        || parts.any(|folder| TEST_FOLDERS.contains(&folder))
}

/// Unlike a crate, a C++ test library holds only the files that someone has listed for it.
fn cpp_sources(project: &Project) -> Vec<String> {
    let (mut own_code, skipped) = (project.own_code(), project.skipped());
    let is_wanted = |entry: &DirEntry| {
        let file = match entry.file_type().is_dir() {
            true => entry.path().join("any"),
            false
                if (COMPILED.iter()).any(|end| entry.path().extension() == Some(end.as_ref())) =>
            {
                entry.path().to_owned()
            }
            false => return false,
        };
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        !is_hidden
            && !skipped.holds(entry)
            && (own_code.name(&file)).is_some_and(|name| !is_left_out(&name))
    };
    let walk = WalkDir::new(&project.root).min_depth(1).sort_by_file_name();
    let entries = walk.into_iter().filter_entry(is_wanted).flatten();
    entries
        .filter(|entry| !entry.file_type().is_dir())
        .map(|entry| crate::files::slashes(&relative(entry.path(), &project.root)))
        .collect()
}
