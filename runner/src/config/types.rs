//! The values of a config.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use gdextest_protocol::program::Program;
use gdextest_protocol::settings::{Checks, Host, Settings};
use godot_fetch::{Pin, Version};

pub const FILE_NAME: &str = ".gdextest.toml";
pub const DEFAULT_SOURCES: &str = "tests/**/*.cpp";

/// Paths are as the user wrote them, relative to the project's root.
#[derive(Clone, Debug)]
pub struct Config {
    pub minimum_godot: Version,
    pub godot: Option<PathBuf>,
    pub pin: Option<Pin>,
    pub build_dir: PathBuf,
    pub cargo: CargoConfig,
    pub cpp: CppConfig,
    pub settings: Settings,
    pub test: TestConfig,
    pub host: HostConfig,
    pub fixture: FixtureConfig,
    pub suites: SuitesConfig,
    pub web: WebConfig,
}

#[derive(Clone, Debug, Default, Hash)]
pub struct CargoConfig {
    pub manifest: Option<PathBuf>,
    pub package: Option<String>,
    pub features: Vec<String>,
    pub profile: Option<String>,
}

#[derive(Clone, Debug)]
pub struct CppConfig {
    pub sources: Option<Vec<String>>,
    pub exclude: Vec<String>,
    pub bootstrap: Option<PathBuf>,
    /// For SCons.
    pub args: Vec<String>,
    /// The test library keeps the project's own level of optimisation.
    pub optimize: bool,
    pub out_dir: Option<PathBuf>,
    pub out_name: String,
    /// A program and its arguments; never empty.
    pub command: Option<Vec<String>>,
    pub library: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct TestConfig {
    pub jobs: Option<Jobs>,
    pub retries: u32,
    pub diagnose: bool,
    pub slow_ms: u64,
    /// Patterns of suites.
    pub alone: Vec<String>,
    /// Patterns of environment variables.
    pub pass_env: Vec<String>,
    pub quiet: bool,
    pub color: Option<bool>,
    pub raw_log: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct HostConfig {
    pub mode: Host,
    /// In place of the project's own.
    pub rendering_method: Option<&'static str>,
    pub entry_symbol: Option<String>,
    pub startup_timeout_ms: u64,
    pub shutdown_timeout_ms: u64,
}

#[derive(Clone, Debug)]
pub struct FixtureConfig {
    pub directory: Option<PathBuf>,
    pub project: Option<PathBuf>,
    pub project_name: String,
    pub manifest_name: String,
    pub assets: Vec<String>,
    pub native_extensions: Vec<String>,
    pub import_timeout_ms: u64,
    pub blender: Option<PathBuf>,
    pub consumer_library: Option<PathBuf>,
    pub consumer_manifest: Option<PathBuf>,
}

impl FixtureConfig {
    pub fn has_consumer(&self) -> bool {
        self.consumer_library.is_some() || self.consumer_manifest.is_some()
    }
}

/// Paths here count from the Godot project's root.
#[derive(Clone, Debug)]
pub struct SuitesConfig {
    pub programs: Vec<ProgramEntry>,
    pub gut: Vec<String>,
    pub gut_config: Option<String>,
    pub gdunit4: Vec<String>,
    /// Folders and scripts of those two whose tests render.
    pub render: Vec<String>,
    pub real_time: bool,
    /// For GUT and gdUnit4.
    pub checks: Checks,
}

impl SuitesConfig {
    pub fn is_empty(&self) -> bool {
        self.programs.is_empty() && self.gut.is_empty() && self.gdunit4.is_empty()
    }
}

#[derive(Clone, Debug)]
pub struct ProgramEntry {
    /// Its path is a pattern, and its output has no file yet.
    pub program: Program,
    pub expected_output: Option<String>,
    /// It was written as a table, which says more than a bare pattern that matches the same file.
    pub is_table: bool,
}

#[derive(Clone, Debug)]
pub struct WebConfig {
    pub project: Option<PathBuf>,
    pub preset: Option<String>,
    pub template: Option<PathBuf>,
    pub release: bool,
    /// The folder that Playwright is started in.
    pub tests: PathBuf,
    pub timeout_ms: u64,
}

/// A number of engine processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jobs {
    Auto,
    Exactly(usize),
}

const MOST_JOBS: usize = 256;

impl Jobs {
    pub fn count(self) -> usize {
        match self {
            Self::Auto => std::thread::available_parallelism()
                .map_or(1, NonZeroUsize::get)
                .min(MOST_JOBS),
            Self::Exactly(count) => count,
        }
    }

    /// For suites in real time, which mostly sleep. Each process takes over 100 MB, hence the bound.
    pub fn in_real_time(self) -> usize {
        match self {
            Self::Auto => (self.count() * 4).min(16).max(self.count()),
            Self::Exactly(count) => count,
        }
    }
}

impl FromStr for Jobs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("auto") {
            return Ok(Self::Auto);
        }
        let jobs = text
            .parse()
            .ok()
            .filter(|jobs| (1..=MOST_JOBS).contains(jobs));
        jobs.map(Self::Exactly)
            .ok_or_else(|| format!("a number from 1 to {MOST_JOBS}, or \"auto\""))
    }
}
