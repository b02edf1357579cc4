//! The calling thread's stack, as addresses in libraries with the frames of scripts among them.
//! The supervisor's side turns the addresses into lines, and only for failures.

pub mod dump;
mod native;
pub mod scripts;
pub mod throws;

pub use self::native::{begin, capture, find_engine};
