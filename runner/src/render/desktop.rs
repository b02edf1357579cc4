//! On Windows and macOS an engine opens its window on the system's display, with the system's drivers.

use std::path::{Path, PathBuf};
use std::process::Command;

use gdextest_fixture::Window;
use gdextest_protocol::picture::RawImage;

use super::error::Result;

pub struct Displays;

pub struct Screen;

impl Displays {
    pub fn new(_: Window, _: &Path) -> Self {
        Self
    }

    pub fn lend(&self, engine: &mut Command) -> Result<Screen> {
        // Simulated input and screenshots reach a popup only inside the game's window.
        engine.arg("--single-window");
        Ok(Screen)
    }
}

impl Screen {
    /// The window goes with its process.
    pub fn last_frame(&self, _: PathBuf) -> Option<RawImage> {
        None
    }
}

/// For `doctor`: what tests would draw with.
pub fn describe(method: &str) -> Result<String> {
    Ok(format!("{method}, on the system's display"))
}
