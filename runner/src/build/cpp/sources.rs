//! The files that `tests.sources` and `tests.exclude` select.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gdextest_fixture::Pattern;

use crate::Project;
use crate::build::error::{Error, Result};
use crate::config::DEFAULT_SOURCES;
use crate::files::relative;

fn is_source(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    ["c", "cc", "cpp", "cxx"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

fn parse(pattern: &str) -> Result<Pattern> {
    Pattern::new(&pattern.trim().replace('\\', "/")).map_err(|error| Error::Sources {
        pattern: pattern.to_owned(),
        reason: error.to_string(),
    })
}

/// The sources that one pattern selects, relative to the root.
pub fn matching(project: &Project, pattern: &str) -> Result<Vec<PathBuf>> {
    let excluded = project.config.cpp.exclude.iter();
    let excluded: Vec<Pattern> = excluded.map(|text| parse(text)).collect::<Result<_>>()?;
    let ours = project.skipped().0;
    let found = parse(pattern)?.files(&project.root).into_iter();
    let files: Vec<PathBuf> = found
        .map(|file| project.root.join(file))
        .filter(|file| is_source(file) && !ours.iter().any(|folder| file.starts_with(folder)))
        .map(|file| relative(&file, &project.root))
        .filter(|file| !excluded.iter().any(|pattern| pattern.covers(file)))
        .collect();
    if files.is_empty() {
        return Err(Error::Sources {
            pattern: pattern.to_owned(),
            reason: "leaves no C or C++ file".to_owned(),
        });
    }
    Ok(files)
}

/// Each of the config's patterns with its files.
pub fn by_pattern(project: &Project) -> Result<Vec<(String, Vec<PathBuf>)>> {
    let patterns = project.config.cpp.sources.clone();
    let patterns = patterns.unwrap_or_else(|| vec![DEFAULT_SOURCES.to_owned()]);
    let with_files = |pattern: String| matching(project, &pattern).map(|files| (pattern, files));
    patterns.into_iter().map(with_files).collect()
}

/// Sorted by their paths' parts, each once.
pub fn find(project: &Project) -> Result<Vec<PathBuf>> {
    let files: BTreeSet<PathBuf> = by_pattern(project)?
        .into_iter()
        .flat_map(|(_, files)| files)
        .collect();
    Ok(files.into_iter().collect())
}
