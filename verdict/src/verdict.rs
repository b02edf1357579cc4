//! One run, from the first engine's start to the results.

use gdextest_protocol::event::Event;
use gdextest_protocol::results::{Results, Run};
use gdextest_protocol::test::Test;

use crate::observation::{EngineId, Observation};
use crate::options::{Mode, Options};
use crate::order::Order;
use crate::refusal::Refusal;
use crate::shared::SharedRunState;
use crate::worker::Worker;

pub struct Verdict {
    shared: SharedRunState,
    /// Each has a process.
    workers: Vec<Worker>,
    interrupted: bool,
}

impl Verdict {
    /// The caller has started engine 0, in `options.host`. `run` says what is being run, and on what.
    pub fn new(options: Options, run: Run) -> Self {
        let mut shared = SharedRunState::new(options, run);
        Self {
            workers: vec![Worker::first(&mut shared)],
            shared,
            interrupted: false,
        }
    }

    pub fn observe(&mut self, engine: EngineId, observation: Observation) {
        let mut workers = self.workers.iter_mut();
        if let Some(worker) = workers.find(|worker| worker.engine() == Some(engine)) {
            worker.observe(observation, &mut self.shared);
        }
        self.workers.retain(|worker| worker.engine().is_some());
        while let Some(worker) = self.next_worker() {
            self.workers
                .extend(worker.engine().is_some().then_some(worker));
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

    fn next_worker(&mut self) -> Option<Worker> {
        let shared = &mut self.shared;
        if self.workers.len() >= shared.options.jobs {
            return None;
        }
        while !shared.stopped {
            let host = shared.wave.as_ref().map(|wave| wave.host);
            if let Some((host, batch)) =
                host.and_then(|host| Some((host, shared.take_batch(host)?)))
            {
                return Some(Worker::for_batch(host, batch, shared));
            }
            if !self.workers.is_empty() {
                return None;
            }
            shared.wave = shared.plan.waves.pop_front();
            if shared.wave.is_none() {
                break;
            }
        }
        let may_rerun = shared.options.mode == Mode::Supervised && !self.interrupted;
        if !may_rerun || !self.workers.is_empty() {
            return None;
        }
        let rerun = shared.leaks.next_rerun(&shared.outcomes)?;
        shared.stopped = false;
        Some(Worker::for_rerun(rerun, shared))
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
        let checks = shared.options.settings.checks;
        shared
            .leaks
            .conclude(&shared.plan, checks, &mut shared.outcomes);
        let outcomes = shared.outcomes;
        Ok(outcomes.close(&shared.plan, shared.run, self.interrupted, report))
    }
}
