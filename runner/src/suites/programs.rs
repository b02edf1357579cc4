//! The programs that the config's patterns name.

use std::collections::BTreeMap;
use std::path::Path;

use gdextest_fixture::Pattern;
use gdextest_protocol::program::Program;
use gdextest_protocol::suites::is_gdscript;

use super::error::{Error, Result};
use super::scripts::{Ancestry, Files, Scripts, read_text};
use crate::config::ProgramEntry;

/// The longest file of expected output.
const MAX_EXPECTED_BYTES: u64 = 64 << 20;

pub fn is_scene(path: &str) -> bool {
    path.ends_with(".tscn") || path.ends_with(".scn")
}

pub fn is_main_loop(ancestry: &Ancestry) -> bool {
    ancestry.is_from("SceneTree") || ancestry.is_from("MainLoop")
}

/// In the order of their paths. Where a table and a bare pattern name one file, the table counts.
pub fn find(entries: &[ProgramEntry], files: &Files, scripts: &Scripts) -> Result<Vec<Program>> {
    let mut found: BTreeMap<&str, Vec<&ProgramEntry>> = BTreeMap::new();
    for entry in entries {
        for path in matching(&entry.program.path, files, scripts)? {
            let known = found.entry(path).or_default();
            known.retain(|earlier| earlier.is_table);
            if entry.is_table || known.is_empty() {
                known.push(entry);
            }
        }
    }
    let pairs = found
        .into_iter()
        .flat_map(|(path, entries)| entries.into_iter().map(move |entry| (path, entry)));
    pairs
        .map(|(path, entry)| program(path, entry, files))
        .collect()
}

/// Scripts that a pattern covers, and that may be programs whose base is gone.
pub fn doubtful<'a>(entries: &[ProgramEntry], scripts: &Scripts<'a>) -> Vec<&'a str> {
    let globs: Vec<Pattern> = (entries.iter())
        .filter_map(|entry| Pattern::new(&entry.program.path).ok())
        .collect();
    let is_covered = |path: &&str| globs.iter().any(|glob| glob.covers(Path::new(path)));
    let is_passed_over = |path: &&str| !may_be_program(&scripts.ancestry(path, ""));
    (scripts.paths().filter(is_covered).filter(is_passed_over))
        .filter(|path| scripts.may_lack_base(path))
        .collect()
}

/// One whose base is a missing file is left to the engine, which says so.
fn may_be_program(ancestry: &Ancestry) -> bool {
    !ancestry.scripts.is_empty() && (ancestry.root.is_none() || is_main_loop(ancestry))
}

fn matching<'a>(pattern: &str, files: &Files<'a>, scripts: &Scripts) -> Result<Vec<&'a str>> {
    let refuse = |reason: String| Error::BadPath {
        key: "programs",
        path: pattern.to_owned(),
        reason,
    };
    let is_program = |path: &&str| {
        is_scene(path) || (is_gdscript(path) && may_be_program(&scripts.ancestry(path, "")))
    };
    let named: Vec<&str> = match files.get_key_value(pattern) {
        Some((&path, _)) => vec![path],
        None => {
            let glob = Pattern::new(pattern).map_err(|error| refuse(error.to_string()))?;
            let paths = files.keys().copied();
            paths.filter(|path| glob.covers(Path::new(path))).collect()
        }
    };
    if named.is_empty() {
        return Err(refuse("matches no file".to_owned()));
    }
    let programs: Vec<&str> = named.into_iter().filter(is_program).collect();
    if programs.is_empty() {
        return Err(refuse(
            "matches no scene, and no script that extends SceneTree".to_owned(),
        ));
    }
    Ok(programs)
}

fn program(path: &str, entry: &ProgramEntry, files: &Files) -> Result<Program> {
    let mut program = Program {
        path: path.to_owned(),
        ..entry.program.clone()
    };
    if let Some(expected) = &entry.expected_output {
        let (stem, _) = path.rsplit_once('.').unwrap_or_default();
        let expected = expected.replace("{stem}", stem);
        let refuse = |reason: &str| Error::BadPath {
            key: "programs.expected_output",
            path: expected.clone(),
            reason: reason.to_owned(),
        };
        let file = files
            .get(&*expected)
            .ok_or_else(|| refuse("does not exist"))?;
        if fs_err::metadata(file)?.len() > MAX_EXPECTED_BYTES {
            return Err(refuse("is larger than 64 MiB"));
        }
        program.output.expected = Some((format!("res://{expected}"), read_text(file)?));
    }
    Ok(program)
}
