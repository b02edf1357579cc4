//! What a worker's process is doing, and how long that may take.

use std::time::Duration;

use gdextest_protocol::settings::{Host, HostKind};
use gdextest_protocol::test::Test;

use crate::options::Options;

/// The runtime stops a waiting test by itself, and gets this long to tear it down.
const GRACE: Duration = Duration::from_secs(1);
/// How long a program may go on once an error has failed it.
const AFTER_PROGRAMS_ERROR: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Starting,
    /// It has listed its tests, and other processes have yet to list theirs.
    Listed,
    BeforeRun,
    Testing,
    AfterRun,
    Quitting,
    /// The process is the test. It may have failed already.
    Program {
        has_failed: bool,
    },
    /// It has been ordered killed, and its end says nothing.
    Dismissed,
}

impl Stage {
    /// `test` is the one whose turn it is.
    pub fn limit(self, host: Host, test: Option<&Test>, options: &Options) -> Duration {
        let (settings, limits) = (&options.settings, options.limits);
        let of_test = test.map(|test| Duration::from_millis(settings.timeout_ms(test)));
        match (self, of_test) {
            (Self::Starting, _) if host.kind == HostKind::Editor => {
                (limits.startup).saturating_add(Duration::from_millis(settings.scan_timeout_ms))
            }
            (Self::Starting, _) => limits.startup,
            (Self::Listed, _) => Duration::MAX,
            (Self::Testing, Some(limit)) => limit.saturating_add(GRACE),
            (Self::Program { has_failed: true }, Some(limit)) => limit.min(AFTER_PROGRAMS_ERROR),
            (Self::Program { has_failed: false }, Some(limit)) => limit,
            (Self::Quitting, _) => limits.shutdown,
            _ => Duration::from_millis(settings.test_timeout_ms),
        }
    }
}
