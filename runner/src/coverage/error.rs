//! What can keep coverage from being measured or merged.

use std::path::PathBuf;

use gdextest_coverage::DifferentBuilds;
use gdextest_coverage::lcov::BadTracefile;
use gdextest_protocol::text::quoted;
use gdextest_supervisor::CannotStart;

use crate::{Explain, build, project};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Project(#[from] project::Error),
    #[error(transparent)]
    Build(#[from] build::Error),
    #[error(transparent)]
    CannotStart(#[from] CannotStart),
    #[error("--coverage measures Rust and C++, and this project builds neither")]
    NoNativeCode,
    #[error("--coverage cannot add counters to the library that `build.command` makes")]
    OwnCommand,
    #[error(
        "--coverage cannot add counters to the consumer extension, so its lines would be missed"
    )]
    Consumer,
    #[error("--coverage needs {tool}, and none was found")]
    NoTool { tool: String, install: String },
    #[error("$GCOV is `{given}`, and --coverage needs {tool}")]
    WrongTool { given: String, tool: String },
    #[error("the build put no counters into {}", .0.display())]
    NoCounters(PathBuf),
    #[error("tests ran, and the engine wrote no counts to {}", .0.display())]
    NoCounts(PathBuf),
    #[error("no line of your code was measured: the library holds only tests and dependencies")]
    NoLines,
    #[error("cannot read the counts in {}{}", file.display(), quoted(reason))]
    Unreadable { file: PathBuf, reason: String },
    #[error("this rustc writes version {0} of LLVM's profiles, which gdextest cannot read")]
    ProfileVersion(u64),
    #[error("{} is not an lcov file", .0.display())]
    BadTracefile(PathBuf, #[source] BadTracefile),
    #[error("{} is from another build than the files before it", .0.display())]
    DifferentBuilds(PathBuf, #[source] DifferentBuilds),
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Project(error) => return Explain::hint(error),
            Self::Build(error) => return Explain::hint(error),
            Self::CannotStart(error) => return Explain::hint(error),
            Self::OwnCommand => {
                "add a C++ test with `gdextest init --native`; your suites then call the test library, which has counters"
            }
            Self::Consumer => {
                "compile its sources into the test library, and leave `consumer_extension` out"
            }
            Self::NoTool { install, .. } => {
                &format!("install it with `{install}`, or name it in $GCOV")
            }
            Self::NoCounters(_) => {
                "for C++, use GCC or Clang; `gdextest init` upgrades an old SDK, and a build without gdextest.cmake must itself pass `--coverage -DGDEXTEST_COVERAGE`"
            }
            Self::NoCounts(_) => "that path may hold no `%`, and the engine must load the library",
            Self::NoLines => {
                "in C++, add your sources to `tests.sources`, or to SOURCES under CMake; with --no-build, the sources must be there too"
            }
            Self::ProfileVersion(_) => "upgrade gdextest, or measure with an older Rust",
            Self::DifferentBuilds(..) => "run all shards on one commit, with one compiler",
            _ => return None,
        };
        Some(hint.to_owned())
    }
}
