//! Keeps compiled shaders from run to run, although each engine process has a new home.
//!
//! Godot writes its cache in place, and reports a half-written file as an error. So each process gets
//! a copy, and what it adds is kept only after a clean end. Mesa's cache is safe to share.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use gdextest_fixture::owned;
use gdextest_protocol::picture::SHADER_CACHES;
use walkdir::WalkDir;

use crate::files::{relative, write_atomically};

/// Each edit of a shader adds to Godot's cache, and each process pays for the copy. Past this, it starts anew.
const MOST_BYTES: u64 = 128 << 20;
/// Where in a home Godot has `user://`: on Linux and Windows, and on macOS.
const DATA_FOLDERS: [&str; 2] = ["data", "Library/Application Support"];

#[derive(Clone)]
pub struct ShaderCache(pub PathBuf);

impl ShaderCache {
    pub fn lend(&self, engine: &mut Command, home: &Path) -> io::Result<()> {
        let mesa = self.0.join("mesa");
        fs_err::create_dir_all(&mesa)?;
        engine
            .env("MESA_SHADER_CACHE_DIR", mesa)
            .env("MESA_SHADER_CACHE_MAX_SIZE", "256M");
        let kept = self.0.join("godot");
        let files = cache_files(&kept);
        if files.iter().map(|(_, size)| size).sum::<u64>() > MOST_BYTES {
            return owned::remove(&kept);
        }
        for (file, _) in files {
            let copy = home.join(&file);
            copy.parent().map_or(Ok(()), fs_err::create_dir_all)?;
            fs_err::copy(kept.join(&file), copy)?;
        }
        Ok(())
    }

    /// Only after a clean end. A file's name is a hash of its shader, and it only grows by more variants.
    pub fn keep(&self, home: &Path) -> io::Result<()> {
        for (file, size) in cache_files(home) {
            let kept = self.0.join("godot").join(&file);
            if !kept.metadata().is_ok_and(|old| old.len() == size) {
                write_atomically(&kept, &fs_err::read(home.join(file))?)?;
            }
        }
        Ok(())
    }
}

/// Each with its path from `home`, and its size.
fn cache_files(home: &Path) -> Vec<(PathBuf, u64)> {
    let entries = DATA_FOLDERS
        .iter()
        .flat_map(|folder| WalkDir::new(home.join(folder)));
    let describe = |entry: walkdir::DirEntry| {
        let (path, about) = (relative(entry.path(), home), entry.metadata().ok()?);
        let is_cached = path
            .iter()
            .any(|part| SHADER_CACHES.iter().any(|name| part == *name));
        (about.is_file() && is_cached && path.extension()? == "cache")
            .then_some((path, about.len()))
    };
    entries.flatten().filter_map(describe).collect()
}
