//! The note of a finished build, which lets a later run do without a compiler.

use std::path::{Path, PathBuf};

use gdextest_fixture::{Stamp, TestLibrary};
use object::{Object, ReadCache};
use serde::{Deserialize, Serialize};

use crate::cargo::{GodotCrate, Package};
use crate::cpp::Exports;
use crate::files::{read_note, relative, slashes, write_note};
use crate::{Error, Project, Result};

/// No crate can have this name. A C++ project's own manifest is known by its entry symbol.
const CPP_NAME: &str = "C++";
const NOTE: &str = "build.json";

/// Holds no absolute path, so the build folder works wherever it is copied to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Built {
    pub library: Library,
    /// Settings that the SConstruct gave, which win over the config.
    pub settings: Exports,
    /// Relative to the build folder.
    file: PathBuf,
    /// Of the file that the build tool wrote.
    stamp: Stamp,
    exports: Vec<String>,
}

impl Built {
    pub fn read(build_dir: &Path) -> Result<Self> {
        let built =
            read_note(&build_dir.join(NOTE)).filter(|built: &Self| built.file(build_dir).is_file());
        built.ok_or_else(|| Error::NotBuilt(build_dir.to_owned()))
    }

    /// Notes a build's result. `check` sees the file only when it is new.
    pub fn record(
        project: &Project,
        library: Library,
        settings: Exports,
        made: &Path,
        check: fn(&Path) -> Result<()>,
    ) -> Result<Self> {
        let build_dir = project.claim_build_dir()?;
        let inside = made.strip_prefix(&build_dir).ok();
        let file = inside.map_or_else(
            || Path::new("bin").join(format!("copy{}", std::env::consts::DLL_SUFFIX)),
            Path::to_owned,
        );
        let mut built = Self {
            library,
            settings,
            file,
            stamp: Stamp::of(made)?,
            exports: Vec::new(),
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
            write_note(&build_dir.join(NOTE), &built)?;
        }
        Ok(built)
    }

    pub fn file(&self, build_dir: &Path) -> PathBuf {
        build_dir.join(&self.file)
    }

    pub fn test_library(&self, build_dir: &Path) -> TestLibrary {
        TestLibrary {
            file: self.file(build_dir),
            name: self.library.name.clone(),
            exports: self.exports.clone(),
        }
    }
}

/// What a run needs to know of the test library, with or without a compiler at hand.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Library {
    pub name: String,
    /// Of the `godot` crate or godot-cpp, where that is known.
    pub api_level: Option<String>,
    /// From the project's root to the workspace's, which `file!()` counts from, and back.
    to_workspace: String,
    to_root: String,
}

impl Library {
    pub fn cpp(project: &Project) -> Self {
        Self {
            name: CPP_NAME.to_owned(),
            api_level: crate::cpp::api_level(project),
            to_workspace: ".".to_owned(),
            to_root: ".".to_owned(),
        }
    }

    pub fn new(package: &Package, godot: &GodotCrate, project: &Project) -> Self {
        Self {
            name: package.library.clone(),
            api_level: godot.api_level(),
            to_workspace: slashes(&relative(&package.workspace_root, &project.root)),
            to_root: slashes(&relative(&project.root, &package.workspace_root)),
        }
    }

    pub fn is_cpp(&self) -> bool {
        self.name == CPP_NAME
    }

    /// Names one of the library's source files from the project's root, as reports do.
    pub fn rebase(&self, file: &mut String) {
        if self.to_workspace != "." && file.ends_with(".rs") && Path::new(file).is_relative() {
            *file = match Path::new(file).strip_prefix(&self.to_root) {
                Ok(inside) => slashes(inside),
                Err(_) => format!("{}/{file}", self.to_workspace),
            };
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
