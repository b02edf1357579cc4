//! `.gdextest.toml`. Users store it: a key may be added, never removed or given a new meaning.

pub mod edit;
mod error;
mod keys;
pub mod lax;
mod suites;
mod table;
mod types;

pub use error::{Error, Result};
pub(crate) use keys::{is_manifest_name, parse_minimum};
pub(crate) use suites::inside_game;
pub use types::*;
