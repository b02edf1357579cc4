//! Under Nix, the engine that runs is a copy of the verified one, patched for Nix's loader.
//!
//! The flake's wrapper names a patcher: a program that changes, in place, the executable that it is
//! given. What the patch consists of is the flake's business.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use gdextest_fixture::{owned, sha256};
use godot_fetch::{Checksum, Engine, Fetcher};
use walkdir::WalkDir;

use super::error::Result;
use crate::files::relative;

const VARIABLE: &str = "GDEXTEST_ENGINE_PATCHER";

/// In the cache, beside the verified engines. A new layout takes a new name.
const BUCKET: &str = "patched-v1";
/// Whoever adds to the bucket or removes from it holds this file. Copies appear and disappear by a
/// rename, so a run that finds its copy takes no lock.
const LOCK: &str = "lock";
/// A copy on its way in or out.
const WORK: &str = "work";

struct Patcher {
    program: PathBuf,
    /// Of its text, which names the loader and every library by store path.
    hash: String,
}

impl Patcher {
    fn from_env() -> io::Result<Option<Self>> {
        let Some(program) = std::env::var_os(VARIABLE).filter(|name| !name.is_empty()) else {
            return Ok(None);
        };
        let program = std::path::absolute(program)?;
        let text = fs_err::read(&program)
            .map_err(|error| io::Error::other(format!("{VARIABLE}: {error}")))?;
        let hash = sha256(text);
        Ok(Some(Self { program, hash }))
    }

    fn copy_name(&self, archive: &Checksum) -> String {
        format!("{}-{}", &archive.hex()[..32], &self.hash[..16])
    }

    fn patch(&self, executable: &Path) -> io::Result<()> {
        let reason = match Command::new(&self.program).arg(executable).output() {
            Ok(output) if output.status.success() => return Ok(()),
            Ok(output) => format!(
                "{}\n{}",
                output.status,
                String::from_utf8_lossy(&output.stderr)
            ),
            Err(error) => error.to_string(),
        };
        Err(io::Error::other(format!(
            "{} ({VARIABLE}) did not patch the engine: {}",
            self.program.display(),
            reason.trim_end()
        )))
    }
}

pub fn runnable(fetcher: &Fetcher, engine: Engine) -> Result<PathBuf> {
    let Some(patcher) = Patcher::from_env()? else {
        return Ok(engine.executable);
    };
    let bucket = fetcher.cache_dir().join(BUCKET);
    let copy = bucket.join(patcher.copy_name(&engine.checksum));
    let inside = relative(&engine.executable, &engine.folder);
    let executable = copy.join(&inside);
    if is_sealed(&executable) {
        return Ok(executable);
    }
    let _lock = lock(&bucket)?;
    // Another run may have made it while this one waited.
    if !is_sealed(&executable) {
        discard(&bucket, &copy)?;
        let work = bucket.join(WORK);
        let staged = work.join(&inside);
        copy_tree(&engine.folder, &work)
            .and_then(|()| patcher.patch(&staged))
            .and_then(|()| seal(&staged))
            .inspect_err(|_| drop(owned::remove(&work)))?;
        fs_err::rename(&work, &copy)?;
    }
    Ok(executable)
}

/// Keeps only what today's patcher made of engines that are still cached. Says how many copies went.
pub fn prune(fetcher: &Fetcher) -> Result<usize> {
    let bucket = fetcher.cache_dir().join(BUCKET);
    if !bucket.is_dir() {
        return Ok(0);
    }
    let _lock = lock(&bucket)?;
    owned::remove(&bucket.join(WORK))?;
    let mut keep = Vec::new();
    if let Some(patcher) = Patcher::from_env()? {
        let cached = fetcher.list()?;
        keep.extend(
            cached
                .iter()
                .map(|entry| patcher.copy_name(&entry.checksum)),
        );
    }
    let mut removed = 0;
    for child in fs_err::read_dir(&bucket)?.collect::<io::Result<Vec<_>>>()? {
        if child.file_type()?.is_dir() && !keep.iter().any(|name| child.file_name() == **name) {
            discard(&bucket, &child.path())?;
            removed += 1;
        }
    }
    Ok(removed)
}

/// The mtime of a finished executable, 2000-01-01. Any later write moves it.
fn sealed_time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(946_684_800)
}

fn seal(executable: &Path) -> io::Result<()> {
    let file = fs_err::File::open(executable)?;
    file.file().set_modified(sealed_time())
}

fn is_sealed(executable: &Path) -> bool {
    let modified = executable.metadata().and_then(|found| found.modified());
    modified.is_ok_and(|time| time == sealed_time())
}

/// The system releases it if the process dies.
fn lock(bucket: &Path) -> io::Result<File> {
    fs_err::create_dir_all(bucket)?;
    let file = fs_err::File::create(bucket.join(LOCK))?.into_file();
    file.lock()?;
    Ok(file)
}

/// Removes a copy, if it is there, and leaves the work folder free.
fn discard(bucket: &Path, copy: &Path) -> io::Result<()> {
    let work = bucket.join(WORK);
    owned::remove(&work)?;
    if copy.exists() {
        fs_err::rename(copy, &work)?;
    }
    owned::remove(&work)
}

/// All of it, since an engine may look for files beside itself. Never by hard links, through which
/// a patcher would write to the verified files. An archive's own links cannot lead out of it.
fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let target = to.join(pathdiff::diff_paths(entry.path(), from).unwrap_or_default());
        match entry.file_type() {
            kind if kind.is_dir() => fs_err::create_dir_all(target)?,
            #[cfg(unix)]
            kind if kind.is_symlink() => {
                fs_err::os::unix::fs::symlink(fs_err::read_link(entry.path())?, target)?;
            }
            _ => drop(fs_err::copy(entry.path(), target)?),
        }
    }
    Ok(())
}
