//! Takes batches of tests through engine processes, asking for a new one whenever the last has ended.

use std::mem::take;
use std::time::Duration;

use gdextest_protocol::event::Event;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::Phase;
use gdextest_protocol::settings::{Host, Level};
use gdextest_protocol::test::Test;
use gdextest_protocol::wire::{Finish, Job};

use crate::attempt::Attempt;
use crate::engine::{End, Engine, JobOutput, Step};
use crate::leaks::{FinishedAttempt, ProcessEnd, View};
use crate::observation::{Ending, EngineId, Observation};
use crate::options::Mode;
use crate::order::Order;
use crate::queue::Queue;
use crate::shared::SharedRunState;
use crate::{shutdown, startup};

/// The runtime stops a waiting test by itself, and gets this long to tear it down.
const GRACE: Duration = Duration::from_secs(1);

/// What the worker's process is doing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Starting,
    BeforeRun,
    Testing,
    AfterRun,
    Quitting,
    /// It has been ordered killed, and its end says nothing.
    Dismissed,
}

pub struct Worker {
    pub queue: Queue,
    engine: Option<Engine>,
    stage: Stage,
    /// Tests that the process has been sent and has not finished.
    sent: usize,
    /// Those that have finished in the process.
    attempts: Vec<FinishedAttempt>,
}

impl Worker {
    fn idle(queue: Queue) -> Self {
        Self {
            queue,
            engine: None,
            stage: Stage::Starting,
            sent: 0,
            attempts: Vec::new(),
        }
    }

    /// Has the process that is already on its way to listing the tests.
    pub fn first(shared: &mut SharedRunState) -> Self {
        let mut worker = Self::idle(Queue::of_batch(shared.options.host, Vec::new()));
        worker.await_listing(0, shared);
        worker
    }

    pub fn start(queue: Queue, shared: &mut SharedRunState) -> Self {
        let mut worker = Self::idle(queue);
        if worker.queue.gives_results() {
            worker.advance(shared);
        } else {
            worker.start_engine(shared);
        }
        worker
    }

    /// `None` when the worker is done.
    pub fn engine(&self) -> Option<EngineId> {
        self.engine.as_ref().map(|engine| engine.id)
    }

    pub fn interrupt(&mut self, shared: &mut SharedRunState) {
        if let Some(engine) = &mut self.engine {
            engine.ended_by = Some(Ending::Interrupted);
            shared.orders.push_back(Order::Kill { engine: engine.id });
        }
    }

    pub fn observe(&mut self, observation: Observation, shared: &mut SharedRunState) {
        let engine = self.engine.as_mut();
        match engine.and_then(|engine| engine.observe(observation)) {
            None => {}
            Some(Step::Listed {
                engine_version,
                tests,
                output,
            }) => self.listed(engine_version, tests, output.with_printed_errors(), shared),
            Some(Step::GaveUp) => self.kill(shared),
            Some(Step::Slow(elapsed)) => {
                if let Some(position) = self.queue.current() {
                    let elapsed_ms = elapsed.as_millis().try_into().unwrap_or(u64::MAX);
                    shared.report(Event::Slow {
                        position,
                        elapsed_ms,
                    });
                }
            }
            Some(Step::Finished(finish, output)) => self.finished(finish, output, shared),
            Some(Step::Ended(end)) => {
                if let Some(engine) = self.engine.take() {
                    self.ended(engine, end, shared);
                }
                shared.stopped |= shared.options.mode == Mode::ByHand;
                self.sent = 0;
                self.advance(shared);
            }
            Some(Step::NotStarted(reason)) => {
                self.engine = None;
                let failure = Failure::nowhere(Kind::Environment, reason);
                shared.abandon(failure, JobOutput::default());
            }
        }
    }

