//! Chooses the tests to run again, until each leak is down to one test.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem::take;

use gdextest_protocol::settings::{Checks, Host, Level};

use super::amount::Amount;
use super::baseline::{Baseline, Stage};
use super::sighting::{ProcessEnd, Rerun, Sighting};
use crate::options::Options;
use crate::outcomes::Outcomes;
use crate::plan::Plan;

/// Bounds the processes that are started to tell tests apart. A run that needs more is red.
const MAX_SPLITS: usize = 100;
/// More tests than this that each made a root are run again together, and not one by one.
const FEW: usize = 8;

/// Why a test's leaks are unknown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unchecked {
    NoCleanEnd,
    NoBaseline,
    FailedAgain,
    TooMany,
    Stopped,
}

/// A process that leaked more than the baseline, with that excess.
pub struct Excess {
    pub sighting: Sighting,
    pub leak: Amount,
    /// Its tests were not run again.
    pub is_untraced: bool,
    /// An object that leaks anyway may be holding all of it.
    pub may_be_held_by_baseline: bool,
}

#[derive(Default)]
pub struct Tracer {
    /// The ends of the processes that first ran the tests, by worker.
    first_runs: Vec<(Host, Vec<ProcessEnd>)>,
    unexamined: Vec<Sighting>,
    queue: VecDeque<(Host, Vec<usize>)>,
    /// Tests that made none of an excess, by its index. They run again only if the makers do not explain it.
    bystanders: Vec<(usize, Vec<usize>)>,
    /// Excesses that the baseline's objects may be holding. That is believed only if they show again.
    doubts: Vec<usize>,
    splits: usize,
    pub(super) baselines: BTreeMap<Host, Baseline>,
    /// Each comes before those of the processes that ran its tests again.
    pub(super) excesses: Vec<Excess>,
    /// What each guilty test leaked, by its position in the plan.
    pub(super) blamed: BTreeMap<usize, Amount>,
    pub(super) unchecked: BTreeMap<usize, Unchecked>,
    pub(super) left_objects: BTreeSet<usize>,
}

/// What the tracer reads of the run.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub plan: &'a Plan,
    pub outcomes: &'a Outcomes,
    pub options: &'a Options,
}

impl Facts<'_> {
    fn is_checked(self, position: usize) -> bool {
        let level = self.options.checks_of(self.plan.test(position)).leaks;
        level != Level::Ignore && self.outcomes.has_passed(position)
    }
}

impl Tracer {
    pub fn add_first_run(&mut self, host: Host, ends: Vec<ProcessEnd>) {
        self.first_runs.push((host, ends));
    }

    /// `passed` has the tests that did so this time too.
    pub fn add_rerun(&mut self, rerun: &Rerun, ends: Vec<ProcessEnd>, passed: &[usize]) {
        let passed: BTreeSet<&usize> = passed.iter().collect();
        let failed = rerun.tests.iter().filter(|test| !passed.contains(test));
        self.unchecked
            .extend(failed.map(|&test| (test, Unchecked::FailedAgain)));
        let mut sightings =
            (ends.into_iter()).map(|end| Sighting::new(rerun.host, end, Some(rerun), |_| true));
        if let Some(index) = rerun.repeats {
            let as_is = &self.baselines.entry(rerun.host).or_default().as_is;
            let mut leaks = sightings.filter_map(|sighting| sighting.leak);
            self.excesses[index].may_be_held_by_baseline =
                leaks.any(|leak| !leak.without(as_is).is_empty());
            return;
        }
        if !rerun.tests.is_empty() {
            return self.unexamined.extend(sightings);
        }
        let baseline = self.baselines.entry(rerun.host).or_default();
        baseline.learn(sightings.next().and_then(|sighting| sighting.leak));
        if baseline.stage != Stage::Known {
            self.queue.push_front((rerun.host, Vec::new()));
        }
    }

    /// `running` has the tests of the reruns that are under way.
    pub fn next_rerun(&mut self, facts: Facts, running: &[&[usize]]) -> Option<Rerun> {
        self.take_first_runs(facts);
        for sighting in take(&mut self.unexamined) {
            let checks = facts.options.checks_in(sighting.host);
            self.examine(sighting, checks);
        }
        while self.queue.is_empty() && running.is_empty() {
            let Some((index, tests)) = self.bystanders.pop() else {
                return self.next_doubt();
            };
            let Excess { sighting, leak, .. } = &self.excesses[index];
            let blamed = sighting.tests.iter().filter_map(|at| self.blamed.get(at));
            if !leak.is_covered_by(blamed) {
                self.split_off(sighting.host, tests);
            }
        }
        let (host, tests) = self.queue.pop_front_if(|(_, tests)| {
            let mut running = running.iter();
            running.all(|others| facts.plan.may_overlap(tests, others))
        })?;
        let free = self.baselines.entry(host).or_default().free.clone();
        Some(Rerun {
            host,
            tests,
            free,
            repeats: None,
        })
    }

