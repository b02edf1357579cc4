//! The files that `tests.sources` and `tests.exclude` select.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::files::relative;
use crate::{Error, Project, Result};

pub const DEFAULT: &str = "tests/**/*.cpp";

fn is_source(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    ["c", "cc", "cpp", "cxx"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
        && file.is_file()
}

/// `dir/**` means the files below it.
fn for_files(pattern: &str) -> String {
    let pattern = pattern.trim().replace('\\', "/");
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    if pattern.ends_with("**") {
        format!("{pattern}/*")
    } else {
        pattern.to_owned()
    }
}

fn not_a_pattern(pattern: &str, error: &glob::PatternError) -> Error {
    Error::Sources {
        pattern: pattern.to_owned(),
        reason: format!("is not a pattern: {}", error.msg),
    }
}

/// Each pattern with its files, relative to the root.
pub fn by_pattern(project: &Project) -> Result<Vec<(String, Vec<PathBuf>)>> {
    let config = &project.config.cpp;
    let parse = |pattern: &String| {
        Pattern::new(&for_files(pattern)).map_err(|error| not_a_pattern(pattern, &error))
    };
    let excluded: Vec<Pattern> = config.exclude.iter().map(parse).collect::<Result<_>>()?;
    let options = MatchOptions {
        require_literal_separator: true,
        ..MatchOptions::new()
    };
    let is_excluded = |file: &Path| {
        file.ancestors().any(|path| {
            excluded
                .iter()
                .any(|pattern| pattern.matches_path_with(path, options))
        })
    };
    let ours = project.skipped().0;
    let root = PathBuf::from(Pattern::escape(&project.root.to_string_lossy()));
    let expand = |pattern: String| {
        let found = glob::glob(&root.join(for_files(&pattern)).to_string_lossy())
            .map_err(|error| not_a_pattern(&pattern, &error))?;
        let found = found
            .flatten()
            .filter(|file| is_source(file) && !ours.iter().any(|folder| file.starts_with(folder)));
        let files: Vec<PathBuf> = found
            .map(|file| relative(&file, &project.root))
            .filter(|file| !is_excluded(file))
            .collect();
        if files.is_empty() {
            return Err(Error::Sources {
                pattern,
                reason: "leaves no C or C++ file".to_owned(),
            });
        }
        Ok((pattern, files))
    };
    config
        .sources
        .clone()
        .unwrap_or_else(|| vec![DEFAULT.to_owned()])
        .into_iter()
        .map(expand)
        .collect()
}

/// Sorted by their paths' parts, each once.
pub fn find(project: &Project) -> Result<Vec<PathBuf>> {
    let files: BTreeSet<PathBuf> = by_pattern(project)?
        .into_iter()
        .flat_map(|(_, files)| files)
        .collect();
    Ok(files.into_iter().collect())
}
