//! Everything that touches raw pointers: the engine's C interface and the SDKs' ABI.
#![allow(unsafe_code)]

mod entry;
mod exit;
mod host;
pub mod logger;
pub mod object_db;
pub mod output;
pub mod suite;
pub mod variants;
