//! Collects the results of the tests and the findings outside them, and closes them into one report.

use std::collections::BTreeMap;
use std::time::Duration;

use gdextest_protocol::event::Event;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::{Phase, Results, Run, Status, TestResult};
use gdextest_protocol::settings::Level;
use gdextest_protocol::text::{count, tail};

use crate::plan::Plan;

#[derive(Default)]
pub struct Outcomes {
    /// By position in the plan.
    results: Vec<Option<TestResult>>,
    passing_output_left: usize,
    leaks: BTreeMap<usize, (Level, Failure)>,
    /// What running a failed test again has shown.
    causes: BTreeMap<usize, Failure>,
    outside: BTreeMap<Phase, TestResult>,
    warnings: Vec<Failure>,
}

impl Outcomes {
    pub fn expect(&mut self, tests: usize, passing_output_bytes: usize) {
        self.results = vec![None; tests];
        self.passing_output_left = passing_output_bytes;
    }

    pub fn finish(&mut self, position: usize, mut result: TestResult) -> Event {
        if !result.status.failed() {
            match self.passing_output_left.checked_sub(result.output.len()) {
                Some(left) => self.passing_output_left = left,
                None => result.output = String::new(),
            }
        }
        self.results[position] = Some(result.clone());
        Event::Finished { position, result }
    }

    /// It has a result, and that is no failure.
    pub fn has_passed(&self, position: usize) -> bool {
        let result = self.results[position].as_ref();
        result.is_some_and(|result| !result.status.failed())
    }

    pub fn add_leak(&mut self, position: usize, level: Level, leak: Failure) {
        if level != Level::Ignore {
            self.leaks.insert(position, (level, leak));
        }
    }

    pub fn add_cause(&mut self, position: usize, cause: Failure) {
        self.causes.insert(position, cause);
    }

    pub fn duration(&self, position: usize) -> Duration {
        let result = self.results[position].as_ref();
        Duration::from_millis(result.map_or(0, |result| result.duration_ms))
    }

    /// `output` is what the engine printed around the finding.
    pub fn add_outside(&mut self, phase: Phase, level: Level, finding: Failure, output: &str) {
        let known = match level {
            Level::Ignore => return,
            Level::Warn => &mut self.warnings,
            Level::Fail => {
                let new_entry = || TestResult {
                    output: tail(output),
                    ..TestResult::of_phase(phase, Vec::new())
                };
                &mut self.outside.entry(phase).or_insert_with(new_entry).failures
            }
        };
        // Every process of a run meets the same start-up errors.
        if !known.contains(&finding) {
            known.push(finding);
        }
    }

    pub fn has_failure(&self) -> bool {
        let mut results = self.results.iter().flatten();
        !self.outside.is_empty()
            || results.any(|result| result.status.failed())
            || self.leaks.values().any(|(level, _)| *level == Level::Fail)
    }

    /// A test with no result is reported as not run, and then the run cannot pass.
    pub fn close(
        mut self,
        plan: &Plan,
        mut run: Run,
        interrupted: bool,
        mut report: impl FnMut(Event),
    ) -> Results {
        let unrun = self.results.iter().filter(|result| result.is_none());
        let unrun = unrun.count();
        if interrupted || (unrun > 0 && !self.has_failure()) {
            let kind = if interrupted {
                Kind::Interrupted
            } else {
                Kind::Quit
            };
            let tests = count(unrun, "test");
            let failure = Failure::nowhere(
                kind,
                format!("the run was interrupted, with {tests} not run"),
            );
            self.add_outside(Phase::Interrupted, Level::Fail, failure, "");
        }
        let mut results: Vec<TestResult> = (self.results.into_iter().enumerate())
            .map(|(position, result)| {
                result.unwrap_or_else(|| TestResult::not_run(plan.test(position)))
            })
            .collect();
        for (position, (level, leak)) in self.leaks {
            let result = &mut results[position];
            if level == Level::Warn {
                result.warnings.push(leak);
            } else if !result.status.failed() {
                (result.status, result.flaky, result.reason) = (Status::Fail, false, String::new());
                result.failures.push(leak);
            } else {
                continue;
            }
            let result = result.clone();
            report(Event::Amended { position, result });
        }
        for (position, cause) in self.causes {
            results[position].failures.push(cause.clone());
            report(Event::Explained { position, cause });
        }
        for mut entry in self.outside.into_values() {
            // Several processes add to one entry, in no fixed order. A process's end follows its causes.
            entry.failures.sort();
            let is_end = |kind| matches!(kind, Kind::Crash | Kind::Timeout | Kind::Quit);
            entry.failures.sort_by_key(|failure| is_end(failure.kind));
            results.push(entry.clone());
            report(Event::RunFailed { entry });
        }
        self.warnings.sort();
        run.complete &= unrun == 0 && !interrupted;
        run.warnings = self.warnings;
        Results::new(results, Some(run))
    }
}
