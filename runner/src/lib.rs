//! From a project's config to its results, and setting a project up.
//!
//! Imports run one way: `setup` and `pipeline` use `build` and `engine`, which use `suites`,
//! `project` and `config`. This crate reads no command line, judges no test and never links to Godot.

pub mod build;
pub mod config;
pub mod coverage;
pub mod engine;
mod explain;
pub mod files;
pub mod library;
pub mod pipeline;
pub mod project;
mod render;
mod screenshots;
pub mod setup;
mod stacks;
pub mod suites;
mod ui;

pub use explain::Explain;
pub use project::Project;
pub use ui::Ui;