    fn listed(
        &mut self,
        engine_version: String,
        tests: Vec<Test>,
        output: JobOutput,
        shared: &mut SharedRunState,
    ) {
        if self.engine() == Some(0) {
            shared.refusal = shared.make_plan(engine_version, tests).err();
            if shared.refusal.is_some() || shared.options.mode == Mode::List {
                shared.stopped = true;
                self.stage = Stage::Dismissed;
                return self.kill(shared);
            }
            let batch = shared.take_batch(self.queue.host).unwrap_or_default();
            self.queue = Queue::of_batch(self.queue.host, batch);
        } else if tests != shared.plan.listed {
            let message = "a new engine process listed other tests than the first";
            shared.abandon(Failure::nowhere(Kind::Environment, message), output);
            self.stage = Stage::Dismissed;
            return self.kill(shared);
        }
        shared.judge_step(Phase::Startup, Finish::default(), output);
        if self.queue.current().is_none() && self.queue.gives_results() {
            self.send(self.queue.last_jobs(shared), shared);
            self.enter(Stage::Quitting, shared);
        } else {
            self.send(vec![Job::BeforeRun], shared);
            self.enter(Stage::BeforeRun, shared);
        }
    }

    fn finished(&mut self, finish: Finish, mut output: JobOutput, shared: &mut SharedRunState) {
        match (self.stage, self.queue.current()) {
            (Stage::BeforeRun, _) => {
                shared.judge_step(Phase::Startup, finish, output);
                self.advance(shared);
            }
            (Stage::Testing, Some(position)) => {
                shared.add_outside(self.phase(), take(&mut output.outside), "");
                let (left_objects, needs_new_process) =
                    (finish.left_objects, finish.needs_new_process);
                let checks = shared.options.settings.checks;
                let checks = checks.for_test(shared.plan.test(position));
                let attempt = Attempt::finished(finish, output, checks);
                let passed = !attempt.status().failed();
                self.queue.add_attempt(attempt, &self.attempts, shared);
                self.attempts.push(FinishedAttempt {
                    position,
                    passed,
                    left_objects,
                });
                self.sent -= 1;
                if needs_new_process {
                    self.close(shared);
                } else {
                    self.advance(shared);
                }
            }
            (Stage::AfterRun, _) => {
                shared.judge_step(Phase::Shutdown, finish, output);
                self.enter(Stage::Quitting, shared);
            }
            _ => {
                let message = "gdextest's runtime ended a job that it had not been given";
                let failure = Failure::nowhere(Kind::Internal, message);
                let outcomes = &mut shared.outcomes;
                outcomes.add_outside(Phase::Internal, Level::Fail, failure, "");
            }
        }
    }

    fn ended(&mut self, engine: Engine, mut end: End, shared: &mut SharedRunState) {
        let (phase, attempts) = (self.phase(), take(&mut self.attempts));
        shared.run.ids.include(engine.ids);
        let (mut view, lifetime) = (View::DiedEarlier, end.lifetime);
        if end.ending == Ending::Interrupted || self.stage == Stage::Dismissed {
            return;
        }
        if let Some(panic) = engine.runtime_panic {
            let message = format!(
                "gdextest's runtime panicked, which is a bug in gdextest and not in the tests: {}",
                panic.message
            );
            let (outcomes, output) = (&mut shared.outcomes, &end.output.printed.text);
            outcomes.add_outside(Phase::Internal, Level::Fail, panic.saying(message), output);
            shared.stopped = true;
            return;
        }
        match (self.stage, self.queue.current()) {
            (Stage::Starting, _) => return startup::never_listed(engine, end, shared),
            (Stage::Testing, Some(position)) if end.output.started => {
                shared.add_outside(phase, take(&mut end.output.outside), "");
                let (test, quit) = (shared.plan.test(position), engine.alive_at_exit.is_some());
                let attempt = Attempt::cut_short(test, end, quit, &shared.options.settings);
                self.queue.add_attempt(attempt, &attempts, shared);
            }
            (Stage::Testing, _) if !attempts.is_empty() => {
                let failure = end.failure("between two tests");
                let (outcomes, output) = (&mut shared.outcomes, &end.output.printed.text);
                outcomes.add_outside(phase, Level::Fail, failure, output);
                shared.judge_step(phase, Finish::default(), end.output);
            }
            (Stage::BeforeRun | Stage::Testing, _) => {
                return shared.abandon(end.failure("during start-up"), end.output);
            }
            _ => {
                let alive = engine
                    .alive_at_exit
                    .filter(|_| self.stage == Stage::Quitting);
                let freed = self.queue.rerun().map(|rerun| !rerun.free.is_empty());
                view = shutdown::judge(alive, end, freed == Some(true), shared);
            }
        }
        self.queue.add_end(ProcessEnd { attempts, view }, lifetime);
    }

