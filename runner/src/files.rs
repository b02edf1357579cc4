//! Writing files that others read, and naming paths the same way on every system.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A device or pipe, such as `/dev/stdout`, can be written to but not replaced.
pub(crate) fn is_special(path: &Path) -> bool {
    let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
        .iter()
        .any(|name| path.starts_with(name));
    is_stream || path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// Also follows a link whose target is not there yet, so that the link itself is never replaced.
pub(crate) fn through_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    path.canonicalize().or_else(|_| {
        let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let chain = std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS);
        std::path::absolute(chain.last().unwrap_or_default())
    })
}

/// A reader sees the old file or the whole new one. An existing file keeps its permissions.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if is_special(path) {
        return fs_err::OpenOptions::new()
            .append(true)
            .open(path)?
            .write_all(bytes);
    }
    let path = through_links(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs_err::create_dir_all(folder)?;
    let create = |path: &Path| fs_err::File::create_new(path);
    let mut file = tempfile::Builder::new()
        .prefix(".gdextest-")
        .make_in(folder, create)?;
    file.as_file_mut().write_all(bytes)?;
    if let Ok(old) = path.metadata() {
        fs_err::set_permissions(file.path(), old.permissions())?;
    }
    fs_err::rename(file.into_temp_path(), &path)
}

/// For a file whose time of change makes other tools do work.
pub fn write_if_changed(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if std::fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    write_atomically(path, bytes)
}

/// Makes sure that an earlier run's report is gone, and that this run will be able to write its own.
pub fn clear_report(path: &Path) -> io::Result<()> {
    if is_special(path) && !path.is_dir() {
        return Ok(());
    }
    write_atomically(path, b"")?;
    fs_err::remove_file(through_links(path)?)
}

/// Reads a note that we left in the build folder. A missing or damaged one is simply no note.
pub fn read_note<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

pub fn write_note(path: &Path, note: &impl Serialize) -> io::Result<()> {
    write_atomically(path, &serde_json::to_vec(note)?)
}

pub fn slashes(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// The way from `base` to `path`, both absolute.
pub fn relative(path: &Path, base: &Path) -> PathBuf {
    match pathdiff::diff_paths(path, base) {
        Some(relative) if relative.as_os_str().is_empty() => ".".into(),
        relative => relative.unwrap_or_else(|| path.to_owned()),
    }
}

/// Absolute, with no link or `..` in the part of it that exists.
pub fn resolve(path: &Path) -> PathBuf {
    let existing = path.ancestors().find_map(|head| {
        Some((
            dunce::canonicalize(head).ok()?,
            path.strip_prefix(head).ok()?,
        ))
    });
    existing.map_or_else(
        || path.to_owned(),
        |(head, tail)| head.iter().chain(tail).collect(),
    )
}

/// The inputs that a Makefile-style list of dependencies names.
pub fn depfile_inputs(path: &Path) -> io::Result<Vec<PathBuf>> {
    let list = fs_err::read_to_string(path)?
        .replace("\r\n", "\n")
        .replace("\\\n", " ")
        .replace("\\ ", "\0");
    let inputs = list
        .split_once(": ")
        .map_or("", |(_, inputs)| inputs)
        .split_ascii_whitespace();
    Ok(inputs
        .map(|input| {
            input
                .replace('\0', " ")
                .replace("\\#", "#")
                .replace("$$", "$")
                .into()
        })
        .collect())
}

/// The folders directly inside `parent` that hold `file`, in order.
pub fn folders_with(parent: &Path, file: &str) -> Vec<PathBuf> {
    let folders = parent.read_dir().into_iter().flatten().flatten();
    let folders = folders.map(|entry| entry.path());
    let mut found: Vec<PathBuf> = folders
        .filter(|folder| folder.join(file).is_file())
        .collect();
    found.sort();
    found
}
