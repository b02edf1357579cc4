//! The Rust builder: what cargo says of the user's package, and the test build itself.

mod build;
mod godot_crate;
mod package;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use godot_crate::GodotCrate;
pub use package::Package;
use serde::{Deserialize, Serialize};

use crate::build::Library;
use crate::config::CargoConfig;
use crate::files::{read_note, write_note};
use crate::{Error, Project, Result};

/// The name of the SDK's package, and of the feature that compiles the tests.
pub const FEATURE: &str = "gdextest";

#[derive(Clone, Copy, Debug, Default)]
pub struct CargoFlags {
    pub locked: bool,
    pub offline: bool,
}

/// A package that is fit to be built for testing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Crate {
    pub package: Package,
    pub godot: GodotCrate,
}

impl Crate {
    /// Asks cargo only when a manifest, its lock or our config has changed.
    pub fn inspect(project: &Project, flags: CargoFlags) -> Result<Self> {
        let note = project.build_dir().join("cargo.json");
        if let Some((key, known)) = read_note::<(u64, Self)>(&note)
            && key == known.key(project)
        {
            return Ok(known);
        }
        let package = Package::find(&project.root, &project.config.cargo)?;
        if !package.has_test_feature {
            return Err(Error::NotInitialised(package.name));
        }
        let mut features = project.config.cargo.features.clone();
        features.push(FEATURE.to_owned());
        let found = Self {
            godot: GodotCrate::resolved(&package, &features, flags)?,
            package,
        };
        project.claim_build_dir()?;
        write_note(&note, &(found.key(project), &found))?;
        Ok(found)
    }

    fn key(&self, project: &Project) -> u64 {
        let mut hasher = DefaultHasher::new();
        let package = &self.package;
        let homes = package
            .manifest
            .ancestors()
            .skip(1)
            .map(|folder| folder.join(".cargo/config.toml"));
        let files = package
            .workspace_manifests
            .iter()
            .cloned()
            .chain([package.workspace_root.join("Cargo.lock")]);
        files
            .chain(homes)
            .for_each(|file| std::fs::read(file).ok().hash(&mut hasher));
        [
            "CARGO_TARGET_DIR",
            "CARGO_BUILD_TARGET_DIR",
            "CARGO_BUILD_BUILD_DIR",
        ]
        .map(std::env::var_os)
        .hash(&mut hasher);
        (
            &project.root,
            &project.config.cargo,
            gdextest_protocol::VERSION,
        )
            .hash(&mut hasher);
        hasher.finish()
    }

    pub fn library(&self, project: &Project) -> Library {
        Library::new(&self.package, &self.godot, project)
    }
}

pub fn manifest_path(root: &Path, config: &CargoConfig) -> PathBuf {
    let path = root.join(config.manifest.as_deref().unwrap_or(Path::new("")));
    crate::files::resolve(&if path.is_dir() {
        path.join("Cargo.toml")
    } else {
        path
    })
}

/// In the manifest's folder, where cargo and rustup find the project's own settings.
fn command(subcommand: &str, manifest: &Path, flags: CargoFlags) -> Command {
    let mut cargo = Command::new("cargo");
    cargo
        .arg(subcommand)
        .arg("--manifest-path")
        .arg(manifest)
        .stdin(Stdio::null());
    cargo.current_dir(manifest.parent().unwrap_or(manifest));
    cargo
        .args(flags.locked.then_some("--locked"))
        .args(flags.offline.then_some("--offline"));
    cargo
}

fn stdout_of(subcommand: &'static str, cargo: &mut Command) -> Result<String> {
    let output = cargo.output().map_err(|error| Error::CannotStart {
        program: "cargo".into(),
        reason: error.to_string(),
    })?;
    if !output.status.success() {
        return Err(Error::Cargo {
            command: subcommand,
            output: String::from_utf8_lossy(&output.stderr).into_owned(),
        });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn version(folder: &Path) -> Result<String> {
    Ok(stdout_of(
        "--version",
        Command::new("cargo").arg("--version").current_dir(folder),
    )?
    .trim()
    .to_owned())
}
