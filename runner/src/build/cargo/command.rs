//! Starts cargo.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use gdextest_supervisor::CannotStart;

use crate::build::error::{Error, Result};
use crate::config::CargoConfig;

/// The name of the SDK's package, and of the feature that compiles the tests.
pub const FEATURE: &str = "gdextest";

#[derive(Clone, Copy, Debug, Default)]
pub struct CargoFlags {
    pub locked: bool,
    pub offline: bool,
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
pub fn command(subcommand: &str, manifest: &Path, flags: CargoFlags) -> Command {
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

pub fn stdout_of(subcommand: &'static str, cargo: &mut Command) -> Result<String> {
    let output = cargo
        .output()
        .map_err(|error| CannotStart::new(cargo, &error))?;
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
