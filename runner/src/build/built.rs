//! The note of a finished build, which lets a later run do without a compiler.

use std::path::{Path, PathBuf};

use gdextest_fixture::{Stamp, TestLibrary};
use object::{Object, ReadCache};
use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use super::exports::Exports;
use super::inputs::Inputs;
use crate::Project;
use crate::files::{read_note, relative, write_note};
use crate::library::Library;
use crate::project::BUILD_NOTE;

/// Holds no absolute path, so the build folder works wherever it is copied to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Built {
    pub library: Library,
    /// Settings that the SConstruct gave, which win over the config.
    pub settings: Exports,
    /// Missing in the note of an older release.
    #[serde(default)]
    pub source_digest: Option<String>,
    /// Relative to the build folder.
    file: PathBuf,
    /// Of the file that the build tool wrote.
    stamp: Stamp,
    exports: Vec<String>,
    /// The consumer extension's library, where it was built into the build folder.
    #[serde(default)]
    consumer: Option<(PathBuf, Stamp)>,
}

/// What a build tool has just made.
pub struct Made<'a> {
    pub file: &'a Path,
    pub consumer: Option<&'a Path>,
    pub inputs: Inputs,
}

impl Built {
    pub fn read(build_dir: &Path) -> Result<Self> {
        let built = read_note(&build_dir.join(BUILD_NOTE))
            .filter(|built: &Self| built.file(build_dir).is_file());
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
        let build_dir = project.claim_build_dir()?;
        let consumer = match made.consumer {
            Some(file) => Some((relative(file, &build_dir), Stamp::of(file)?)),
            None => None,
        };
        let source_digest = Some(made.inputs.digest(project)?);
        let made = made.file;
        let inside = made.strip_prefix(&build_dir).ok();
        let file = inside.map_or_else(
            || Path::new("bin").join(format!("copy{}", std::env::consts::DLL_SUFFIX)),
            Path::to_owned,
        );
        let mut built = Self {
            library,
            settings,
            source_digest,
            file,
            stamp: Stamp::of(made)?,
            exports: Vec::new(),
            consumer,
        };
        let before = Self::read(&build_dir).ok();
        match &before {
            Some(before) if before.stamp == built.stamp => {
                built.exports.clone_from(&before.exports)
            }
            _ => {
                check(made)?;
                built.exports = exported_functions(made)?;
                if inside.is_none() {
                    crate::files::write_atomically(&built.file(&build_dir), &fs_err::read(made)?)?;
                }
            }
        }
        if before.as_ref() != Some(&built) {
            write_note(&build_dir.join(BUILD_NOTE), &built)?;
        }
        Ok(built)
    }

    pub fn file(&self, build_dir: &Path) -> PathBuf {
        build_dir.join(&self.file)
    }

    pub fn consumer(&self, build_dir: &Path) -> Option<PathBuf> {
        self.consumer.as_ref().map(|(file, _)| build_dir.join(file))
    }

    pub fn test_library(&self, build_dir: &Path) -> TestLibrary {
        TestLibrary {
            file: self.file(build_dir),
            name: self.library.name.clone(),
            exports: self.exports.clone(),
        }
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
