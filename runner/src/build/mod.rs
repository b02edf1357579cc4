//! The test build, whatever the language, and the SDK that it compiles.

mod builder;
mod built;
pub mod cargo;
pub mod cpp;
mod error;
mod exports;
mod inputs;
pub(crate) mod native_tests;
pub mod own;
pub(crate) mod sdk;

pub use builder::Builder;
pub use built::Built;
pub use error::{Error, Result};
pub use exports::FixtureSettings;
