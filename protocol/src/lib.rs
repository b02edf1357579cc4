//! What the runner and the runtime agree on: test ids, selection rules, retry rules, the messages
//! between them and the result file. The suite ABI is the crate in `abi/`.
//!
//! It starts no process, opens no file and does not link to Godot.

pub mod engine_log;
pub mod event;
pub mod flags;
pub mod results;
pub mod select;
pub mod settings;
pub mod tally;
pub mod test;
pub mod wire;

/// The version of gdextest, shared by the CLI and the runtime.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
