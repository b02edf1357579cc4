//! The test build, and the note of it that lets a later run do without cargo.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use cargo_metadata::Message;
use gdextest_fixture::{Stamp, TestLibrary};
use object::{Object, ReadCache};
use serde::{Deserialize, Serialize};

use super::{CargoFlags, Crate, FEATURE, Library};
use crate::files::{read_note, relative, write_note};
use crate::{Error, Project, Result};

/// Holds no absolute path, so the build folder works wherever it is copied to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Built {
    pub library: Library,
    /// Relative to the build folder.
    file: PathBuf,
    stamp: Stamp,
    exports: Vec<String>,
}

const NOTE: &str = "build.json";

impl Built {
    pub fn read(build_dir: &Path) -> Result<Self> {
        let built = read_note(&build_dir.join(NOTE))
            .filter(|built: &Self| build_dir.join(&built.file).is_file());
        built.ok_or_else(|| Error::NotBuilt(build_dir.to_owned()))
    }

    pub fn test_library(&self, build_dir: &Path) -> TestLibrary {
        TestLibrary {
            file: build_dir.join(&self.file),
            name: self.library.name.clone(),
            exports: self.exports.clone(),
        }
    }

    /// A guess from the list of sources that cargo left. Only cargo's own answer is ever trusted.
    pub fn looks_fresh(&self, build_dir: &Path, package: &Crate) -> bool {
        let file = build_dir.join(&self.file);
        let modified = |path: &Path| {
            path.metadata()
                .and_then(|metadata| metadata.modified())
                .ok()
        };
        let (Some(built), Ok(list)) = (
            modified(&file),
            std::fs::read_to_string(file.with_extension("d")),
        ) else {
            return false;
        };
        let sources = list.replace("\\ ", "\0");
        let sources = sources
            .split_whitespace()
            .skip(1)
            .map(|path| PathBuf::from(path.replace('\0', " ")));
        // The user's own build of the package shares this file, and makes cargo build ours again.
        let shared = file
            .strip_prefix(build_dir.join("cargo"))
            .ok()
            .and_then(|inner| {
                Some(
                    package
                        .package
                        .build_dir
                        .join(inner.parent()?)
                        .join("deps")
                        .join(inner.file_name()?),
                )
            });
        sources
            .chain(shared)
            .all(|source| modified(&source).is_some_and(|time| time <= built))
    }
}

impl Crate {
    /// Cargo's messages go straight to stderr. The library lands in our build folder, while the
    /// compiled dependencies are those of the user's own builds.
    pub fn build(
        &self,
        project: &Project,
        engine: &Path,
        flags: CargoFlags,
        quiet: bool,
    ) -> Result<Built> {
        let (package, config) = (&self.package, &project.config.cargo);
        let build_dir = project.claim_build_dir()?;
        let profile = config.profile.as_deref().unwrap_or("dev");
        let mut cargo = super::command("build", &package.manifest, flags);
        cargo
            .args(["--lib", "--package", &package.name, "--profile", profile])
            .args(
                config
                    .features
                    .iter()
                    .map(String::as_str)
                    .chain([FEATURE])
                    .flat_map(|feature| ["--features", feature]),
            )
            // A failed assertion must end one test, not the engine.
            .args(["--config", &format!("profile.{profile}.panic=\"unwind\"")])
            .args(["--message-format=json-render-diagnostics", "--target-dir"])
            .arg(build_dir.join("cargo"))
            .args(quiet.then_some("--quiet"))
            .env("CARGO_BUILD_BUILD_DIR", &package.build_dir)
            .stderr(Stdio::inherit());
        if self.godot.needs_engine() {
            cargo.env("GDRUST_GODOT_BIN", engine);
        }
        let messages = super::stdout_of("build", &mut cargo)?;
        let file = Message::parse_stream(messages.as_bytes())
            .flatten()
            .filter_map(|message| match message {
                Message::CompilerArtifact(artifact)
                    if artifact.manifest_path == package.manifest
                        && artifact.target.is_cdylib() =>
                {
                    Some(artifact.filenames)
                }
                _ => None,
            })
            .flatten()
            .find(|file| file.extension() == Some(std::env::consts::DLL_EXTENSION))
            .ok_or_else(|| Error::Cargo {
                command: "build",
                output: "it made no library for this platform".to_owned(),
            })?
            .into_std_path_buf();

        let mut built = Built {
            library: self.library(project),
            file: relative(&file, &build_dir),
            stamp: Stamp::of(&file)?,
            exports: Vec::new(),
        };
        let before = Built::read(&build_dir).ok();
        built.exports = match &before {
            Some(before) if before.stamp == built.stamp => before.exports.clone(),
            _ => exported_functions(&file)?,
        };
        if before.as_ref() != Some(&built) {
            write_note(&build_dir.join(NOTE), &built)?;
        }
        Ok(built)
    }
}

/// Without those that the linker and gdext add, whose names start with an underscore.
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
