//! The flags that native and web commands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use godot_fetch::Version;

#[derive(Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// Use this engine, unpinned; `auto` searches for one
    #[arg(long, value_name = "PATH")]
    pub godot: Option<PathBuf>,
    /// Use another official release for this run, verified as the pinned one is
    #[arg(long, value_name = "VERSION", conflicts_with = "godot")]
    pub godot_version: Option<Version>,
    /// Refuse a missing or stale lock, and any unpinned engine
    #[arg(long)]
    pub locked: bool,
    /// Make no request
    #[arg(long)]
    pub offline: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Color {
    #[default]
    Auto,
    Always,
    Never,
}
