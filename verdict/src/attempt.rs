//! Judges one attempt at one test.

use gdextest_protocol::attachment::Attachment;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::Status;
use gdextest_protocol::settings::{Checks, Level};
use gdextest_protocol::test::Test;
use gdextest_protocol::text::format_ms;
use gdextest_protocol::wire::Finish;

use crate::engine::{End, JobOutput};
use crate::levels;
use crate::observation::Ending;
use crate::options::Options;

/// An attempt keeps this many failures and warnings, and counts the rest.
const MAX_KEPT: usize = 100;

#[derive(Debug, Default)]
pub struct Attempt {
    pub failures: Vec<Failure>,
    pub warnings: Vec<Failure>,
    pub skipped: Option<String>,
    pub micros: u64,
    pub crashed: bool,
    pub output: String,
    pub attachments: Vec<Attachment>,
}

impl Attempt {
    /// For a job that ran to its end. A run hook is judged as a test is.
    pub fn finished(finish: Finish, job: JobOutput, checks: Checks) -> Self {
        let mut attempt = Self {
            skipped: finish.skipped,
            micros: finish.micros,
            output: job.printed.text,
            attachments: job.attachments,
            ..Self::default()
        };
        let counts = |kind| levels::in_job(kind, checks) != Level::Ignore;
        let unsent = finish.unsent.iter().filter(|(kind, _)| counts(*kind));
        let mut left_out: usize = unsent.map(|(_, count)| count).sum();
        for finding in job.findings {
            let has_failed = !attempt.failures.is_empty();
            let is_full = attempt.failures.len() + attempt.warnings.len() >= MAX_KEPT;
            match levels::in_job(finding.kind, checks) {
                Level::Ignore => {}
                _ if finding.kind == Kind::MissingError && attempt.skipped.is_some() => {}
                // A test that failed seldom got as far as cleaning up, which is no news.
                _ if finding.kind == Kind::Leak && attempt.has_other_failure() => {}
                Level::Fail if !is_full || !has_failed => attempt.failures.push(finding),
                Level::Warn if !is_full => attempt.warnings.push(finding),
                _ => left_out += 1,
            }
        }
        if left_out > 0 {
            let note = format!("{left_out} more not shown");
            attempt.warnings.push(Failure::nowhere(Kind::Note, note));
        }
        attempt
    }

    /// For a test whose process ended under it. `quit` says that the engine shut down in good order.
    pub fn cut_short(test: &Test, end: End, quit: bool, options: &Options) -> Self {
        let (kind, trace) = (end.kind(), end.trace());
        let message = match &end.ending {
            Ending::Hung(_) => format!(
                "timed out: the test did not return within {}, so the engine was killed",
                format_ms(options.settings.timeout_ms(test))
            ),
            ending if quit => format!("the test made the engine quit, and it {ending}"),
            ending => format!("during the test, the engine {ending}"),
        };
        let finish = Finish {
            micros: end.elapsed.as_micros().try_into().unwrap_or(u64::MAX),
            ..Finish::default()
        };
        let checks = Checks {
            // Even an allowed panic may be why the engine has aborted.
            panics: Level::Fail,
            ..options.checks_of(test)
        };
        let mut attempt = Self::finished(finish, end.output, checks);
        attempt.crashed = kind != Kind::Timeout;
        let is_report = |failure: &&mut Failure| failure.kind == Kind::Sanitizer;
        match attempt.failures.last_mut().filter(is_report) {
            // The sanitizer has ended the process, from within the faulty call.
            Some(report) if attempt.crashed && !quit => {
                if report.file.is_empty() {
                    (report.file, report.line) = (test.file.clone(), test.line);
                }
            }
            _ => (attempt.failures).push(Failure::of_test(kind, test, message).with(trace)),
        }
        attempt
    }

    fn has_other_failure(&self) -> bool {
        let mut kinds = self.failures.iter().map(|failure| failure.kind);
        kinds.any(|kind| kind != Kind::Leak)
    }

    pub fn status(&self) -> Status {
        if self.crashed {
            Status::Crashed
        } else if !self.failures.is_empty() {
            Status::Fail
        } else if self.skipped.is_some() {
            Status::Skipped
        } else {
            Status::Pass
        }
    }
}
