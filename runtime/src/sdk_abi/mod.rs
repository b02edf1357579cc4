//! The runtime's side of the SDKs' C ABI.
#![allow(unsafe_code)]

mod answer;
mod host;
mod input;
pub mod planted;
mod screenshots;
pub mod suite;
