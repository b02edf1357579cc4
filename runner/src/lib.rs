//! From a project's config to its verdict: chooses the engine, builds the tests, syncs the fixture,
//! supervises engine processes and feeds their events to the reporters.
//!
//! It reads no command line and decides no exit code. It never links to Godot.

pub mod build;
pub mod cargo;
pub mod clean;
pub mod config;
pub mod cpp;
pub mod doctor;
pub mod engine;
mod error;
pub mod files;
mod import;
pub mod init;
pub mod interrupt;
mod process;
mod project;
pub mod report;
pub mod run;
pub mod stage;
pub mod verify;
pub mod watch;
pub mod web;

pub use error::{Error, Result};
pub use project::Project;

/// Where the runner says what it is doing, apart from the report.
pub trait Ui: godot_fetch::Progress {
    fn note(&mut self, text: &str);
}
