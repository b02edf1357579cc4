//! The state that all workers of a run share.

use std::collections::VecDeque;

use gdextest_protocol::event::{Event, PlannedTest};
use gdextest_protocol::failure::Failure;
use gdextest_protocol::program::Program;
use gdextest_protocol::results::{Phase, Run, TestResult};
use gdextest_protocol::settings::{Host, Level};
use gdextest_protocol::test::Test;
use gdextest_protocol::wire::{Finish, Unusable};

use crate::attempt::Attempt;
use crate::diagnosis::Diagnosis;
use crate::engine::JobOutput;
use crate::leaks::Tracer;
use crate::levels;
use crate::observation::EngineId;
use crate::options::{Mode, Options};
use crate::order::Order;
use crate::outcomes::Outcomes;
use crate::plan::{Plan, Wave};
use crate::refusal::Refusal;

pub struct SharedRunState {
    pub options: Options,
    pub run: Run,
    /// Empty until the first processes have listed the tests.
    pub plan: Plan,
    /// The batches of the current wave that no worker has taken.
    pub wave: Option<Wave>,
    pub outcomes: Outcomes,
    pub leaks: Tracer,
    pub diagnosis: Diagnosis,
    pub orders: VecDeque<Order>,
    pub refusal: Option<Refusal>,
    /// No further test is to begin.
    pub stopped: bool,
    pub last_engine: EngineId,
}

impl SharedRunState {
    pub fn new(options: Options, run: Run) -> Self {
        Self {
            options,
            run,
            plan: Plan::default(),
            wave: None,
            outcomes: Outcomes::default(),
            leaks: Tracer::default(),
            diagnosis: Diagnosis::default(),
            orders: VecDeque::new(),
            refusal: None,
            stopped: false,
            last_engine: 0,
        }
    }

    pub fn report(&mut self, event: Event) {
        self.orders.push_back(Order::Report(event));
    }

    pub fn has_plan(&self) -> bool {
        !self.plan.listed.is_empty()
    }

    /// `tests` are those that the engines listed.
    pub fn make_plan(&mut self, mut tests: Vec<Test>) -> Result<(), Refusal> {
        tests.extend(self.options.programs.iter().map(Program::test));
        if tests.is_empty() {
            let (reason, output) = (Unusable::NoTests, String::new());
            return Err(Refusal::Unusable { reason, output });
        }
        self.plan = Plan::new(tests, &self.options)?;
        (self.run.plan, self.run.complete) = (self.plan.info.clone(), true);
        if self.options.mode == Mode::List {
            return Ok(());
        }
        let output_bytes = self.options.limits.passing_output_bytes;
        self.outcomes.expect(self.plan.order.len(), output_bytes);
        self.report(Event::Planned {
            run: self.run.clone().into(),
            tests: self.plan.tests().map(PlannedTest::of).collect(),
        });
        // A process that listed tests goes on to run them, if they come first.
        if self.options.mode != Mode::Debugged {
            let listers = &self.options.listers;
            self.wave = (self.plan.waves).pop_front_if(|wave| listers.contains(&wave.host));
        }
        Ok(())
    }

    pub fn program(&self, position: usize) -> &Program {
        &self.options.programs[self.plan.program(position, &self.options)]
    }

    pub fn take_batch(&mut self, host: Host) -> Option<Vec<usize>> {
        let wave = self.wave.as_mut();
        let wave = wave.filter(|wave| wave.host == host && !self.stopped)?;
        wave.batches.pop_front()
    }

    pub fn finish_test(&mut self, position: usize, result: TestResult) {
        self.stopped |= self.options.fail_fast && result.status.failed();
        let event = self.outcomes.finish(position, result);
        self.report(event);
    }

    /// For findings that came while no job was running.
    pub fn add_outside(&mut self, phase: Phase, host: Host, findings: Vec<Failure>, output: &str) {
        for finding in findings {
            let level = levels::outside(finding.kind, phase, self.options.checks_in(host));
            self.outcomes.add_outside(phase, level, finding, output);
        }
    }

    /// For a step that is no test: start-up, a run hook or shutdown.
    pub fn judge_step(&mut self, phase: Phase, host: Host, finish: Finish, mut job: JobOutput) {
        let outside = std::mem::take(&mut job.outside);
        let hook = Attempt::finished(finish, job, self.options.checks_in(host));
        for (level, findings) in [(Level::Fail, hook.failures), (Level::Warn, hook.warnings)] {
            for finding in findings {
                self.outcomes
                    .add_outside(phase, level, finding, &hook.output);
            }
        }
        self.add_outside(phase, host, outside, &hook.output);
    }

    /// An engine could not get as far as a test, so the run stops whatever the config allows.
    pub fn abandon(&mut self, failure: Failure, host: Host, mut job: JobOutput) {
        self.stopped = true;
        let outside = std::mem::take(&mut job.outside);
        for finding in outside.into_iter().chain([failure]) {
            self.outcomes
                .add_outside(Phase::Startup, Level::Fail, finding, &job.printed.text);
        }
        self.judge_step(Phase::Startup, host, Finish::default(), job);
    }
}
