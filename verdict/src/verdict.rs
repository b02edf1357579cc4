//! One run, from the first engine's start to the results.

use gdextest_protocol::event::Event;
use gdextest_protocol::results::{Results, Run};
use gdextest_protocol::settings::HostKind;
use gdextest_protocol::test::Test;

use crate::leaks::{self, Facts};
use crate::observation::{EngineId, Observation};
use crate::options::{Mode, Options};
use crate::order::Order;
use crate::queue::Queue;
use crate::refusal::Refusal;
use crate::shared::SharedRunState;
use crate::worker::Worker;

pub struct Verdict {
    shared: SharedRunState,
    /// Each has a process.
    workers: Vec<Worker>,
    interrupted: bool,
    is_tracing: bool,
    awaits_lists: bool,
}

impl Verdict {
    /// The caller has started engine 0, for the first of `options.listers`. `run` says what is being
    /// run, and on what.
    pub fn new(options: Options, run: Run) -> Self {
        let mut shared = SharedRunState::new(options, run);
        let listers = shared.options.listers.clone().into_iter().enumerate();
        let lister = |(engine, host)| Worker::lister(engine, host, &mut shared);
        let mut verdict = Self {
            workers: listers.map(lister).collect(),
            shared,
            interrupted: false,
            is_tracing: false,
            awaits_lists: true,
        };
        verdict.go_on();
        verdict
    }

    pub fn observe(&mut self, engine: EngineId, observation: Observation) {
        let mut workers = self.workers.iter_mut();
        if let Some(worker) = workers.find(|worker| worker.engine() == Some(engine)) {
            worker.observe(observation, &mut self.shared);
        }
        self.go_on();
    }

    fn go_on(&mut self) {
        if self.awaits_lists && (self.shared.stopped || self.workers.iter().all(Worker::has_list)) {
            self.awaits_lists = false;
            self.make_plan();
        }
        loop {
            for done in self
                .workers
                .extract_if(.., |worker| worker.engine().is_none())
            {
                done.queue.hand_in(&mut self.shared);
            }
            let Some(queue) = self.next_queue() else {
                return;
            };
            self.workers.push(Worker::start(queue, &mut self.shared));
        }
    }

    fn make_plan(&mut self) {
        let (shared, workers) = (&mut self.shared, &mut self.workers);
        if !shared.stopped {
            let tests = workers.iter_mut().flat_map(Worker::take_list).collect();
            shared.refusal = shared.make_plan(tests).err();
            shared.stopped = shared.refusal.is_some() || shared.options.mode == Mode::List;
        }
        for worker in workers {
            worker.begin_plan(shared);
        }
    }

    /// Ctrl-C. What the engines had finished by then is still to be observed.
    pub fn interrupt(&mut self) {
        if !std::mem::replace(&mut self.interrupted, true) {
            self.shared.stopped = true;
            for worker in &mut self.workers {
                worker.interrupt(&mut self.shared);
            }
        }
    }

    pub fn next_order(&mut self) -> Option<Order> {
        self.shared.orders.pop_front()
    }

    /// No process is left, and none is wanted.
    pub fn is_over(&self) -> bool {
        self.workers.is_empty()
    }

    fn next_queue(&mut self) -> Option<Queue> {
        let shared = &mut self.shared;
        let host = shared.wave.as_ref().map(|wave| wave.host);
        let jobs = shared
            .options
            .jobs_in(host.unwrap_or(HostKind::Runtime.headless()));
        if self.awaits_lists || self.workers.len() >= jobs {
            return None;
        }
        while !shared.stopped {
            let host = shared.wave.as_ref().map(|wave| wave.host);
            if let Some((host, batch)) =
                host.and_then(|host| Some((host, shared.take_batch(host)?)))
            {
                return Some(Queue::of_batch(host, batch));
            }
            if !self.workers.is_empty() {
                break;
            }
            shared.wave = shared.plan.waves.pop_front();
            if shared.wave.is_none() {
                break;
            }
        }
        if shared.stopped || shared.options.mode != Mode::Supervised {
            return None;
        }
        // Reruns wait until every test has its result. Trials come last, one at a time.
        let running = self.workers.iter();
        let running = running.map(|worker| Some(worker.queue.rerun()?.tests.as_slice()));
        let running: Vec<&[usize]> = running.collect::<Option<_>>()?;
        let facts = Facts {
            plan: &shared.plan,
            outcomes: &shared.outcomes,
            options: &shared.options,
        };
        match shared.leaks.next_rerun(facts, &running) {
            None if running.is_empty() => {
                let (plan, options) = (&shared.plan, &shared.options);
                let trial = (shared.diagnosis).next_trial(plan, options, &mut shared.outcomes);
                trial.map(Queue::of_trial)
            }
            Some(rerun) => {
                if !rerun.tests.is_empty() && !std::mem::replace(&mut self.is_tracing, true) {
                    shared.report(Event::TracingLeaks);
                }
                Some(Queue::of_rerun(rerun))
            }
            None => None,
        }
    }

    /// For `Mode::List`: the selected tests, in the order in which they would run.
    pub fn into_list(self) -> Result<Vec<Test>, Refusal> {
        let SharedRunState { refusal, plan, .. } = self.shared;
        refusal.map_or_else(|| Ok(plan.tests().cloned().collect()), Err)
    }

    /// Reports the last events other than `Ended`, which is for the caller to make of the results.
    pub fn finish(self, report: impl FnMut(Event)) -> Result<Results, Refusal> {
        let mut shared = self.shared;
        if let Some(refusal) = shared.refusal {
            return Err(refusal);
        }
        leaks::conclude(
            shared.leaks,
            &shared.plan,
            &shared.options,
            &mut shared.outcomes,
        );
        let outcomes = shared.outcomes;
        Ok(outcomes.close(&shared.plan, shared.run, self.interrupted, report))
    }
}
