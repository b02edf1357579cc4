//! Pins, downloads, verifies and caches Godot engines.
//!
//! A [`Pin`] says what a project wants, a [`Lock`] names the exact archives, and a [`Fetcher`] turns
//! a lock into an [`Engine`] on disk. An install takes the entry's file lock, downloads and checks
//! the archive, unpacks it beside the entry, and renames it into place.
//!
//! This crate reads no config, prints nothing and never starts the engine.

mod address;
mod cache;
mod checksum;
mod download;
mod error;
mod fetcher;
mod limits;
mod lock;
mod member_path;
#[cfg_attr(unix, path = "os/unix.rs")]
#[cfg_attr(windows, path = "os/windows.rs")]
mod os;
mod pin;
mod platform;
mod program;
mod progress;
mod receipt;
pub mod releases;
mod transport;
mod tree;
mod unpack;
mod version;

pub use cache::{CacheEntry, Pruned};
pub use checksum::{BadChecksum, Checksum};
pub use error::{Error, Result};
pub use fetcher::{Engine, Fetcher};
pub use limits::Limits;
pub use lock::Lock;
pub use pin::Pin;
pub use platform::Platform;
pub use progress::Progress;
pub use version::{BadVersion, Version};
