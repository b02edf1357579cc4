//! The steps of a run, in order: engine, build, fixture, supervised engines, and report files.

mod error;
pub mod failed;
pub mod import;
mod launch;
pub mod prepare;
pub mod report_files;
pub mod run;
pub mod verify;
pub mod watch;

pub use error::{Error, Result};
pub use launch::Debugger;
