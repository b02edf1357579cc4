//! What can go wrong between a project's sources and its test library.

use std::path::PathBuf;

use gdextest_protocol::text::quoted;
use gdextest_supervisor::CannotStart;

use crate::{Explain, project, suites};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Project(#[from] project::Error),
    #[error(transparent)]
    CannotStart(#[from] CannotStart),
    #[error(transparent)]
    Suites(#[from] suites::Error),
    #[error(
        "the project has no tests: none in Rust or C++, no script that extends GdextestSuite, and no [gdextest.suites]"
    )]
    NoTests,
    #[error("the project's extension must be built before it is tested, and the config does not say how; these may build it:{}", quoted(&.0.iter().map(|file| file.display().to_string()).collect::<Vec<_>>().join("\n")))]
    UnknownBuild(Vec<PathBuf>),
    #[error("{0} builds no shared library, so the tests could meet a stale one")]
    NoOwnLibrary(String),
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
    #[error("no command runs an engine test that is under `cfg(test)`:{}", quoted(&.0.join("\n")))]
    UnderCfgTest(Vec<String>),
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
    #[error(
        "extern/gdextest is the C++ gdextest, which this one replaces; none of your files was changed"
    )]
    OriginalPresent { commands: Vec<String> },
    #[error("--sanitize: the test library was built without -fsanitize={0}")]
    NotSanitized(&'static str),
    #[error("the SDK in extern/gdextest is too old for --sanitize and --coverage")]
    SdkCannotInstrument,
    #[error("--sanitize works on tests in C++, and the project has none")]
    NothingToSanitize,
    #[error("--no-build: {} holds no test build", .0.display())]
    NotBuilt(PathBuf),
    #[error("`command` and `library` in [gdextest.build] go together")]
    HalfACommand,
    #[error("the SConstruct gives `{key}` as `{value}`, which is not valid")]
    BadExport { key: &'static str, value: String },
    #[error("an export to gdextest's SConscript has the wrong type: {0}")]
    ExportType(String),
    #[error("{} already holds something other than this SDK; move it away first", .0.display())]
    SdkFolderTaken(PathBuf),
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Project(error) => return Explain::hint(error),
            Self::CannotStart(error) => return Explain::hint(error),
            Self::Suites(error) => return Explain::hint(error),
            Self::NoTests => {
                "`gdextest init` looks for suites, and `gdextest init --gdscript` adds a first test"
            }
            Self::UnknownBuild(_) | Self::NoOwnLibrary(_) => {
                "set `command` in [gdextest.build] to what builds it, or to \"exit 0\" if the project's extensions are all prebuilt"
            }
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
            Self::NotInitialised(_) | Self::SdkCannotInstrument => "run `gdextest init`",
            Self::UnderCfgTest(_) => {
                "put it in a module of the library under #[cfg(feature = \"gdextest\")], in place of #[cfg(test)]"
            }
            Self::Sources { .. } => {
                "patterns count from the project's root, as in \"tests/**/*.cpp\""
            }
            Self::NoLibraryBuilt(_) => "correct `library` in [gdextest.build]",
            Self::UndefinedSymbols(_) => {
                "add the files that define them to `sources` in [gdextest.tests]"
            }
            Self::OriginalPresent { commands } => {
                return Some(format!(
                    "move it aside, then set this one up, from the project's root:\n  {}",
                    commands.join("\n  ")
                ));
            }
            Self::NotSanitized(_) => {
                "a build command that does not use gdextest.cmake must pass on \
                 $gdextest_COMPILE_FLAGS and $gdextest_LINK_FLAGS"
            }
            Self::NotBuilt(_) => {
                "run `gdextest test --no-run` first, with any --coverage and --sanitize of this run, or copy its build folder here"
            }
            _ => return None,
        };
        Some(hint.to_owned())
    }
}
