//! What an engine needs in order to draw: a display, drivers and the shaders that it compiled before.
//!
//! On Linux each process gets a private X server and Mesa's software drivers. Elsewhere it gets the system's.

#[cfg_attr(target_os = "linux", path = "xvfb.rs")]
#[cfg_attr(not(target_os = "linux"), path = "desktop.rs")]
mod displays;
mod error;
mod shader_cache;
#[cfg(target_os = "linux")]
mod tools;

pub use displays::{Displays, Screen, describe};
pub use error::Error;
pub use shader_cache::ShaderCache;
