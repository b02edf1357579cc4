//! The commands that set a project up, check it and clean it. Nothing else in this crate uses them.

pub mod clean;
pub mod doctor;
mod error;
pub mod init;

pub use error::{Error, Result};
