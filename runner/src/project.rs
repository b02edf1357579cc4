//! A project's root, its config, and the folders that a run may write to.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use gdextest_fixture::{Skipped, owned};
use godot_fetch::Lock;

use crate::build::Built;
use crate::config::{self, Config};
use crate::files::resolve;
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct Project {
    pub root: PathBuf,
    pub config: Config,
}

/// The folders of one run. A second run at the same time gets the next slot.
pub struct Slot {
    pub fixture: PathBuf,
    pub store: PathBuf,
    _lock: File,
}

impl Project {
    /// The nearest folder at or above `start` with a config or an SConstruct, or else `start`.
    pub fn find_root(start: &Path) -> Result<PathBuf> {
        let start = resolve(&std::path::absolute(start)?);
        if !start.is_dir() {
            return Err(Error::NoRoot(start));
        }
        let is_root = |folder: &&Path| {
            [config::FILE_NAME, "SConstruct"]
                .iter()
                .any(|name| folder.join(name).is_file())
        };
        Ok(start.ancestors().find(is_root).unwrap_or(&start).to_owned())
    }

    pub fn open(start: &Path) -> Result<Self> {
        let root = Self::find_root(start)?;
        Ok(Self {
            config: Config::load(&root.join(config::FILE_NAME))?,
            root,
        })
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        resolve(&self.root.join(relative))
    }

    pub fn config_path(&self) -> PathBuf {
        self.root.join(config::FILE_NAME)
    }

    pub fn lock_path(&self) -> PathBuf {
        self.root.join(Lock::FILE_NAME)
    }

    pub fn godot_project(&self) -> Option<PathBuf> {
        self.config
            .fixture
            .project
            .as_ref()
            .map(|project| self.path(project))
    }

    pub fn build_dir(&self) -> PathBuf {
        self.path(&self.config.build_dir)
    }

    /// Makes the build folder, which hides itself from git and from Godot's editor.
    pub fn claim_build_dir(&self) -> Result<PathBuf> {
        let folder = self.build_dir();
        // CI systems drop hidden files when they carry a build from one job to the next.
        if !owned::is_ours(&folder) && Built::read(&folder).is_ok() {
            owned::mark(&folder)?;
        }
        owned::claim(&folder)?;
        fs_err::OpenOptions::new()
            .create(true)
            .append(true)
            .open(folder.join(".gdignore"))?;
        Ok(folder)
    }

    pub fn skipped(&self) -> Skipped {
        let entries = self.root.read_dir().into_iter().flatten().flatten();
        let nix_output = entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("result"))
            .map(|entry| entry.path())
            .filter(|link| {
                link.read_link()
                    .is_ok_and(|to| to.starts_with("/nix/store"))
            });
        Skipped(
            [self.build_dir(), self.root.join(crate::init::SDK_FOLDER)]
                .into_iter()
                .chain(nix_output)
                .collect(),
        )
    }

    /// The first slot's fixture, which is the one that users see.
    pub fn fixture_dir(&self) -> PathBuf {
        let configured = self.config.fixture.directory.as_ref();
        configured.map_or_else(
            || self.build_dir().join("project"),
            |directory| self.path(directory),
        )
    }

    pub fn slots_dir(&self) -> PathBuf {
        self.build_dir().join("slots")
    }

    pub fn take_slot(&self) -> Result<Slot> {
        self.claim_build_dir()?;
        let mut number = 0;
        loop {
            let store = self.slots_dir().join(number.to_string());
            if let Some(lock) = try_lock(&store)? {
                let fixture = if number == 0 {
                    self.fixture_dir()
                } else {
                    store.join("project")
                };
                return Ok(Slot {
                    fixture,
                    store,
                    _lock: lock,
                });
            }
            number += 1;
        }
    }
}

/// Gives `None` while a run is using the slot.
pub(crate) fn try_lock(store: &Path) -> Result<Option<File>> {
    fs_err::create_dir_all(store)?;
    let lock = fs_err::File::create(store.join("lock"))?.into_file();
    match lock.try_lock() {
        Ok(()) => Ok(Some(lock)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}
