//! The note of a finished build, which lets a later run do without a compiler.

use std::path::{Path, PathBuf};

use gdextest_fixture::{OwnLibrary, Stamp, TestLibrary};
use object::{Object, ReadCache};
use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use super::exports::Exports;
use super::inputs::Inputs;
use crate::Project;
use crate::files::{read_note, relative, write_atomically, write_note};
use crate::library::Library;
use crate::project::BUILD_NOTE;

/// Names its files by relative paths, so the build folder works wherever it is copied to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Built {
    pub library: Library,
    /// Settings that the SConstruct gave, which win over the config.
    pub settings: Exports,
    /// Missing in the note of an older release.
    #[serde(default)]
    pub source_digest: Option<String>,
    /// The project's root during the build, from which the paths in debug information count.
    #[serde(default)]
    pub root: Option<PathBuf>,
    /// The test library, if there is one.
    #[serde(flatten)]
    tests: Option<Binary>,
    /// Otherwise the project's ordinary libraries, each with where it was built, from the project's root.
    #[serde(default)]
    own: Vec<(PathBuf, Binary)>,
    /// The consumer extension's library, where it was built into the build folder.
    #[serde(default)]
    consumer: Option<(PathBuf, Stamp)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Binary {
    /// Relative to the build folder.
    file: PathBuf,
    /// Of the file that the build tool wrote.
    stamp: Stamp,
    exports: Vec<String>,
}

impl Binary {
    /// One that was made outside the build folder is copied to `copy` in it. `check` sees only a new file.
    fn of(
        made: &Path,
        build_dir: &Path,
        copy: PathBuf,
        before: Option<&Built>,
        check: fn(&Path) -> Result<()>,
    ) -> Result<Self> {
        let inside = made.strip_prefix(build_dir).ok();
        let (file, stamp) = (inside.map_or(copy, Path::to_owned), Stamp::of(made)?);
        let mut known = before.into_iter().flat_map(Built::binaries);
        if let Some(same) = known.find(|known| known.file == file && known.stamp == stamp) {
            return Ok(same.clone());
        }
        check(made)?;
        if inside.is_none() {
            write_atomically(&build_dir.join(&file), &fs_err::read(made)?)?;
        }
        let exports = exported_functions(made)?;
        Ok(Self {
            file,
            stamp,
            exports,
        })
    }
}

/// What a build tool has just made.
pub struct Made<'a> {
    pub file: &'a Path,
    pub consumer: Option<&'a Path>,
    pub inputs: Inputs,
}

impl Built {
    pub fn read(build_dir: &Path) -> Result<Self> {
        let is_there = |binary: &Binary| build_dir.join(&binary.file).is_file();
        let built = read_note(&build_dir.join(BUILD_NOTE))
            .filter(|built: &Self| built.binaries().all(is_there));
        built.ok_or_else(|| Error::NotBuilt(build_dir.to_owned()))
    }

    /// Notes a build's result. `check` sees the file only when it is new.
    pub fn record(
        project: &Project,
        library: Library,
        settings: Exports,
        made: Made,
        check: fn(&Path) -> Result<()>,
    ) -> Result<Self> {
        let build_dir = project.claim_products_dir()?;
        let consumer = match made.consumer {
            Some(file) => Some((relative(file, &build_dir), Stamp::of(file)?)),
            None => None,
        };
        let before = Self::read(&build_dir).ok();
        let copy = Path::new("bin").join(format!("copy{}", std::env::consts::DLL_SUFFIX));
        let built = Self {
            library,
            settings,
            root: Some(project.root.clone()),
            source_digest: Some(made.inputs.digest(project)?),
            tests: Some(Binary::of(
                made.file,
                &build_dir,
                copy,
                before.as_ref(),
                check,
            )?),
            own: Vec::new(),
            consumer,
        };
        built.write(&build_dir, before.as_ref())
    }

    /// The same for a build that has no tests in it.
    pub fn record_own(
        project: &Project,
        api_level: Option<String>,
        libraries: &[PathBuf],
        inputs: &Inputs,
    ) -> Result<Self> {
        let build_dir = project.claim_products_dir()?;
        let before = Self::read(&build_dir).ok();
        let note = |(number, made): (usize, &PathBuf)| {
            let copy = Path::new("bin")
                .join(format!("own-{number}"))
                .join(made.file_name().unwrap_or_default());
            let binary = Binary::of(made, &build_dir, copy, before.as_ref(), |_| Ok(()))?;
            Ok((relative(made, &project.root), binary))
        };
        let built = Self {
            library: Library::none(api_level),
            settings: Exports::default(),
            root: Some(project.root.clone()),
            source_digest: Some(inputs.digest(project)?),
            tests: None,
            own: libraries
                .iter()
                .enumerate()
                .map(note)
                .collect::<Result<_>>()?,
            consumer: None,
        };
        built.write(&build_dir, before.as_ref())
    }

    /// For a library that has turned out to hold no tests.
    pub fn into_own(mut self, project: &Project, built_at: &Path) -> Result<Self> {
        let built_at = relative(built_at, &project.root);
        self.own
            .extend(self.tests.take().map(|binary| (built_at, binary)));
        self.write(&project.products_dir(), None)
    }

    fn write(self, build_dir: &Path, before: Option<&Self>) -> Result<Self> {
        if before != Some(&self) {
            write_note(&build_dir.join(BUILD_NOTE), &self)?;
        }
        Ok(self)
    }

    fn binaries(&self) -> impl Iterator<Item = &Binary> {
        self.tests
            .iter()
            .chain(self.own.iter().map(|(_, binary)| binary))
    }

    pub fn consumer(&self, build_dir: &Path) -> Option<PathBuf> {
        self.consumer.as_ref().map(|(file, _)| build_dir.join(file))
    }

    pub fn test_library(&self, build_dir: &Path) -> Option<TestLibrary> {
        self.tests.as_ref().map(|tests| TestLibrary {
            file: build_dir.join(&tests.file),
            name: self.library.name.clone(),
            exports: tests.exports.clone(),
        })
    }

    pub fn own_libraries(&self, project: &Project) -> Vec<OwnLibrary> {
        let describe = |(built_at, binary): &(PathBuf, Binary)| OwnLibrary {
            built_at: project.path(built_at),
            copy: project.products_dir().join(&binary.file),
            exports: binary.exports.clone(),
        };
        self.own.iter().map(describe).collect()
    }
}

/// Without those that the linker, gdext and C++ add, whose names start with an underscore.
fn exported_functions(library: &Path) -> Result<Vec<String>> {
    let unreadable = |error| std::io::Error::other(format!("{}: {error}", library.display()));
    let cache = ReadCache::new(fs_err::File::open(library)?);
    let file = object::File::parse(&cache).map_err(unreadable)?;
    let prefix: &[u8] = if cfg!(target_os = "macos") { b"_" } else { b"" };
    let exports = file.exports().map_err(unreadable)?;
    let names = exports
        .iter()
        .filter_map(|export| export.name().strip_prefix(prefix));
    Ok(names
        .filter(|name| !name.starts_with(b"_"))
        .map(|name| String::from_utf8_lossy(name).into_owned())
        .collect())
}
