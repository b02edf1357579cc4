//! From a test's attempts to its one result: retries, repeats and the flaky mark.

use gdextest_protocol::failure::Kind;
use gdextest_protocol::results::{Status, TestResult};
use gdextest_protocol::test::{FLAKY_TAG, Test};

use crate::attempt::Attempt;
use crate::options::Options;

#[derive(Debug)]
pub struct Tally {
    retries_left: u32,
    passes_left: u32,
    retries: u32,
    micros: u64,
}

impl Tally {
    pub fn once() -> Self {
        Self {
            retries_left: 0,
            passes_left: 1,
            retries: 0,
            micros: 0,
        }
    }

    /// The test must pass `repeat` times.
    pub fn new(test: &Test, options: &Options, repeat: u32) -> Self {
        let flaky_retries = if test.has_tag(FLAKY_TAG) {
            options.settings.flaky_retries
        } else {
            0
        };
        Self {
            retries_left: options.retries.max(flaky_retries),
            passes_left: repeat,
            ..Self::once()
        }
    }

    /// Whether the coming attempt is the last, however it ends.
    pub fn is_last(&self) -> bool {
        self.retries_left == 0 && self.passes_left <= 1
    }

    /// Gives the result, or `None` when the test is to run again.
    pub fn add(&mut self, test: &Test, mut attempt: Attempt) -> Option<TestResult> {
        let status = attempt.status();
        self.micros += attempt.micros;
        if status.failed() && self.retries_left > 0 {
            self.retries_left -= 1;
            self.retries += 1;
            return None;
        }
        if status == Status::Pass && self.passes_left > 1 {
            self.passes_left -= 1;
            return None;
        }
        if !status.failed() {
            // These only explain a failure.
            attempt.attachments.clear();
            (attempt.warnings).retain(|warning| warning.kind != Kind::Headless);
        }
        let reason = attempt.skipped.filter(|_| status == Status::Skipped);
        Some(TestResult {
            reason: reason.unwrap_or_default(),
            duration_ms: self.micros / 1000,
            retries: self.retries,
            failures: attempt.failures,
            flaky: status == Status::Pass && self.retries > 0,
            warnings: attempt.warnings,
            output: attempt.output,
            attachments: attempt.attachments,
            ..TestResult::of(test, status)
        })
    }
}
