//! Modes and links on Windows, where a file's name decides whether it runs.

use std::fs::Metadata;
use std::io;
use std::path::Path;

pub(crate) fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn is_executable(_: &Metadata) -> bool {
    true
}

pub(crate) fn symlink(target: &str, link: &Path) -> io::Result<()> {
    fs_err::os::windows::fs::symlink_file(target.replace('/', "\\"), link)
}
