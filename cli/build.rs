//! Puts the optimised runtime into the binary. `GDEXTEST_RUNTIME_LIBRARY` names one that is already
//! built, as the flake does; otherwise it is built here.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

use sha2::{Digest, Sha256};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=GDEXTEST_RUNTIME_LIBRARY");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let library = match env::var_os("GDEXTEST_RUNTIME_LIBRARY") {
        Some(library) => {
            println!("cargo::rerun-if-changed={}", library.display());
            library.into()
        }
        None => build_runtime(&out)?,
    };
    let bytes =
        std::fs::read(&library).map_err(|error| format!("{}: {error}", library.display()))?;
    println!(
        "cargo::rustc-env=RUNTIME_SHA256={}",
        hex::encode(Sha256::digest(&bytes))
    );
    Ok(std::fs::write(out.join("runtime"), bytes)?)
}

fn build_runtime(out: &Path) -> Result<PathBuf, Box<dyn Error>> {
    for input in [
        "runtime",
        "protocol/src",
        "protocol/abi",
        "verdict/src",
        "Cargo.toml",
        "Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed=../{input}");
    }
    // Beside the profiles' folders, so that debug, release and clippy share one build of `godot`.
    let profile = out
        .ancestors()
        .find(|folder| folder.ends_with("build"))
        .and_then(Path::parent);
    let folder = profile
        .and_then(Path::parent)
        .unwrap_or(out)
        .join("runtime-build");
    let target = env::var("TARGET")?;
    let mut cargo = Command::new(env::var_os("CARGO").ok_or("CARGO is not set")?);
    cargo
        .args([
            "build",
            "--package",
            "gdextest-runtime",
            "--profile",
            "runtime",
            "--target-dir",
        ])
        .arg(&folder)
        // The outer cargo holds the lock on its own build folder.
        .env("CARGO_BUILD_BUILD_DIR", &folder)
        .env_remove("RUSTC_WORKSPACE_WRAPPER");
    let mut built = folder;
    if target != env::var("HOST")? || env::var_os("CARGO_BUILD_TARGET").is_some() {
        cargo.args(["--target", &target]);
        built.push(&target);
    }
    if !cargo.status()?.success() {
        return Err("the runtime did not build".into());
    }
    Ok(built
        .join("runtime")
        .join(match env::var("CARGO_CFG_TARGET_OS")?.as_str() {
            "windows" => "gdextest_runtime.dll",
            "macos" => "libgdextest_runtime.dylib",
            _ => "libgdextest_runtime.so",
        }))
}
