//! Collects the workers' updates, and hands them to the reporters in the plan's order.

use std::collections::BTreeMap;

use gdextest_protocol::event::Event;
use gdextest_protocol::results::{Failure, Phase, Results, Run, Status, TestResult};
use gdextest_protocol::settings::Level;
use gdextest_protocol::test::Test;

use super::worker::Update;
use crate::build::Library;
use crate::config::Host;
use crate::report::{self, Reporter};

/// Tests that pass keep their output only until there is this much of it in all.
pub const PASSING_OUTPUT_BYTES: usize = 16 * 1024 * 1024;

pub struct Ledger<'a> {
    tests: Vec<&'a Test>,
    reporter: &'a mut dyn Reporter,
    library: &'a Library,
    results: Vec<Option<TestResult>>,
    started: Vec<bool>,
    /// The slot that the reporters have got to, and whether they know that it has started.
    head: (usize, bool),
    output_left: usize,
    leaks: BTreeMap<usize, (Level, Failure)>,
    outside: BTreeMap<Phase, TestResult>,
    warnings: Vec<Failure>,
    suspects: BTreeMap<Host, Vec<usize>>,
}

impl<'a> Ledger<'a> {
    pub fn new(
        tests: Vec<&'a Test>,
        library: &'a Library,
        output_bytes: usize,
        reporter: &'a mut dyn Reporter,
    ) -> Self {
        Self {
            results: vec![None; tests.len()],
            started: vec![false; tests.len()],
            tests,
            reporter,
            library,
            head: (0, false),
            output_left: output_bytes,
            leaks: BTreeMap::new(),
            outside: BTreeMap::new(),
            warnings: Vec::new(),
            suspects: BTreeMap::new(),
        }
    }

    pub fn idle(&mut self) {
        self.reporter.event(Event::Idle);
    }

    pub fn add(&mut self, update: Update) {
        match update {
            Update::Started(slot) => self.started[slot] = true,
            Update::Slow(slot, elapsed) => {
                self.reporter.event(Event::Slow(self.tests[slot], elapsed))
            }
            Update::Finished(slot, result) => self.finish(slot, *result),
            Update::Leaked(_, Level::Ignore, _) => {}
            Update::Leaked(slot, level, leak) => drop(self.leaks.insert(slot, (level, leak))),
            Update::Suspects(host, slots) => self.suspects.entry(host).or_default().extend(slots),
            Update::Outside(phase, Level::Fail, failures, output) => {
                let entry = self.outside.entry(phase).or_insert_with(|| TestResult {
                    output,
                    ..TestResult::of_phase(phase, Vec::new())
                });
                add_new(&mut entry.failures, failures);
            }
            Update::Outside(_, _, warnings, _) => add_new(&mut self.warnings, warnings),
        }
        self.catch_up();
    }

    fn finish(&mut self, slot: usize, mut result: TestResult) {
        if !result.status.failed() {
            match self.output_left.checked_sub(result.output.len()) {
                Some(left) => self.output_left = left,
                None => result.output = String::new(),
            }
        }
        rebase_result(&mut result, self.library);
        (self.started[slot], self.results[slot]) = (true, Some(result));
    }

    fn catch_up(&mut self) {
        while let (slot, announced) = self.head
            && self.started.get(slot) == Some(&true)
        {
            if !announced {
                self.reporter.event(Event::Started(self.tests[slot]));
            }
            let Some(result) = &self.results[slot] else {
                return self.head = (slot, true);
            };
            self.reporter.event(Event::Finished(result));
            self.head = (slot + 1, false);
        }
    }

    /// The passing tests whose leaks are still unknown, by host, in the plan's order.
    pub fn take_suspects(&mut self) -> BTreeMap<Host, Vec<usize>> {
        let mut suspects = std::mem::take(&mut self.suspects);
        suspects.retain(|_, slots| {
            slots.retain(|&slot| {
                self.results[slot]
                    .as_ref()
                    .is_some_and(|result| !result.status.failed())
            });
            slots.sort_unstable();
            slots.dedup();
            !slots.is_empty()
        });
        suspects
    }

    /// A test with no result is reported as not run, and then the run cannot pass.
    pub fn close(mut self, mut run: Run, interrupted: bool) -> Results {
        let unrun = self
            .results
            .iter()
            .filter(|result| result.is_none())
            .count();
        let explained = !self.outside.is_empty()
            || self
                .results
                .iter()
                .flatten()
                .any(|result| result.status.failed());
        if interrupted || (unrun > 0 && !explained) {
            let failure = Failure::nowhere(format!(
                "the run was interrupted, with {} not run",
                report::count(unrun, "test")
            ));
            self.add(Update::Outside(
                Phase::Interrupted,
                Level::Fail,
                vec![failure],
                String::new(),
            ));
        }
        let mut results = Vec::with_capacity(self.tests.len());
        for (slot, result) in std::mem::take(&mut self.results).into_iter().enumerate() {
            if let Some(result) = result.as_ref().filter(|_| slot > self.head.0) {
                self.reporter.event(Event::Started(self.tests[slot]));
                self.reporter.event(Event::Finished(result));
            }
            results.push(result.unwrap_or_else(|| {
                let mut result = TestResult::skipped(self.tests[slot], report::NOT_RUN.to_owned());
                rebase_result(&mut result, self.library);
                result
            }));
        }
        for (slot, (level, mut leak)) in self.leaks {
            let result = &mut results[slot];
            self.library.rebase(&mut leak.file);
            if level == Level::Warn {
                result.warnings.push(leak);
            } else if !result.status.failed() {
                (result.status, result.flaky, result.reason) = (Status::Fail, false, String::new());
                result.failures.push(leak);
            } else {
                continue;
            }
            self.reporter.event(Event::Amended(result));
        }
        for mut entry in self.outside.into_values() {
            rebase_result(&mut entry, self.library);
            // Several processes add to one entry, in no fixed order.
            entry.failures.sort();
            self.reporter.event(Event::RunFailed(&entry));
            results.push(entry);
        }
        self.warnings.sort();
        self.warnings
            .iter_mut()
            .for_each(|warning| self.library.rebase(&mut warning.file));
        run.complete &= unrun == 0 && !interrupted;
        run.warnings = self.warnings;
        let results = report::with_digest(results, Some(run));
        self.reporter.event(Event::Ended(&results));
        results
    }
}

fn rebase_result(result: &mut TestResult, library: &Library) {
    let findings = result
        .failures
        .iter_mut()
        .chain(&mut result.warnings)
        .map(|finding| &mut finding.file);
    findings
        .chain([&mut result.file])
        .for_each(|file| library.rebase(file));
}

/// Every process of a run meets the same start-up errors.
fn add_new(known: &mut Vec<Failure>, new: Vec<Failure>) {
    for finding in new {
        if !known.contains(&finding) {
            known.push(finding);
        }
    }
}
