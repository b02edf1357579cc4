//! The tests that one worker has still to run, why it runs them, and where their results go.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use gdextest_protocol::event::Event;
use gdextest_protocol::settings::{Host, Level};
use gdextest_protocol::wire::Job;

use crate::attempt::Attempt;
use crate::diagnosis::Trial;
use crate::leaks::{FinishedAttempt, ProcessEnd, Rerun};
use crate::options::Mode;
use crate::shared::SharedRunState;
use crate::tally::Tally;

enum Purpose {
    /// To give the tests their results.
    Results,
    /// To see what they leak. It has the tests that have passed again.
    Leaks(Rerun, Vec<usize>),
    /// To see whether the last one fails.
    Cause {
        failed: Option<bool>,
        took: Duration,
    },
}

pub struct Queue {
    pub host: Host,
    purpose: Purpose,
    /// Positions in the plan. The first is the test under way.
    tests: VecDeque<usize>,
    /// Of the tests that have begun and have no result yet.
    tallies: BTreeMap<usize, Tally>,
    /// Of the worker's earlier processes, where those say something of leaks.
    ends: Vec<ProcessEnd>,
}

impl Queue {
    fn with(host: Host, tests: Vec<usize>, purpose: Purpose) -> Self {
        Self {
            host,
            purpose,
            tests: tests.into(),
            tallies: BTreeMap::new(),
            ends: Vec::new(),
        }
    }

    /// It takes further batches from the wave when this one is done.
    pub fn of_batch(host: Host, batch: Vec<usize>) -> Self {
        Self::with(host, batch, Purpose::Results)
    }

    pub fn of_rerun(rerun: Rerun) -> Self {
        let tests = rerun.tests.clone();
        Self::with(rerun.host, tests, Purpose::Leaks(rerun, Vec::new()))
    }

    pub fn of_trial(trial: Trial) -> Self {
        let (failed, took) = (None, Duration::ZERO);
        Self::with(trial.host, trial.tests, Purpose::Cause { failed, took })
    }

    pub fn gives_results(&self) -> bool {
        matches!(self.purpose, Purpose::Results)
    }

    pub fn rerun(&self) -> Option<&Rerun> {
        match &self.purpose {
            Purpose::Leaks(rerun, _) => Some(rerun),
            _ => None,
        }
    }

    pub fn current(&self) -> Option<usize> {
        self.tests.front().copied()
    }

    /// Gives the tests on the way that are left out their results.
    pub fn next_test(&mut self, shared: &mut SharedRunState) -> Option<usize> {
        loop {
            if self.tests.is_empty() && self.gives_results() {
                self.tests = shared.take_batch(self.host)?.into();
            }
            let position = self.current()?;
            let Some(result) = shared.plan.left_out(position, &shared.options) else {
                return Some(position);
            };
            self.tests.pop_front();
            shared.report(Event::Started { position });
            shared.finish_test(position, result);
        }
    }

    /// Called before each attempt at the current test.
    pub fn begin(&mut self, position: usize, shared: &mut SharedRunState) {
        if !self.tallies.contains_key(&position) {
            let tally = self.new_tally(position, shared);
            self.tallies.insert(position, tally);
            if self.gives_results() {
                shared.report(Event::Started { position });
            }
        }
    }

    fn new_tally(&self, position: usize, shared: &SharedRunState) -> Tally {
        let (test, options) = (shared.plan.test(position), &shared.options);
        match self.purpose {
            Purpose::Results => Tally::new(test, options, options.repeat),
            Purpose::Leaks(..) => Tally::new(test, options, 1),
            Purpose::Cause { .. } => Tally::once(),
        }
    }

    /// The tests that can be sent at once: up to the first whose outcome decides what comes next, and
    /// then the rest of its script.
    pub fn tests_ahead(&self, shared: &SharedRunState) -> Vec<usize> {
        let SharedRunState { plan, options, .. } = shared;
        let is_run = |&position: &usize| plan.left_out(position, options).is_none();
        let mut tests = self.tests.iter().copied().filter(is_run).peekable();
        let (mut ahead, mut must_wait) = (Vec::new(), options.fail_fast);
        while let Some(position) = tests.next() {
            must_wait |= !match self.tallies.get(&position) {
                Some(tally) => tally.is_last(),
                None => self.new_tally(position, shared).is_last(),
            };
            ahead.push(position);
            let goes_along = |&next: &usize| {
                plan.test(position).shares_script(plan.test(next))
                    || (!must_wait && plan.may_follow(position, next, options))
            };
            if !tests.peek().is_some_and(goes_along) {
                break;
            }
        }
        ahead
    }

    /// What a process is told after its last test and hook. Classes are worth learning where no later
    /// process will name what this one leaks.
    pub fn last_jobs(&self, shared: &SharedRunState) -> Vec<Job> {
        let options = &shared.options;
        let is_last_look = match options.checks_in(self.host).leaks {
            Level::Fail => options.mode != Mode::Supervised || self.host.is_framework(),
            level => level == Level::Warn,
        };
        let free = self.rerun().map(|rerun| rerun.free.clone());
        let inspect = free.or(is_last_look.then(Vec::new));
        let inspect = inspect.map(|free| Job::Inspect { free });
        inspect.into_iter().chain([Job::Quit]).collect()
    }

    /// `earlier` has the attempts that came before this one in its process.
    pub fn add_attempt(
        &mut self,
        attempt: Attempt,
        earlier: &[FinishedAttempt],
        shared: &mut SharedRunState,
    ) {
        let Some((position, tally)) = self.current().and_then(|at| self.tallies.remove_entry(&at))
        else {
            return;
        };
        self.tests.pop_front();
        let (test, mut tally) = (shared.plan.test(position), tally);
        let Some(result) = tally.add(test, attempt) else {
            // A script of another framework goes on to its end before any test of it runs again.
            let is_in_script = |&&next: &&usize| test.shares_script(shared.plan.test(next));
            let rest = self.tests.iter().take_while(is_in_script).count();
            self.tests.insert(rest, position);
            self.tallies.insert(position, tally);
            return;
        };
        let has_failed = result.status.failed();
        match &mut self.purpose {
            Purpose::Results => {
                if has_failed && shared.options.diagnose.is_some() {
                    let earlier = earlier.iter().map(|attempt| attempt.position);
                    shared.diagnosis.add(position, self.host, earlier);
                }
                shared.finish_test(position, result);
            }
            Purpose::Leaks(_, passed) => passed.extend((!has_failed).then_some(position)),
            Purpose::Cause { failed, .. } => *failed = self.tests.is_empty().then_some(has_failed),
        }
    }

    pub fn add_end(&mut self, end: ProcessEnd, lifetime: Duration) {
        match &mut self.purpose {
            Purpose::Results if end.is_free_of_leaks() => {}
            Purpose::Results | Purpose::Leaks(..) => self.ends.push(end),
            Purpose::Cause { took, .. } => *took += lifetime,
        }
    }

    /// For when the worker is done.
    pub fn hand_in(self, shared: &mut SharedRunState) {
        match self.purpose {
            Purpose::Results => shared.leaks.add_first_run(self.host, self.ends),
            Purpose::Leaks(rerun, _) if shared.stopped => shared.leaks.add_stopped(rerun.tests),
            Purpose::Cause { .. } if shared.stopped => {}
            Purpose::Leaks(rerun, passed) => shared.leaks.add_rerun(&rerun, self.ends, &passed),
            Purpose::Cause { failed, took } => {
                let (plan, options) = (&shared.plan, &shared.options);
                (shared.diagnosis).learn(failed, took, plan, options, &mut shared.outcomes);
            }
        }
    }
}
