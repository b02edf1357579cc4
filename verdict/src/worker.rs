//! Takes batches of tests through engine processes, asking for a new one whenever the last has ended.

use std::mem::take;

use gdextest_protocol::event::Event;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::Phase;
use gdextest_protocol::settings::{Host, HostKind, Level};
use gdextest_protocol::test::{Runner, Test};
use gdextest_protocol::wire::{Finish, Job};

use crate::attempt::Attempt;
use crate::engine::{End, Engine, JobOutput, Step};
use crate::leaks::{FinishedAttempt, ProcessEnd, View};
use crate::observation::{Ending, EngineId, Observation};
use crate::options::Mode;
use crate::order::{Order, Task};
use crate::queue::Queue;
use crate::shared::SharedRunState;
use crate::stage::Stage;
use crate::{levels, program, shutdown, startup};

pub struct Worker {
    pub queue: Queue,
    engine: Option<Engine>,
    stage: Stage,
    /// Tests that the process has been sent and has not finished.
    sent: usize,
    /// Those that have finished in the process.
    attempts: Vec<FinishedAttempt>,
    /// What the process listed, until the plan is made.
    list: Vec<Test>,
}

impl Worker {
    fn idle(queue: Queue) -> Self {
        Self {
            queue,
            engine: None,
            stage: Stage::Starting,
            sent: 0,
            attempts: Vec::new(),
            list: Vec::new(),
        }
    }

    /// Has a process that lists tests. Engine 0 is on its way already.
    pub fn lister(engine: EngineId, host: Host, shared: &mut SharedRunState) -> Self {
        let mut worker = Self::idle(Queue::of_batch(host, Vec::new()));
        if engine == 0 {
            worker.engine = Some(Engine::new(engine));
        } else {
            worker.start_process(Task::List(host), shared);
        }
        worker.enter(Stage::Starting, shared);
        worker
    }

    pub fn has_list(&self) -> bool {
        self.stage == Stage::Listed
    }

    pub fn take_list(&mut self) -> Vec<Test> {
        take(&mut self.list)
    }

