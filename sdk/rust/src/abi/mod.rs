//! This library's side of the C ABI.
#![allow(unsafe_code)]

pub mod host;
mod suite;
pub mod tasks;
