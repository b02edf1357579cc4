//! The Rust builder: what cargo says of the user's package, and the test build itself.

mod build;
mod cfg;
pub mod cfg_tests;
mod command;
mod config_files;
pub mod coverage;
mod debug_info;
mod godot_crate;
mod inputs;
mod inspect;
mod package;
pub(crate) mod test_code;

pub use command::{CargoFlags, FEATURE, version};
pub(crate) use command::{command, manifest_path, stdout_of};
pub use godot_crate::GodotCrate;
pub use inspect::Crate;
pub(crate) use package::build_dir;
pub use package::{Cdylib, Package};
