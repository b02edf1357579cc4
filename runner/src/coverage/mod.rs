//! Gathers the counts of a run under `--coverage`. Rust has LLVM's counters, and C++ has gcov's.

mod cpp_text;
mod error;
mod gcov;
mod gcov_tool;
mod llvm;
mod measurement;
mod own_lines;
mod support;

pub use error::{Error, Result};
pub use gcov_tool::GcovTool;
pub use measurement::Measurement;
pub use own_lines::Measured;
