//! The pictures that the runtime hands over. It neither reads nor writes the user's files, so it
//! compares nothing itself.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::failure::Failure;

/// The folders in `user://` where the engine keeps compiled shaders.
pub const SHADER_CACHES: [&str; 2] = ["shader_cache", "vulkan"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Picture {
    Check(Box<ScreenshotCheck>),
    /// Of a test that may have failed.
    LastFrame(RawImage),
}

/// A file of rows from the top, with a byte each for red, green, blue and alpha. Its reader removes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RawImage {
    pub width: u32,
    pub height: u32,
    pub file: PathBuf,
}

/// A test expects an image to be like the stored picture of this name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScreenshotCheck {
    /// The check's line and stack, and its place in the order of the test's findings.
    pub place: Failure,
    pub serial: u64,
    pub test_id: String,
    pub test_file: String,
    pub name: String,
    pub image: RawImage,
    pub tolerance: Tolerance,
    /// `None` in a headless engine.
    pub renderer: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tolerance {
    /// Two pixels are alike if none of their channels differs by more than this, out of 255.
    pub color: i64,
    /// This many pixels may be unlike.
    pub pixels: i64,
    /// These regions are not compared.
    pub masks: Vec<Region>,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self {
            color: 4,
            pixels: 0,
            masks: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl fmt::Display for Region {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { x, y, .. } = self;
        write!(out, "{} by {} at ({x}, {y})", self.width, self.height)
    }
}
