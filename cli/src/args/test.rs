//! The arguments of the commands that build, select and run tests.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gdextest_protocol::select::{Shard, parse_shuffle_seed};
use gdextest_runner::config::Jobs;

use super::coverage::CoverageArgs;
use super::shared::{Color, EngineArgs};

#[derive(Args)]
pub struct PrepareArgs {
    /// Use the last build, with no compiler
    #[arg(long)]
    pub no_build: bool,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionArgs {
    /// Select tests by text in their id, by FILE or FILE:LINE, or by a Rust path such as a::b::c
    #[arg(value_name = "TEXT")]
    pub fragments: Vec<String>,
    /// Patterns for the id, suite or name, with * and ?, split by commas; a leading - excludes
    #[arg(long, value_name = "PATTERNS", allow_hyphen_values = true)]
    pub filter: Vec<String>,
    /// Select the tests that have one of these tags
    #[arg(long, value_delimiter = ',')]
    pub tag: Vec<String>,
    /// Leave out the tests that have one of these tags
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    pub skip_tag: Vec<String>,
    /// Select the tests that failed in the last run
    #[arg(long)]
    pub failed: bool,
    /// Select only the tests marked `ignore`, and run them
    #[arg(long)]
    pub ignored: bool,
    /// Run the tests marked `ignore` as well
    #[arg(long)]
    pub include_ignored: bool,
    /// Run part K of N, counted from 0
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Shuffle the order, by a number or by `random`; 1 when no seed is given
    #[arg(long, value_name = "SEED", num_args = 0..=1, default_missing_value = "1", allow_negative_numbers = true, value_parser = shuffle_seed)]
    pub shuffle: Option<u32>,
}

fn shuffle_seed(text: &str) -> Result<u32, String> {
    use std::hash::{BuildHasher, RandomState};
    if text == "random" {
        return Ok((RandomState::new().hash_one(()) as u32).max(1));
    }
    parse_shuffle_seed(text)
        .map_err(|reason| format!("{reason}. To select tests by it, put it before --shuffle"))
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DebuggerName {
    Gdb,
    Lldb,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SanitizerName {
    Address,
    Undefined,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    Human,
    Json,
}

#[derive(Args)]
pub struct TestArgs {
    /// Run suites in this many engine processes, or `auto` for one a core
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<Jobs>,
    /// Give each test a new engine process
    #[arg(long)]
    pub isolate: bool,
    /// Stop at the first failure
    #[arg(long)]
    pub fail_fast: bool,
    /// Do not run a failed test again to look for an earlier test as its cause
    #[arg(long)]
    pub no_diagnose: bool,
    /// Give every failing test this many more attempts
    #[arg(long, value_name = "N")]
    pub retries: Option<u32>,
    /// Run each test this many times, or until it fails
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub repeat: u32,
    /// The run's seed, from which each test's Godot random seed is made
    #[arg(long, value_name = "N")]
    pub seed: Option<u32>,
    /// Let frames pass no faster than the wall clock
    #[arg(long)]
    pub real_time: bool,
    /// Store the screenshots that are new or have changed, and list the pictures that no test uses
    #[arg(long, conflicts_with_all = ["watch", "no_run"])]
    pub update_snapshots: bool,
    /// Run again on every save, failures first
    #[arg(long, conflicts_with_all = ["debugger", "no_run"])]
    pub watch: bool,
    /// Run the tests under a debugger, with no deadlines
    #[arg(long, value_name = "NAME")]
    pub debugger: Option<DebuggerName>,
    /// Build C++ tests with these sanitizers, whose reports fail their test
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub sanitize: Vec<SanitizerName>,
    /// Measure which lines of your code the tests run
    #[arg(long)]
    pub coverage: bool,
    /// Only build, for later runs with --no-build
    #[arg(long, conflicts_with = "no_build")]
    pub no_run: bool,
    /// Print the fixture's folder, which is always kept, to start Godot there by hand
    #[arg(long)]
    pub keep_fixture: bool,
    #[command(flatten)]
    pub prepare: PrepareArgs,
    #[command(flatten)]
    pub selection: SelectionArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub coverage_report: CoverageArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write the results as JSON
    #[arg(long, value_name = "PATH")]
    pub json: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "PATH", alias = "gdextest-junit")]
    pub junit: Option<PathBuf>,
    /// Write the results as one HTML page, with source lines and pictures
    #[arg(long, value_name = "PATH")]
    pub html: Option<PathBuf>,
    /// Leave durations, instance ids, hashes of libraries, output and absolute paths out of those files
    #[arg(long)]
    pub reproducible: bool,
    /// Write all that the engine prints to a file
    #[arg(long, value_name = "PATH", alias = "gdextest-raw-log")]
    pub raw_log: Option<PathBuf>,
    /// With `json`, stream events on stdout, one a line, and move the report to stderr
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
    /// Show only failures and the summary
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Copy all that the engine prints to stderr, with a backtrace if it crashes
    #[arg(short, long)]
    pub verbose: bool,
    /// When to colour the report
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: Color,
}

#[derive(Args)]
pub struct ListArgs {
    /// Give the list as JSON, on stdout or in a file; write --json=PATH unless it ends in .json
    #[arg(long, value_name = "PATH", num_args = 0..=1)]
    pub json: Option<Option<PathBuf>>,
    /// Scripts for the C++ gdextest pass this; the fixture is always kept.
    #[arg(long, hide = true)]
    keep_fixture: bool,
    #[command(flatten)]
    pub prepare: PrepareArgs,
    #[command(flatten)]
    pub selection: SelectionArgs,
}
