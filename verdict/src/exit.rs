//! The exit code of a run.

use gdextest_protocol::failure::Kind;
use gdextest_protocol::results::Results;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Passed = 0,
    Failed = 1,
    /// Usage, config, build or environment, or a bug in gdextest.
    Error = 2,
    Interrupted = 130,
}

impl Exit {
    pub fn of(results: &Results) -> Self {
        let entries = || results.results.iter();
        let has = |kind: Kind| {
            let mut failures = entries().flat_map(|entry| &entry.failures);
            failures.any(|failure| failure.kind == kind)
        };
        if has(Kind::Merge) || has(Kind::Internal) || has(Kind::NoRenderer) {
            Self::Error
        } else if has(Kind::Interrupted) {
            Self::Interrupted
        } else if entries().any(|entry| entry.status.failed() || entry.not_run) {
            Self::Failed
        } else {
            Self::Passed
        }
    }
}
