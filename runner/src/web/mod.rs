//! Web exports: installs the addon, exports the project, serves it and runs its Playwright tests.

mod config;
mod error;
mod export;
mod install;
mod playwright;
mod project_file;
mod results;
mod server;

pub use config::WebConfig;
pub use error::WebError;
pub use export::{Export, ExportOptions, export};
pub use install::install;
pub use playwright::Playwright;
pub use server::Server;
