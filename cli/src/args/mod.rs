//! The command line. Its help is also the manual's CLI reference.

mod coverage;
mod shared;
mod test;
pub mod web;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
pub use coverage::CoverageArgs;
use gdextest_protocol::flags::{PREFIX, RunnerFlags};
use gdextest_runner::build::cargo;
use godot_fetch::Version;
pub use shared::{Color, EngineArgs};
pub use test::*;

use crate::error::{Error, Result};

/// Tests Godot 4 extensions in the real, pinned engine.
///
/// Exit codes: 0, all passed; 1, a test failed, crashed, hung or leaked; 2, an error of usage, config, build or environment; 130, interrupted.
#[derive(Parser)]
#[command(name = "gdextest", version, args_override_self = true)]
pub struct Cli {
    /// Look for .gdextest.toml at or above this folder
    #[arg(
        long,
        global = true,
        value_name = "DIR",
        default_value = ".",
        display_order = 100
    )]
    pub project_root: PathBuf,
    /// Scripts for the C++ gdextest pass this; the binary carries its own framework.
    #[arg(long, global = true, hide = true)]
    framework_dir: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Command,
    #[arg(skip)]
    pub runner_flags: RunnerFlags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Build the tests and run them in the engine
    #[command(after_help = "The runner flags (--gdextest-filter= and the rest) are accepted too.")]
    Test(Box<TestArgs>),
    /// Build the tests and list the selected ones
    List(ListArgs),
    /// Set a project up for testing, or upgrade its copy of the SDK
    Init(InitArgs),
    /// Check the engine, toolchain, API level, SDK and sources
    Doctor(EngineArgs),
    /// Wire a C++ project's SConstruct to the SDK, so that `scons tests=true` builds the tests
    Scaffold(ScaffoldArgs),
    /// What the SConscript asks of this binary under a bare `scons tests=true`.
    #[command(hide = true)]
    Scons { action: SconsAction },
    /// Under `--coverage`, cargo starts this binary in place of rustc.
    #[command(skip)]
    Compiler,
    /// Merge the results or the coverage of shards
    Report(ReportArgs),
    /// Run the suite twice, under different conditions, and name the tests that differ
    Verify(VerifyArgs),
    /// Write the fixture to a folder and print its digest
    Fixture(FixtureArgs),
    /// Pin, fetch and run the engine
    #[command(subcommand)]
    Godot(GodotCommand),
    /// Test a web export with Playwright, and query one that is running
    Web(web::WebArgs),
    /// Remove the build folder and the fixture
    Clean,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder, for packagers.
    #[command(hide = true)]
    Man { folder: PathBuf },
}