    /// For a lister, once the plan is made or there is to be none.
    pub fn begin_plan(&mut self, shared: &mut SharedRunState) {
        if shared.stopped {
            return self.dismiss(shared);
        }
        let batch = shared.take_batch(self.queue.host).unwrap_or_default();
        self.queue = Queue::of_batch(self.queue.host, batch);
        self.begin_run(shared);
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
            }) => {
                shared.run.engine.version = engine_version;
                let mut output = output.without_errors_of(&tests).with_printed_errors();
                if self.queue.host.is_framework() {
                    output = output.with_frameworks_errors_as_notes();
                }
                self.listed(tests, output, shared);
            }
            Some(Step::FoundOutside(finding)) => self.found_outside(&finding, shared),
            Some(Step::FoundInHook(finding)) => self.found_in_hook(finding, "", shared),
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
            Some(Step::Draws(renderer)) => shared.run.renderer = Some(renderer),
            Some(Step::NotStarted(failure)) => {
                self.engine = None;
                shared.abandon(failure, self.queue.host, JobOutput::default());
            }
        }
    }

    fn listed(&mut self, tests: Vec<Test>, output: JobOutput, shared: &mut SharedRunState) {
        let host = self.queue.host;
        if self.stage != Stage::Starting {
            return;
        }
        // Our SDKs' tests are sent by their index in the list.
        let planned = (shared.plan.listed.iter()).filter(|test| test.runner == Runner::Sdk);
        if shared.has_plan() && host.is_for_sdks() && !tests.iter().eq(planned) {
            let message = "a new engine process listed other tests than the first";
            shared.abandon(Failure::nowhere(Kind::Environment, message), host, output);
            return self.dismiss(shared);
        }
        shared.judge_step(Phase::Startup, host, Finish::default(), output);
        if shared.has_plan() {
            self.begin_run(shared);
        } else {
            self.list = tests;
            self.enter(Stage::Listed, shared);
        }
    }

    /// A script error often keeps a program from ever reaching its `quit`.
    fn found_outside(&mut self, finding: &Failure, shared: &mut SharedRunState) {
        if let (Stage::Program { has_failed: false }, Some(position)) =
            (self.stage, self.queue.current())
            && levels::in_job(finding.kind, shared.program(position).checks) == Level::Fail
            && !shared.program(position).expects(finding)
        {
            self.enter(Stage::Program { has_failed: true }, shared);
        }
    }

    /// A script's hooks may well count on tests that a rerun leaves out.
    fn found_in_hook(&self, finding: Failure, output: &str, shared: &mut SharedRunState) {
        if self.queue.gives_results() {
            let level = levels::in_job(finding.kind, shared.options.checks_in(self.queue.host));
            (shared.outcomes).add_outside(Phase::Hooks, level, finding, output);
        }
    }

    fn begin_run(&mut self, shared: &mut SharedRunState) {
        if self.queue.current().is_none() && self.queue.gives_results() {
            self.send(self.queue.last_jobs(shared), shared);
            self.enter(Stage::Quitting, shared);
        } else {
            self.send(vec![Job::BeforeRun], shared);
            self.enter(Stage::BeforeRun, shared);
        }
    }

    fn finished(&mut self, finish: Finish, mut output: JobOutput, shared: &mut SharedRunState) {
        let host = self.queue.host;
        match (self.stage, self.queue.current()) {
            (Stage::BeforeRun, _) => {
                shared.judge_step(Phase::Startup, host, finish, output);
                self.advance(shared);
            }
            (Stage::Testing, Some(position)) => {
                shared.add_outside(self.phase(), host, take(&mut output.outside), "");
                let (left_objects, needs_new_process) =
                    (finish.left_objects, finish.needs_new_process);
                let checks = shared.options.checks_of(shared.plan.test(position));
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
                shared.judge_step(Phase::Shutdown, host, finish, output);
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
        let host = self.queue.host;
        shared.run.ids.include(engine.ids);
        let (mut view, lifetime) = (View::DiedEarlier, end.lifetime);
        if end.ending == Ending::Interrupted {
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
        match (self.stage, self.queue.current(), &engine.hook) {
            (Stage::Dismissed, ..) => return,
            (.., Some(hook)) => {
                let quit = engine.alive_at_exit.as_ref().map_or("", |_| ", which quit");
                let mut death = end.failure(&format!("in {}{quit}", hook.message));
                death.move_to(hook.place());
                self.found_in_hook(death, &end.output.printed.text, shared);
            }
            (Stage::Starting, ..) => return startup::never_listed(engine, end, host, shared),
            _ if engine.unusable.is_some() => {
                return startup::never_listed(engine, end, host, shared);
            }
            (Stage::Program { has_failed }, Some(position), _) => {
                let program = shared.program(position);
                let attempt = program::judge(program, engine.alive_at_exit, end, has_failed);
                return self.queue.add_attempt(attempt, &[], shared);
            }
            (Stage::Testing, Some(position), _) if end.output.started => {
                shared.add_outside(phase, host, take(&mut end.output.outside), "");
                let (test, quit) = (shared.plan.test(position), engine.alive_at_exit.is_some());
                let attempt = Attempt::cut_short(test, end, quit, &shared.options);
                self.queue.add_attempt(attempt, &attempts, shared);
            }
            (Stage::Testing, ..) if !attempts.is_empty() => {
                let failure = end.failure("between two tests");
                let (outcomes, output) = (&mut shared.outcomes, &end.output.printed.text);
                outcomes.add_outside(phase, Level::Fail, failure, output);
                shared.judge_step(phase, host, Finish::default(), end.output);
            }
            (Stage::Listed | Stage::BeforeRun | Stage::Testing, ..) => {
                return shared.abandon(end.failure("during start-up"), host, end.output);
            }
            _ => {
                let alive = engine
                    .alive_at_exit
                    .filter(|_| self.stage == Stage::Quitting);
                let freed = self.queue.rerun().map(|rerun| !rerun.free.is_empty());
                view = shutdown::judge(alive, end, freed == Some(true), host, shared);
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
        if self.queue.host.kind == HostKind::Program {
            self.queue.begin(position, shared);
            let program = shared.plan.program(position, &shared.options);
            self.start_process(Task::Program(self.queue.host, program), shared);
            return self.enter(Stage::Program { has_failed: false }, shared);
        }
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
            let (ahead, plan) = (self.queue.tests_ahead(shared).into_iter(), &shared.plan);
            self.sent = ahead.len();
            let jobs = if self.queue.host.is_framework() {
                vec![Job::Scripts(
                    ahead.map(|at| plan.test(at).clone()).collect(),
                )]
            } else {
                ahead.map(|at| Job::Test(plan.order[at])).collect()
            };
            self.send(jobs, shared);
        }
        self.enter(Stage::Testing, shared);
    }

    fn start_engine(&mut self, shared: &mut SharedRunState) {
        self.start_process(Task::Run(self.queue.host), shared);
        self.enter(Stage::Starting, shared);
    }

    fn start_process(&mut self, task: Task, shared: &mut SharedRunState) {
        shared.last_engine += 1;
        let engine = shared.last_engine;
        shared.orders.push_back(Order::Start { engine, task });
        self.engine = Some(Engine::new(engine));
    }

    fn close(&mut self, shared: &mut SharedRunState) {
        self.send(
            [vec![Job::AfterRun], self.queue.last_jobs(shared)].concat(),
            shared,
        );
        self.enter(Stage::AfterRun, shared);
    }

    fn dismiss(&mut self, shared: &mut SharedRunState) {
        self.stage = Stage::Dismissed;
        self.kill(shared);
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
        let test = self.queue.current().map(|at| shared.plan.test(at));
        let limit = stage.limit(self.queue.host, test, &shared.options);
        let may_be_slow = matches!(stage, Stage::Testing | Stage::Program { .. })
            && self.queue.gives_results()
            && test.is_some_and(|test| !test.has_tag("slow"));
        let slow_after = may_be_slow.then_some(shared.options.limits.slow);
        shared
            .orders
            .extend(self.engine().map(|engine| Order::Watch {
                engine,
                limit,
                slow_after,
            }));
    }
}
