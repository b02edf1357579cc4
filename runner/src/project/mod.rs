//! A project's root, its config, and the folders that a run may write to.

mod error;
mod instrumentation;
mod own_code;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

pub use error::{Error, Result};
use gdextest_fixture::{Consumer, Manifest, Pattern, Skipped, find_manifests, owned};
use gdextest_protocol::suites::SUITE_SCRIPT;
use godot_fetch::Lock;
pub use instrumentation::{Instrumentation, Sanitizer};
pub use own_code::{OwnCode, is_the_machines};

use crate::config::{self, Config, FixtureConfig};
use crate::files::{read_note, resolve};
use crate::library::Library;

/// Where `init` puts the project's copy of the SDK.
pub const SDK_FOLDER: &str = "extern/gdextest";
/// In the build folder. It describes the last test build.
pub const BUILD_NOTE: &str = "build.json";

#[derive(Debug)]
pub struct Project {
    pub root: PathBuf,
    pub config: Config,
    /// Set by the command line.
    pub instrumentation: Instrumentation,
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
        let mut project = Self {
            config: Config::load(&root.join(config::FILE_NAME))?,
            root,
            instrumentation: Instrumentation::default(),
        };
        if project.config.fixture.project.is_none() && project.is_tested_by_scripts() {
            project.config.fixture.project = Some(".".into());
        }
        Ok(project)
    }

    /// Whether the root is a Godot project whose tests can only be in it.
    fn is_tested_by_scripts(&self) -> bool {
        let has = |file| self.root.join(file).is_file();
        let (cargo, cpp) = (&self.config.cargo, &self.config.cpp);
        let has_native_code = || {
            ["Cargo.toml", "SConstruct", "CMakeLists.txt"]
                .into_iter()
                .any(has)
                || cargo.manifest.is_some()
                || cpp.sources.is_some()
                || cpp.library.is_some()
                || Pattern::new(config::DEFAULT_SOURCES)
                    .is_ok_and(|tests| !tests.files(&self.root).is_empty())
        };
        has("project.godot")
            && (!self.config.suites.is_empty() || has(SUITE_SCRIPT) || !has_native_code())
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

    /// Those of the Godot project.
    pub fn manifests(&self) -> Result<Vec<Manifest>> {
        let game = self
            .godot_project()
            .filter(|game| game.join("project.godot").is_file());
        let manifests = game.map(|game| find_manifests(&game, &self.skipped()));
        Ok(manifests.transpose()?.unwrap_or_default())
    }

    /// The built extension that the config has loaded beside the tests, if any.
    /// `built` is its library, where we built that ourselves.
    pub fn consumer(
        &self,
        config: &FixtureConfig,
        built: Option<&Path>,
    ) -> Result<Option<Consumer>> {
        let [library, manifest] = self.consumer_paths(config);
        Ok(Consumer::resolve(
            library.as_deref(),
            manifest.as_deref(),
            built,
        )?)
    }

    /// Where that extension's library may be once it is built.
    pub fn consumer_libraries(&self) -> Vec<PathBuf> {
        let [library, manifest] = self.consumer_paths(&self.config.fixture);
        Consumer::library_places(library.as_deref(), manifest.as_deref())
    }

    fn consumer_paths(&self, config: &FixtureConfig) -> [Option<PathBuf>; 2] {
        [&config.consumer_library, &config.consumer_manifest]
            .map(|path| Some(self.path(path.as_ref()?)))
    }

    pub fn build_dir(&self) -> PathBuf {
        self.path(&self.config.build_dir)
    }

    /// Makes the build folder, which hides itself from git and from Godot's editor.
    pub fn claim_build_dir(&self) -> Result<PathBuf> {
        let folder = self.build_dir();
        // CI systems drop hidden files when they carry a build from one job to the next.
        if !owned::is_ours(&folder)
            && (holds_test_build(&folder) || holds_test_build(&self.products_dir()))
        {
            owned::mark(&folder)?;
        }
        owned::claim(&folder)?;
        fs_err::OpenOptions::new()
            .create(true)
            .append(true)
            .open(folder.join(".gdignore"))?;
        Ok(folder)
    }

    /// Where the build leaves its files and its note. Each instrumented build has a folder of its own.
    pub fn products_dir(&self) -> PathBuf {
        match self.instrumentation.name() {
            Some(name) => self.build_dir().join("instrumented").join(name),
            None => self.build_dir(),
        }
    }

    pub fn claim_products_dir(&self) -> Result<PathBuf> {
        self.claim_build_dir()?;
        let folder = self.products_dir();
        fs_err::create_dir_all(&folder)?;
        Ok(folder)
    }

    /// Tells the user's source files from those of dependencies and tools.
    pub fn own_code(&self) -> OwnCode {
        OwnCode::new(self.root.clone(), self.build_dir())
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
            [self.build_dir(), self.root.join(SDK_FOLDER)]
                .into_iter()
                .chain(nix_output)
                .collect(),
        )
    }

    /// The first slot's fixture, which is the one that users see.
    pub fn fixture_dir(&self, config: &FixtureConfig) -> PathBuf {
        config.directory.as_ref().map_or_else(
            || self.build_dir().join("project"),
            |directory| self.path(directory),
        )
    }

    pub fn slots_dir(&self) -> PathBuf {
        self.build_dir().join("slots")
    }

    /// `first_fixture` is where the first slot has its fixture.
    pub fn take_slot(&self, first_fixture: PathBuf) -> Result<Slot> {
        self.claim_build_dir()?;
        let mut number = 0;
        loop {
            let store = self.slots_dir().join(number.to_string());
            if let Some(lock) = try_lock(&store)? {
                let fixture = if number == 0 {
                    first_fixture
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

fn holds_test_build(folder: &Path) -> bool {
    #[derive(serde::Deserialize)]
    struct Note {
        file: Option<PathBuf>,
        #[serde(rename = "library")]
        _library: Library,
    }
    let has_file = |note: Note| note.file.is_none_or(|file| folder.join(file).is_file());
    read_note(&folder.join(BUILD_NOTE)).is_some_and(has_file)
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
