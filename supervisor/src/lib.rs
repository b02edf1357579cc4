//! Runs engine processes for a verdict: starts them, reads their messages and output, keeps their
//! deadlines, and sees to it that none outlives us.
//!
//! It is given command lines, and never sees a project. It judges nothing.

mod batched;
mod connection;
mod crash;
#[cfg(target_os = "linux")]
mod display;
mod engine;
pub mod interrupt;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
mod output;
mod process;
mod supervisor;
mod token;

#[cfg(target_os = "linux")]
pub use display::Display;
pub use engine::{EngineCommand, EngineSetup};
pub use output::Tee;
pub use process::{CannotStart, run_to_end};
pub use supervisor::{Listener, Supervisor};