#[derive(Args)]
pub struct InitArgs {
    /// The package to test, where several build a cdylib
    #[arg(short, long, value_name = "NAME")]
    pub package: Option<String>,
    /// Further cargo features for the test build
    #[arg(short = 'F', long, value_delimiter = ',')]
    pub features: Vec<String>,
    /// The release to pin, in place of the oldest series that the project can run on
    #[arg(long, value_name = "VERSION")]
    pub godot_version: Option<Version>,
    /// The folder with project.godot, where there are several
    #[arg(long, value_name = "FOLDER")]
    pub godot_project: Option<PathBuf>,
    /// Run the tests without any of your Godot projects
    #[arg(long, conflicts_with_all = ["godot_project", "gdscript"])]
    pub no_godot_project: bool,
    /// GUT's config, from the Godot project's root, where there are several
    #[arg(long, value_name = "FILE")]
    pub gut_config: Option<String>,
    /// Add the GDScript SDK to the Godot project, with a first test
    #[arg(long)]
    pub gdscript: bool,
    /// Add the Rust or C++ SDK, also where the Godot project has tests
    #[arg(long)]
    pub native: bool,
    /// Also write a GitHub Actions workflow
    #[arg(long)]
    pub ci: bool,
    /// Replace the config, the workflow and edited SDK files, keeping each old one as .bak
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct ScaffoldArgs {
    /// Edit the SConstruct, after saving it as SConstruct.gdextest.bak
    #[arg(long)]
    pub apply: bool,
    /// Replace edited SDK files, keeping each old one as .bak
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SconsAction {
    Variables,
    Fixture,
}

#[derive(Args)]
pub struct ReportArgs {
    /// Result files and lcov files (.info or .lcov), or patterns for them
    #[arg(value_name = "PATH", required = true)]
    pub files: Vec<PathBuf>,
    /// Write the merged JSON here, and not to stdout
    #[arg(long, value_name = "PATH")]
    pub json: Option<PathBuf>,
    /// Write the merged results as JUnit XML
    #[arg(long, value_name = "PATH")]
    pub junit: Option<PathBuf>,
    /// Write the merged results as one HTML page, with source lines and pictures
    #[arg(long, value_name = "PATH")]
    pub html: Option<PathBuf>,
    /// Print the console report
    #[arg(long)]
    pub console: bool,
    /// When to colour the report
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: Color,
    #[command(flatten)]
    pub coverage: CoverageArgs,
}

#[derive(Args)]
pub struct VerifyArgs {
    #[command(flatten)]
    pub prepare: PrepareArgs,
    #[command(flatten)]
    pub selection: SelectionArgs,
}

#[derive(Args)]
pub struct FixtureArgs {
    /// A new or empty folder, or one that this command wrote before
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    #[command(flatten)]
    pub prepare: PrepareArgs,
}

#[derive(Subcommand)]
pub enum GodotCommand {
    /// Pin an official release, or write the lock again for the engine that the config names
    Pin {
        /// 4.5 or later, as in 4.6.3 or 4.7-rc1
        version: Option<Version>,
        /// Take the checksums that the release has today, not those compiled in
        #[arg(long)]
        refresh: bool,
        /// Make no request
        #[arg(long)]
        offline: bool,
    },
    /// Download and verify the engine
    Fetch {
        /// The export templates too
        #[arg(long)]
        templates: bool,
        #[command(flatten)]
        engine: EngineArgs,
    },
    /// List the engines in the cache
    List {
        /// List the releases that can be pinned with no request, and not the cache
        #[arg(long)]
        known: bool,
    },
    /// Print the path of the engine, fetching it if need be
    Path(EngineArgs),
    /// Hash the cached files of the pinned engine again
    Verify,
    /// Remove every cached engine but this project's
    Prune {
        /// This project's too
        #[arg(long)]
        all: bool,
    },
    /// Start the engine
    Run {
        #[command(flatten)]
        engine: EngineArgs,
        /// For Godot, after `--`
        #[arg(last = true)]
        arguments: Vec<OsString>,
    },
}

/// The value of `list --json` is optional, so the word after it may be meant to select tests.
/// An id can hold dots and slashes too.
fn check_is_no_filter(word: &Path) -> Result<()> {
    let is_json = word
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("json"));
    if is_json || word.has_root() || word.starts_with(".") || word.starts_with("..") {
        return Ok(());
    }
    let word = word.display();
    let error = Error::usage(format!("`{word}` after --json could be a file or a filter"));
    Err(error.with_hint(format!(
        "write `list {word} --json` to select tests, or `list --json={word}` to write that file"
    )))
}

fn check_stdout_is_free(test: &TestArgs, flags: &RunnerFlags) -> Result<()> {
    let other = match test.output.message_format {
        MessageFormat::Json if test.debugger.is_some() => "--debugger",
        MessageFormat::Json if flags.list => "--gdextest-list",
        _ => return Ok(()),
    };
    Err(Error::usage(format!(
        "--message-format json and {other} both need stdout"
    )))
}

/// Takes the runner flags out first: the protocol reads those, for the CLI and the runtime alike.
pub fn parse() -> Result<Cli> {
    if cargo::coverage::is_wrapper() {
        return Ok(Cli {
            project_root: PathBuf::new(),
            framework_dir: None,
            command: Command::Compiler,
            runner_flags: RunnerFlags::default(),
        });
    }
    let is_runner_flag = |argument: &OsString| {
        let flag = argument
            .to_str()
            .and_then(|argument| argument.strip_prefix(PREFIX));
        flag.is_some_and(|flag| !flag.starts_with("junit") && !flag.starts_with("raw-log"))
    };
    let (flags, rest): (Vec<_>, Vec<_>) = std::env::args_os().partition(is_runner_flag);
    let mut cli = Cli::parse_from(&rest);
    if let Command::List(list) = &cli.command
        && let Some(Some(path)) = &list.json
        && rest
            .windows(2)
            .any(|pair| pair[0] == "--json" && pair[1] == *path)
    {
        check_is_no_filter(path)?;
    }
    match cli.command {
        Command::Test(_) | Command::List(_) => {
            cli.runner_flags = RunnerFlags::parse(flags.iter().filter_map(|flag| flag.to_str()))
                .map_err(Error::usage)?;
            if let Command::Test(test) = &cli.command {
                check_stdout_is_free(test, &cli.runner_flags)?;
            }
            Ok(cli)
        }
        // `godot run` passes them on, and the others refuse them.
        _ => Ok(Cli::parse()),
    }
}
