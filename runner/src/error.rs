use std::path::PathBuf;

use gdextest_protocol::test::DuplicateId;
use gdextest_protocol::wire::Unusable;
use godot_fetch::Version;

use crate::engine::requirement::Requirement;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault of usage, config, build or environment. A failed test is a result, never one of these.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Fetch(#[from] godot_fetch::Error),
    #[error(transparent)]
    Fixture(#[from] gdextest_fixture::Error),
    #[error(transparent)]
    Web(#[from] crate::web::WebError),
    #[error("{0}")]
    Usage(String),

    #[error("the project's root {} is not a folder", .0.display())]
    NoRoot(PathBuf),
    #[error("{}:{line}: {reason}", path.display())]
    Config {
        path: PathBuf,
        line: usize,
        reason: String,
    },
    #[error("{}: {reason}", path.display())]
    Toml { path: PathBuf, reason: String },
    #[error("a run is using {}", .0.display())]
    Busy(PathBuf),

    #[error("--locked: {0}")]
    Locked(String),
    #[error("the project pins no engine")]
    NoPin,
    #[error("there is no Godot at {}", .0.display())]
    NoEngine(PathBuf),
    #[error("found no Godot on PATH, in or above the project, or in the home folder")]
    NoEngineFound,
    #[error("cannot start {}: {reason}", program.display())]
    CannotStart { program: PathBuf, reason: String },
    #[error("{} did not give a Godot version{}", program.display(), quoted(output))]
    NotGodot { program: PathBuf, output: String },
    #[error("the engine is Godot {engine}, but {} needs {} or later", needed.cause, needed.version)]
    EngineTooOld {
        engine: Version,
        needed: Requirement,
    },
    #[error("{} needs Godot {} or later, and this gdextest knows no such release", .0.cause, .0.version)]
    NoRelease(Requirement),

    #[error("there is no {}", .0.display())]
    NoManifest(PathBuf),
    #[error("`cargo {command}` failed{}", quoted(output))]
    Cargo {
        command: &'static str,
        output: String,
    },
    #[error("{} has no package that builds a cdylib", .0.display())]
    NoCdylib(PathBuf),
    #[error("{}: {}", match wanted { Some(name) => format!("no cdylib package is named `{name}`; there are"), None => "several packages build a cdylib".to_owned() }, found.join(", "))]
    WhichPackage {
        wanted: Option<String>,
        found: Vec<String>,
    },
    #[error("the package `{0}` does not depend on `godot`")]
    NoGodotCrate(String),
    #[error("gdextest supports version 0.5 of the `godot` crate, and the project uses {0}")]
    UnsupportedGodotCrate(String),
    #[error("the test build would hold more than one `godot` crate: {}", .0.join(" and "))]
    TwoGodotCrates(Vec<String>),
    #[error(
        "the `godot` crate has the feature `double-precision`, and gdextest runs single-precision engines only"
    )]
    DoublePrecision,
    #[error("the package `{0}` has no `gdextest` feature")]
    NotInitialised(String),
    #[error("`tests.sources` or `tests.exclude` has `{pattern}`, which {reason}")]
    Sources { pattern: String, reason: String },
    #[error("the build failed: {} ended with {status}", program.display())]
    BuildFailed {
        program: PathBuf,
        status: std::process::ExitStatus,
    },
    #[error("the build succeeded, but there is no {}", .0.display())]
    NoLibraryBuilt(PathBuf),
    #[error("the test library uses symbols that nothing defines:{}", quoted(&.0.join("\n")))]
    UndefinedSymbols(Vec<String>),
    #[error("the SConstruct is not wired to gdextest's SConscript")]
    Unwired,
    #[error("extern/gdextest is the C++ gdextest, which this one replaces; nothing was changed")]
    OriginalPresent { submodule: bool },
    #[error("--no-build: {} holds no test build", .0.display())]
    NotBuilt(PathBuf),

    #[error("the engine did not import the project: it {reason}{}", quoted(output))]
    Import { reason: String, output: String },
    #[error(
        "the engine {reason} without loading gdextest's runtime{}",
        quoted(output)
    )]
    NoRuntime { reason: String, output: String },
    #[error("{reason}{}", quoted(output))]
    Unusable { reason: Unusable, output: String },
    #[error("no test could be listed: {reason}{}", quoted(output))]
    NotListed { reason: String, output: String },
    #[error(transparent)]
    DuplicateId(#[from] DuplicateId),
    #[error("the selection matches none of the {0} tests")]
    NothingSelected(usize),
    #[error("--failed: no test failed in the last run")]
    NothingFailed,

    #[error("{} is not a whole result file: {reason}", path.display())]
    BadResults { path: PathBuf, reason: String },
    #[error("cannot watch for changes: {0}")]
    Watch(#[from] notify::Error),
}

pub(crate) fn quoted(output: &str) -> String {
    output
        .trim()
        .lines()
        .map(|line| format!("\n  | {line}"))
        .collect()
}

const MISSING_LOADER: &str = "the program, its loader or a library that it needs is missing. On NixOS, official \
                              Godot builds find a loader only through gdextest's flake or nix-ld";

impl Error {
    pub fn with_causes(&self) -> String {
        let causes =
            std::iter::successors(Some(self as &dyn std::error::Error), |error| error.source());
        causes
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(": ")
    }

    /// What to do about it.
    pub fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Fetch(error) => return error.hint(),
            Self::Fixture(error) => error.hint()?,
            Self::Web(error) => error.hint()?,
            Self::Busy(_) => "wait for it to end",
            Self::Locked(_) => "run `gdextest godot pin` and commit gdextest.lock",
            Self::NoPin => "run `gdextest godot pin VERSION`",
            Self::NoEngine(_) | Self::NoEngineFound | Self::NotGodot { .. } => {
                "name Godot's executable with --godot, or use the pinned engine"
            }
            Self::CannotStart { program, .. } if program.is_file() => MISSING_LOADER,
            Self::CannotStart { .. } => "install it, or add it to PATH",
            Self::EngineTooOld { engine, needed } => return Some(needed.hint(*engine)),
            Self::NoRelease(_) => "name one with `gdextest godot pin VERSION`",
            Self::NoManifest(_) => {
                "run gdextest in an extension's crate, or set `manifest` in [gdextest.cargo]; C++ tests go in tests/"
            }
            Self::NoCdylib(_) => {
                "an extension's Cargo.toml has `crate-type = [\"cdylib\"]` under [lib]"
            }
            Self::WhichPackage { .. } => {
                "choose one with `gdextest init --package NAME`, or `package` in [gdextest.cargo]"
            }
            Self::NoGodotCrate(_) | Self::UnsupportedGodotCrate(_) => {
                "depend on `godot = \"0.5\"` in Cargo.toml"
            }
            Self::TwoGodotCrates(_) => {
                "run `gdextest init`, which points the SDK at the project's own"
            }
            Self::DoublePrecision => "leave that feature out of the test build",
            Self::NotInitialised(_) => "run `gdextest init`",
            Self::Sources { .. } => {
                "patterns count from the project's root, as in \"tests/**/*.cpp\""
            }
            Self::NoLibraryBuilt(_) => "correct `library` in [gdextest.build]",
            Self::UndefinedSymbols(_) => {
                "add the files that define them to `sources` in [gdextest.tests]"
            }
            Self::Unwired => {
                "`gdextest scaffold --apply` wires it, after a backup; `gdextest test` works either way"
            }
            Self::OriginalPresent { submodule: true } => {
                "remove it, then set this one up:\n  git submodule deinit extern/gdextest\n  git rm extern/gdextest\n  gdextest init"
            }
            Self::OriginalPresent { .. } => {
                "remove it, then set this one up:\n  rm -rf extern/gdextest\n  gdextest init"
            }
            Self::NotBuilt(_) => {
                "run `gdextest test --no-run` first, or copy its build folder here"
            }
            Self::Import { reason, .. } if reason.contains("hung") => {
                "for a large project, raise `import_timeout_ms` in [gdextest.fixture]"
            }
            Self::NoRuntime { output, .. } | Self::Unusable { output, .. }
                if is_quarantined(output) =>
            {
                "macOS blocked a library: run `xattr -dr com.apple.quarantine` on the project and the engine"
            }
            Self::NoRuntime { reason, .. } if reason.ends_with("code 127") => MISSING_LOADER,
            Self::NoRuntime { .. } => {
                "gdextest needs a single-precision editor build of Godot 4.5 or later"
            }
            Self::Unusable { reason, .. } => match reason {
                Unusable::NotLoaded => {
                    "the engine's reason is above; `entry_symbol` in [gdextest.host] names the entry point"
                }
                Unusable::NoTests => {
                    "in Rust, put a #[gdextest::test] in a module that the `gdextest` feature compiles; in C++, put a GDEX_TEST in a file of `tests.sources`"
                }
                Unusable::AbiMismatch { .. } => "run `gdextest init` to upgrade the SDK",
                Unusable::ScanTimedOut => "raise `scan_timeout_ms` in [gdextest.fixture]",
            },
            Self::NothingSelected(_) => "`gdextest list` shows their ids",
            _ => return None,
        };
        Some(hint.to_owned())
    }
}

fn is_quarantined(output: &str) -> bool {
    output.contains("disallowed by system policy")
        || output.contains("not valid for use in process")
}
