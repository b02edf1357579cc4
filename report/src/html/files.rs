//! How the page gets at the files that results name.

use std::path::{Path, PathBuf};

use serde::Serialize;

/// `entry` is the place in the results of the entry that names the file.
pub trait Files {
    fn source(&self, entry: usize, file: &str) -> Result<PathBuf, Absent>;

    fn attachment(&self, entry: usize, path: &str) -> Result<PathBuf, Absent>;

    /// Reads a file that one of the others has found.
    fn read(&self, file: &Path, most_bytes: usize) -> Result<Vec<u8>, Absent>;
}

/// Why the page does not hold a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Absent {
    Missing,
    /// It is in none of the folders that may be read.
    Outside,
    Unreadable,
    TooLarge,
    /// It claims to be a picture, and is none that every browser shows.
    NoPicture,
    /// The page is full.
    NoRoom,
}
