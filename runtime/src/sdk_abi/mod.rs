//! The runtime's side of the SDKs' C ABI.
#![allow(unsafe_code)]

mod host;
pub mod planted;
pub mod suite;
