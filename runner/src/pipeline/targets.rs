//! Finds the files and lines that the words of a selection name in this project.

use std::path::{Path, PathBuf};

use gdextest_protocol::extent::{Language, declaring_lines};
use gdextest_protocol::select::Selection;
use gdextest_protocol::target::{FileTarget, plain_path, split_line};

use super::error::Result;
use super::prepare::Tools;
use super::report_files::source_path;
use crate::Project;
use crate::files::{relative, resolve, slashes};

/// A word with one of these ends is meant as a file, even if there is no such file.
const SOURCES: [&str; 11] = [
    "rs", "gd", "tscn", "scn", "cpp", "cc", "cxx", "h", "hh", "hpp", "inc",
];

pub fn find(selection: &mut Selection, tools: &Tools) -> Result<()> {
    selection.crate_name.clone_from(&tools.library.name);
    for word in &selection.fragments {
        selection.files.extend(file_target(word, tools)?);
    }
    Ok(())
}

fn file_target(word: &str, tools: &Tools) -> Result<Option<FileTarget>> {
    let (file, line) = split_line(word);
    let found = existing_file(file, tools.project)?;
    let end = file.rsplit_once('.').map_or("", |(_, end)| end);
    let exists = found.is_some();
    if !exists && !SOURCES.contains(&end) && !file.starts_with("res://") {
        return Ok(None);
    }
    let language = Language::of(file);
    let path = found.unwrap_or_else(|| source_path(tools.project, file));
    let lines = match line {
        Some(line) if exists => {
            let source = fs_err::read(&path)?;
            let source = String::from_utf8_lossy(&source);
            Some(declaring_lines(&source, language, line))
        }
        // A build may have been carried here without its sources.
        line => line.map(|line| vec![line..=line]),
    };
    Ok(Some(FileTarget {
        word: word.to_owned(),
        names: names(&path, tools),
        lines,
        exists,
    }))
}

/// The Godot project's folder is tried last, since the ids of its tests count from there.
fn existing_file(file: &str, project: &Project) -> Result<Option<PathBuf>> {
    let here = resolve(&std::env::current_dir()?);
    let mut paths = vec![here.join(file), source_path(project, file)];
    if !here.starts_with(&project.root) {
        paths.reverse();
    }
    paths.extend(project.godot_project().map(|game| game.join(file)));
    Ok(paths.into_iter().find(|path| path.is_file()))
}

/// A compiler or the engine counts from some folder above the file, or from the root, and may have
/// come through a link. Of all such names, these are the ones that lead to it in a report.
fn names(path: &Path, tools: &Tools) -> Vec<String> {
    let (project, real) = (tools.project, resolve(path));
    let mut names = Vec::new();
    for path in [path, &real] {
        names.push(plain_path(&slashes(path)));
        for folder in path.ancestors().skip(1).chain([&*project.root]) {
            let name = plain_path(&slashes(&relative(path, folder)));
            names.extend([format!("res://{name}"), name]);
        }
    }
    names.sort();
    names.dedup();
    names.retain(|name| {
        let mut name = name.clone();
        tools.library.rebase(&mut name);
        resolve(&source_path(project, &name)) == real
    });
    names
}