    fn next_doubt(&mut self) -> Option<Rerun> {
        let index = self.doubts.pop().filter(|_| self.blamed.is_empty())?;
        let Sighting { host, tests, .. } = &self.excesses[index].sighting;
        Some(Rerun {
            host: *host,
            tests: tests.clone(),
            free: Vec::new(),
            repeats: Some(index),
        })
    }

    /// For tests that were to run again when the run was stopped.
    pub fn add_stopped(&mut self, tests: Vec<usize>) {
        self.leave_unchecked(tests, Unchecked::Stopped);
    }

    /// For when no more processes can be started.
    pub(super) fn give_up(&mut self, facts: Facts) {
        self.take_first_runs(facts);
        for (_, tests) in take(&mut self.queue) {
            self.add_stopped(tests);
        }
        for sighting in take(&mut self.unexamined) {
            match &sighting.leak {
                Some(_) => self.add_untraced(sighting),
                None => self.leave_unchecked(sighting.tests, Unchecked::NoCleanEnd),
            }
        }
    }

    /// The tests of one worker's processes that died are run again together.
    fn take_first_runs(&mut self, facts: Facts) {
        for (host, ends) in take(&mut self.first_runs) {
            let level = facts.options.checks_in(host).leaks;
            let mut died: Option<Sighting> = None;
            for end in ends {
                let left = end.attempts.iter().filter(|attempt| attempt.left_objects);
                self.left_objects
                    .extend(left.map(|attempt| attempt.position));
                let sighting = Sighting::new(host, end, None, |at| facts.is_checked(at));
                match (&sighting.leak, &mut died) {
                    _ if level == Level::Ignore => {}
                    // A warning is not worth running scripts again in real time.
                    (None, _) if level == Level::Warn && host.is_framework() => {}
                    (Some(leak), _) if leak.is_empty() => {}
                    (Some(_), _) => self.unexamined.push(sighting),
                    (None, None) => died = Some(sighting),
                    (None, Some(died)) => {
                        died.tests.extend(sighting.tests);
                        died.tests.dedup();
                        died.died_in_shutdown |= sighting.died_in_shutdown;
                    }
                }
            }
            self.unexamined.extend(died);
        }
    }

    fn examine(&mut self, sighting: Sighting, checks: Checks) {
        let needs_baseline = match &sighting.leak {
            None if sighting.tests.is_empty() => return,
            None => sighting.died_in_shutdown,
            // A warning is not worth running a green suite twice. The tests of another framework's
            // script share its state, so what one does alone says nothing.
            Some(_) if checks.leaks != Level::Fail || sighting.host.is_framework() => {
                return self.add_untraced(sighting);
            }
            Some(leak) => !leak.outside.is_empty() || !leak.rids.is_empty(),
        };
        let baseline = self.baselines.entry(sighting.host).or_default();
        if needs_baseline && baseline.stage == Stage::Unasked {
            baseline.stage = Stage::Measuring;
            self.queue.push_front((sighting.host, Vec::new()));
        }
        if needs_baseline && baseline.stage != Stage::Known {
            return self.unexamined.push(sighting);
        }
        let Some(leak) = &sighting.leak else {
            return self.examine_death(sighting);
        };
        if needs_baseline && baseline.never_quits {
            self.leave_unchecked(sighting.tests.clone(), Unchecked::NoBaseline);
            return self.add_untraced(sighting);
        }
        let leak = leak.without(baseline.amount(sighting.was_freed));
        let may_be_held_by_baseline = !baseline.free.is_empty() && !sighting.was_freed;
        let has_other_root = baseline.amount(sighting.was_freed).outside.has_root();
        if !leak.is_empty() {
            self.examine_excess(
                Excess {
                    sighting,
                    leak,
                    is_untraced: false,
                    may_be_held_by_baseline,
                },
                has_other_root,
            );
        }
    }

