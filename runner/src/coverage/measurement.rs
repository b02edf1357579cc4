//! The counts of one run, from the build to the lines.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gdextest_fixture::owned;
use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use super::own_lines::{self, Measured};
use super::{gcov, llvm, support};
use crate::Project;
use crate::build::{self, Builder, Built};
use crate::files::{read_note, write_note};
use crate::project::try_lock;

/// Among the build's products. It holds the note, and a copy of the compiler's notes for each object.
const STORED: &str = "counters";
const NOTE: &str = "note.json";

/// What a later run needs to make sense of the build's counters, wherever it is copied to.
#[derive(Serialize, Deserialize)]
struct Note {
    root: PathBuf,
    data_files: Vec<PathBuf>,
}

pub struct Measurement {
    /// No other run uses it while `_lock` is held.
    folder: PathBuf,
    counters: OnceLock<Counters>,
    _lock: File,
}

/// Read as soon as the build is done, since another run may build again while the tests run.
struct Counters {
    built_in: PathBuf,
    rust: Vec<llvm::Map>,
    cpp: Option<gcov::Objects>,
}

impl Measurement {
    /// Compiles nothing.
    pub fn new(project: &Project, builder: &Builder) -> Result<Self> {
        support::check(project, builder)?;
        project.claim_build_dir()?;
        let mut number = 0;
        loop {
            let store = project.slots_dir().join(format!("coverage-{number}"));
            if let Some(_lock) = try_lock(&store)? {
                let (folder, counters) = (store.join("run"), OnceLock::new());
                owned::remove(&folder)?;
                return Ok(Self {
                    folder,
                    counters,
                    _lock,
                });
            }
            number += 1;
        }
    }

    /// Where the engines that run tests put their counts.
    pub fn counts_dir(&self) -> PathBuf {
        self.folder.join("counts")
    }

    pub fn forget_counts(&self) -> Result<()> {
        owned::remove(&self.counts_dir())?;
        Ok(fs_err::create_dir_all(self.counts_dir())?)
    }

    /// Whether counts are in memory until they are saved, and so can die with their process.
    pub fn can_lose_counts(&self) -> bool {
        (self.counters.get()).is_some_and(|counters| counters.cpp.is_some())
    }

    /// While the result is held, no other run under `--coverage` builds.
    pub fn lock_products(&self, project: &Project) -> Result<fs_err::File> {
        let lock = fs_err::File::create(project.claim_products_dir()?.join("lock"))?;
        lock.file().lock()?;
        Ok(lock)
    }

    /// `is_new` is false for a build that an earlier command made.
    pub fn follow(&self, project: &Project, built: &Built, is_new: bool) -> Result<()> {
        let products = project.products_dir();
        let consumer = built.consumer(&products);
        if consumer.is_none() && built.settings.over(&project.config)?.fixture.has_consumer() {
            return Err(Error::Consumer);
        }
        let tests = built.test_library(&products).map(|library| library.file);
        let own = built.own_libraries(project).into_iter().map(|own| own.copy);
        let (mut rust, mut others) = (Vec::new(), Vec::new());
        let libraries: Vec<PathBuf> = tests.into_iter().chain(consumer).chain(own).collect();
        for library in &libraries {
            match llvm::Map::of(library)? {
                Some(map) => rust.push(map),
                None => others.push(library.as_path()),
            }
        }
        let stored = products.join(STORED);
        if is_new {
            store(project, &others, &stored)?;
        }
        let note = read_note(&stored.join(NOTE)).ok_or(build::Error::NotBuilt(products))?;
        let Note { root, data_files } = note;
        if rust.is_empty() && data_files.is_empty() {
            let first = libraries.into_iter().next();
            return Err(first.map_or(Error::NoNativeCode, Error::NoCounters));
        }
        let cpp = (!data_files.is_empty())
            .then(|| gcov::Objects::open(data_files, &stored, self.folder.join("objects")));
        let counters = Counters {
            built_in: root,
            rust,
            cpp: cpp.transpose()?,
        };
        // A run builds once.
        let _ = self.counters.set(counters);
        Ok(())
    }

    /// `some_passed` says that the library must have left counts.
    pub fn read(&self, project: &Project, some_passed: bool) -> Result<Measured> {
        let (counters, folder) = (
            self.counters.get().ok_or(Error::NoLines)?,
            self.counts_dir(),
        );
        if some_passed && fs_err::read_dir(&folder)?.next().is_none() {
            return Err(Error::NoCounts(folder));
        }
        let mut counts = llvm::read(&counters.rust, &folder)?;
        if let Some(objects) = &counters.cpp {
            counts.extend(objects.read(&folder)?);
        }
        let is_cpp = counters.cpp.is_some();
        let measured = own_lines::keep(project, &counters.built_in, counts, is_cpp)?;
        if measured.coverage.files().is_empty() {
            return Err(Error::NoLines);
        }
        // With a process for each test, they can be large.
        owned::remove(&self.folder)?;
        Ok(measured)
    }
}

fn store(project: &Project, cpp_libraries: &[&Path], folder: &Path) -> Result<()> {
    owned::remove(folder)?;
    fs_err::create_dir_all(folder)?;
    let mut data_files = Vec::new();
    for library in cpp_libraries {
        data_files.extend(gcov::data_files(library)?);
    }
    data_files.sort();
    data_files.dedup();
    for (number, file) in data_files.iter().enumerate() {
        let copy = folder.join(gcov::notes_name(number));
        fs_err::copy(file.with_extension("gcno"), copy)?;
    }
    let root = project.root.clone();
    Ok(write_note(&folder.join(NOTE), &Note { root, data_files })?)
}
