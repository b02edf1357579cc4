//! The types that gdextest's parts share: tests and their selection, settings, the messages between
//! the supervisor and the runtime, events and the result file. The SDKs' ABI is the crate in `abi/`.
//!
//! It starts no process, opens no file, judges nothing and does not link to Godot.

pub mod attachment;
pub mod dump;
pub mod engine_log;
pub mod event;
pub mod extent;
pub mod failure;
pub mod flags;
pub mod headless;
pub mod ids;
pub mod outline;
pub mod picture;
pub mod program;
pub mod results;
mod sanitizer;
pub mod select;
pub mod settings;
pub mod suites;
pub mod target;
pub mod test;
pub mod text;
pub mod trace;
pub mod wire;

/// The version of gdextest, shared by the CLI and the runtime.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
