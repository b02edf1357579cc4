//! The steps of a run, in order: engine, build, fixture, supervised engines, and report files.

pub mod coverage;
mod debugger;
mod error;
pub mod failed;
pub mod import;
pub mod importers;
mod launch;
mod listener;
pub mod named_files;
pub mod outputs;
pub mod prepare;
mod proof;
mod render_hints;
mod render_note;
pub mod report_files;
pub mod run;
pub mod targets;
pub mod verify;
pub mod watch;

pub use debugger::Debugger;
pub use error::{Error, Result};
