//! A temporary cache and mirror, and short ways to use them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use godot_fetch::{Checksum, Engine, Error, Fetcher, Limits, Lock, Pin, Result, Version};

use crate::archive::{ELF, sha512};

/// A release that the compiled-in table will never hold.
pub const UNLISTED: Version = Version::stable(4, 99, 0);

pub struct Scene(tempfile::TempDir);

impl Scene {
    pub fn new() -> Self {
        Self(
            tempfile::Builder::new()
                .prefix("a b ü%20#")
                .tempdir()
                .unwrap(),
        )
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn url(&self, name: &str) -> String {
        url::Url::from_file_path(self.path(name)).unwrap().into()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn fetcher(&self) -> Fetcher {
        self.fetcher_from(&self.url("mirror"), false)
    }

    pub fn offline(&self) -> Fetcher {
        self.fetcher_from(&self.url("mirror"), true)
    }

    pub fn fetcher_from(&self, mirror: &str, offline: bool) -> Fetcher {
        Fetcher::new(self.path("cache"), Some(mirror), offline)
            .unwrap()
            .with_limits(limits())
    }

    pub fn resolve(&self, pin: &Pin) -> Lock {
        self.fetcher().resolve(pin, "1.2.3").unwrap()
    }

    pub fn lock(&self, url: &str, archive: &[u8]) -> Lock {
        self.resolve(&custom(url, sha512(archive), None))
    }

    pub fn local_lock(&self, archive: &[u8], executable: Option<&str>) -> Lock {
        let checksum = sha512(archive);
        let name = format!("{}.archive", &checksum.hex()[..8]);
        self.write(&name, archive);
        self.resolve(&custom(&self.url(&name), checksum, executable))
    }

    pub fn engine(&self, lock: &Lock) -> Result<Engine> {
        self.fetcher().engine(lock, &mut ())
    }

    /// Puts release [`UNLISTED`] in the mirror, each file named by what follows the version.
    pub fn publish(&self, files: &[(&str, Vec<u8>)]) -> Lock {
        let mut sums = String::new();
        for (suffix, bytes) in files {
            let name = format!("Godot_v4.99-stable_{suffix}");
            self.write(&format!("mirror/4.99-stable/{name}"), bytes);
            sums += &format!("{}  {name}\n", sha512(bytes).hex());
        }
        self.write("mirror/4.99-stable/SHA512-SUMS.txt", sums);
        self.resolve(&Pin::Official(UNLISTED))
    }

    /// The archive's place in the cache: the entry itself, or its `work` or `lock`.
    pub fn slot(&self, archive: &[u8], extension: &str) -> PathBuf {
        self.path("cache/godot-v1")
            .join(&sha512(archive).hex()[..32])
            .with_extension(extension)
    }

    /// The names of all files in the cache, other than its empty locks.
    pub fn cached(&self) -> Vec<String> {
        let files = files_below(&self.path("cache"));
        let names = files
            .iter()
            .map(|path| path.file_name().unwrap().to_string_lossy().into_owned());
        names.filter(|name| !name.ends_with(".lock")).collect()
    }

    /// Installs the lock, and checks that the engine is whole and nothing is left over.
    #[track_caller]
    pub fn assert_installs(&self, lock: &Lock) {
        let engine = self.engine(lock).unwrap();
        assert_eq!(fs::read(engine.executable).unwrap(), ELF);
        self.fetcher().verify(lock).unwrap();
        assert!(
            !engine
                .folder
                .parent()
                .unwrap()
                .with_extension("work")
                .exists()
        );
    }
}

pub fn limits() -> Limits {
    Limits {
        pause: Duration::ZERO,
        ..Limits::default()
    }
}

pub fn custom(url: &str, checksum: Checksum, executable: Option<&str>) -> Pin {
    Pin::Custom {
        url: url.into(),
        checksum,
        executable: executable.map(Into::into),
        version: None,
    }
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let children = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(Result::unwrap);
    let mut files: Vec<_> = children
        .flat_map(|child| match child.file_type().unwrap().is_dir() {
            true => files_below(&child.path()),
            false => vec![child.path()],
        })
        .collect();
    files.sort();
    files
}

/// Everything that a user could be shown: the chain of causes, and the hint.
pub fn report(error: &Error) -> String {
    let chain = std::iter::successors(Some(error as &dyn std::error::Error), |e| e.source());
    let lines: Vec<_> = chain.map(ToString::to_string).chain(error.hint()).collect();
    assert!(
        lines.get(1).is_none_or(|cause| !lines[0].contains(cause)),
        "repeats: {lines:?}"
    );
    lines.join("\n")
}

#[track_caller]
pub fn assert_says<T: std::fmt::Debug>(outcome: Result<T>, parts: &[&str]) {
    let report = report(&outcome.unwrap_err());
    for part in parts {
        assert!(report.contains(part), "no {part:?} in: {report}");
    }
}
