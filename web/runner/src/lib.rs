//! Web exports: installs the addon, exports the project, serves it and runs its Playwright tests.
//!
//! It reads no command line, and knows nothing of native tests.

mod attachments;
mod error;
mod export;
mod game;
mod install;
mod playwright;
mod project_file;
mod results;
mod server;

pub use error::{Error, Result};
pub use export::{Export, ExportOptions, export};
pub use install::install;
pub use playwright::Playwright;
pub use server::Server;
