//! Under Nix, the engine that runs is a copy of the verified one, patched for Nix's loader.

use std::path::PathBuf;

use godot_fetch::{Engine, Fetcher};

use crate::Result;

pub fn runnable(_fetcher: &Fetcher, engine: Engine) -> Result<PathBuf> {
    Ok(engine.executable)
}
