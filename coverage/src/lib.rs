//! How often each line ran, and the forms in which that is stored and shown.
//!
//! This crate knows no compiler and opens no file.

mod counts;
pub mod html;
pub mod lcov;
mod table;
mod threshold;

pub use counts::{Coverage, DifferentBuilds, Lines, Tally};
pub use table::table;
pub use threshold::Threshold;