    fn examine_death(&mut self, sighting: Sighting) {
        let Sighting { host, tests, .. } = sighting;
        let baseline = self.baselines.entry(host).or_default();
        if sighting.died_in_shutdown && baseline.never_quits {
            self.leave_unchecked(tests, Unchecked::NoCleanEnd);
        } else if sighting.died_in_shutdown && sighting.was_freed {
            // Perhaps of what we freed.
            baseline.free.clear();
            self.queue.push_back((host, tests));
        } else if sighting.rerun_of != Some(tests.len()) {
            self.queue.push_back((host, tests));
        } else if tests.len() == 1 {
            self.leave_unchecked(tests, Unchecked::NoCleanEnd);
        } else {
            self.halve(host, tests);
        }
    }

    /// `has_other_root` says that the baseline has one that could not be freed.
    fn examine_excess(&mut self, excess: Excess, has_other_root: bool) {
        let Excess { sighting, leak, .. } = &excess;
        let (host, tests) = (sighting.host, &sighting.tests);
        let has_unnamed = leak.by_test.values().any(|made| made.has_unnamed())
            || (leak.outside.has_unnamed() && tests.len() == 1);
        let is_unclear = match sighting.rerun_of {
            None => sighting.has_excuse() || has_unnamed,
            Some(asked) => sighting.has_excuse() && tests.len() < asked,
        };
        let (roots, others): (Vec<usize>, Vec<usize>) =
            (tests.iter()).partition(|&&at| leak.makes_root(at) && !sighting.excused.contains(&at));
        match tests[..] {
            [] => {}
            _ if is_unclear || excess.may_be_held_by_baseline => {
                if excess.may_be_held_by_baseline && !sighting.has_excuse() {
                    self.doubts.push(self.excesses.len());
                }
                self.queue.push_back((host, tests.clone()));
            }
            // What a flaky test's failed attempt left may be holding the rest.
            [only] if !leak.excused.is_empty() && !leak.makes_root(only) => {}
            [only] if has_other_root && !leak.by_test.is_empty() && !leak.makes_root(only) => {}
            [only] => drop(self.blamed.insert(only, leak.clone())),
            // Too many to try one by one. Each is blamed for the roots that it made, in the end.
            _ if roots.len() > FEW && others.is_empty() => {}
            _ => {
                let is_suspect =
                    |at: &usize| leak.by_test.contains_key(at) || sighting.excused.contains(at);
                let (suspects, bystanders): (Vec<usize>, Vec<usize>) =
                    others.into_iter().partition(is_suspect);
                let are_many = suspects.len() > FEW && roots.is_empty() && !has_other_root;
                if bystanders.len() == tests.len() {
                    self.halve(host, bystanders);
                } else if are_many && tests.is_sorted() {
                    // A test can hold only what earlier ones made, so what leaks in both orders is its maker's.
                    self.split_off(host, suspects.into_iter().rev().collect());
                    self.bystanders.push((self.excesses.len(), bystanders));
                } else if are_many && leak.outside.is_empty() && !sighting.has_excuse() {
                    self.blamed
                        .extend(suspects.iter().map(|&at| (at, leak.made_by(at))));
                    self.bystanders.push((self.excesses.len(), bystanders));
                } else {
                    let together = if roots.len() > FEW { roots.len() } else { 1 };
                    for group in roots.chunks(together).chain(suspects.chunks(1)) {
                        self.split_off(host, group.to_vec());
                    }
                    self.bystanders.push((self.excesses.len(), bystanders));
                }
            }
        }
        self.excesses.push(excess);
    }

    fn halve(&mut self, host: Host, mut tests: Vec<usize>) {
        let later = tests.split_off(tests.len() / 2);
        self.split_off(host, later);
        self.split_off(host, tests);
    }

    /// The latest group runs first, so that some leaks are traced to the end before the limit is met.
    fn split_off(&mut self, host: Host, tests: Vec<usize>) {
        if self.splits == MAX_SPLITS {
            self.leave_unchecked(tests, Unchecked::TooMany);
        } else if !tests.is_empty() {
            self.splits += 1;
            self.queue.push_front((host, tests));
        }
    }

    fn leave_unchecked(&mut self, tests: Vec<usize>, reason: Unchecked) {
        self.unchecked
            .extend(tests.into_iter().map(|test| (test, reason)));
    }

    fn add_untraced(&mut self, mut sighting: Sighting) {
        let baseline = self.baselines.entry(sighting.host).or_default();
        let leak = sighting.leak.take().unwrap_or_default();
        self.excesses.push(Excess {
            leak: leak.without(baseline.amount(sighting.was_freed)),
            may_be_held_by_baseline: baseline.amount(sighting.was_freed).outside.has_root(),
            sighting,
            is_untraced: true,
        });
    }
}
