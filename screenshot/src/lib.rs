//! Pictures as PNG, how two of them differ, and the names that stored ones may have.
//!
//! It opens no file, and knows nothing of projects or engines.

mod compare;
mod image;
mod name;

pub use compare::{Comparison, Mismatch};
pub use image::Image;
pub use name::file_name;
