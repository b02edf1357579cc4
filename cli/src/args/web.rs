//! The command line of `gdextest web`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::shared::{Color, EngineArgs};

#[derive(Args)]
#[command( arg_required_else_help = true, after_help = gdextest_web::HELP)]
pub struct WebArgs {
    #[command(subcommand)]
    pub command: Option<WebCommand>,
    /// One of the queries below, with its flags
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub query: Vec<String>,
}

#[derive(Subcommand)]
pub enum WebCommand {
    /// Add the addon to the Godot project, or upgrade it, also from gd-playwright's
    Install,
    /// Export the project for the web, unless nothing changed, and print the folder
    Export {
        /// Copy the export to a new or empty folder, or one that this command wrote before
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        #[command(flatten)]
        export: ExportArgs,
    },
    /// Export the project, serve it on loopback and print the address
    Serve {
        /// Serve this export, and make none
        #[arg(long, value_name = "DIR")]
        dir: Option<PathBuf>,
        /// 0 takes any free one
        #[arg(long, value_name = "N", default_value_t = 8060)]
        port: u16,
        #[command(flatten)]
        export: ExportArgs,
    },
    /// Export the project, serve it and run its Playwright tests
    Test(Box<WebTestArgs>),
}

#[derive(Args)]
pub struct ExportArgs {
    /// The preset in export_presets.cfg, where there are several for the web
    #[arg(long, value_name = "NAME")]
    pub preset: Option<String>,
    /// Use this export template, and not the pinned engine's
    #[arg(long, value_name = "ZIP")]
    pub template: Option<PathBuf>,
    /// Make a release export, which publishes only with the diagnostics feature
    #[arg(long, conflicts_with = "debug")]
    pub release: bool,
    /// Make a debug export, whatever the config says
    #[arg(long)]
    pub debug: bool,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Args)]
pub struct WebTestArgs {
    /// Write the results as JSON
    #[arg(long, value_name = "PATH")]
    pub json: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "PATH")]
    pub junit: Option<PathBuf>,
    /// Write the results as one HTML page, with source lines and pictures
    #[arg(long, value_name = "PATH")]
    pub html: Option<PathBuf>,
    /// Show only failures and the summary
    #[arg(short, long)]
    pub quiet: bool,
    /// When to colour the report
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: Color,
    /// For `playwright test`, after `--`
    #[arg(last = true)]
    pub arguments: Vec<OsString>,
    #[command(flatten)]
    pub export: ExportArgs,
}