    /// Where a finding between two jobs belongs.
    fn phase(&self) -> Phase {
        if self.attempts.is_empty() {
            Phase::Startup
        } else {
            Phase::Shutdown
        }
    }

    /// Goes on to the next attempt, or lets the process quit when it is to have no more.
    fn advance(&mut self, shared: &mut SharedRunState) {
        let next = self.queue.next_test(shared);
        let Some(position) = next.filter(|_| self.sent > 0 || !shared.stopped) else {
            return self.close(shared);
        };
        if self.engine.is_none() {
            return self.start_engine(shared);
        }
        if let Some(last) = self.attempts.last()
            && !(shared.plan).may_follow(last.position, position, &shared.options)
        {
            return self.close(shared);
        }
        self.queue.begin(position, shared);
        if self.sent == 0 {
            let jobs = self.queue.jobs_ahead(shared);
            self.sent = jobs.len();
            self.send(jobs, shared);
        }
        self.enter(Stage::Testing, shared);
    }

    fn start_engine(&mut self, shared: &mut SharedRunState) {
        shared.last_engine += 1;
        let (engine, host) = (shared.last_engine, self.queue.host);
        shared.orders.push_back(Order::Start { engine, host });
        self.await_listing(engine, shared);
    }

    fn await_listing(&mut self, engine: EngineId, shared: &mut SharedRunState) {
        self.engine = Some(Engine::new(engine));
        self.enter(Stage::Starting, shared);
    }

    fn close(&mut self, shared: &mut SharedRunState) {
        self.send(
            [vec![Job::AfterRun], self.queue.last_jobs(shared)].concat(),
            shared,
        );
        self.enter(Stage::AfterRun, shared);
    }

    fn kill(&self, shared: &mut SharedRunState) {
        let order = self.engine().map(|engine| Order::Kill { engine });
        shared.orders.extend(order);
    }

    fn send(&self, jobs: Vec<Job>, shared: &mut SharedRunState) {
        let order = self.engine().map(|engine| Order::Send { engine, jobs });
        shared.orders.extend(order);
    }

    /// Gives the process the deadline of its new stage.
    fn enter(&mut self, stage: Stage, shared: &mut SharedRunState) {
        self.stage = stage;
        let (settings, limits) = (&shared.options.settings, shared.options.limits);
        let mut slow_after = None;
        let limit = match (stage, self.queue.current()) {
            (Stage::Starting, _) if self.queue.host == Host::Editor => {
                (limits.startup).saturating_add(Duration::from_millis(settings.scan_timeout_ms))
            }
            (Stage::Starting, _) => limits.startup,
            (Stage::Testing, Some(position)) => {
                let test = shared.plan.test(position);
                slow_after =
                    (!test.has_tag("slow") && self.queue.gives_results()).then_some(limits.slow);
                Duration::from_millis(settings.timeout_ms(test)).saturating_add(GRACE)
            }
            (Stage::Quitting, _) => limits.shutdown,
            _ => Duration::from_millis(settings.test_timeout_ms),
        };
        shared
            .orders
            .extend(self.engine().map(|engine| Order::Watch {
                engine,
                limit,
                slow_after,
            }));
    }
}
