//! Which engine a run uses, and the environment that it runs in.

pub mod blender;
mod choice;
mod discover;
mod environment;
mod error;
mod patch;
mod proofs;
pub mod requirement;

pub use choice::*;
pub(crate) use discover::version as probe_version;
pub use environment::Environment;
pub use error::{Error, Result};
pub(crate) use proofs::ProofNote;
