//! Turns what the tracer learned into failures. A leak that was seen once is never let go because it
//! did not show again.

use std::collections::{BTreeMap, BTreeSet};

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::Phase;
use gdextest_protocol::settings::{Checks, Level};
use gdextest_protocol::text::count;

use super::amount::Amount;
use super::tracer::{Excess, Facts, Tracer, Unchecked};
use crate::levels;
use crate::options::Options;
use crate::outcomes::Outcomes;
use crate::plan::Plan;

struct Conclusion<'a> {
    plan: &'a Plan,
    options: &'a Options,
    /// Those of the process whose leaks are being settled.
    checks: Checks,
    outcomes: &'a mut Outcomes,
    blamed: BTreeMap<usize, Amount>,
    /// Tests that a finding against the run already covers.
    reported: BTreeSet<usize>,
}

pub fn conclude(mut tracer: Tracer, plan: &Plan, options: &Options, outcomes: &mut Outcomes) {
    tracer.give_up(Facts {
        plan,
        outcomes,
        options,
    });
    let mut conclusion = Conclusion {
        plan,
        options,
        checks: options.settings.checks,
        outcomes,
        blamed: tracer.blamed,
        reported: (tracer.unchecked.iter())
            .filter(|(_, reason)| matches!(reason, Unchecked::TooMany | Unchecked::Stopped))
            .map(|(&position, _)| position)
            .collect(),
    };
    for (&host, baseline) in &tracer.baselines {
        conclusion.checks = options.checks_in(host);
        conclusion.add_outside_leak(baseline.as_is.of_no_test());
    }
    // The latest have the fewest tests.
    for excess in tracer.excesses.iter().rev() {
        conclusion.checks = options.checks_in(excess.sighting.host);
        if excess.is_untraced {
            conclusion.settle_untraced(excess);
        } else if !excess.may_be_held_by_baseline {
            conclusion.settle_traced(excess);
        }
    }
    for (&position, leak) in &conclusion.blamed {
        let (test, leak) = (plan.test(position), leak.of_test(position));
        let failure = Failure::of_test(leak.kind, test, leak.message);
        conclusion
            .outcomes
            .add_leak(position, options.checks_of(test).leaks, failure);
    }
    conclusion.report_unchecked(&tracer.unchecked, &tracer.left_objects);
}

impl Conclusion<'_> {
    fn add(&mut self, level: Level, failures: impl IntoIterator<Item = Failure>) {
        for failure in failures {
            (self.outcomes).add_outside(Phase::Shutdown, level, failure, "");
        }
    }

    fn add_outside_leak(&mut self, leak: impl IntoIterator<Item = Failure>) {
        let level = levels::outside(Kind::Leak, Phase::Shutdown, self.checks);
        self.add(level, leak);
    }

    fn blame_makers(&mut self, leak: &Amount, is_guilty: impl Fn(usize) -> bool) {
        for &position in leak.by_test.keys().filter(|&&at| is_guilty(at)) {
            (self.blamed.entry(position)).or_insert_with(|| leak.made_by(position));
        }
    }

    fn settle_traced(&mut self, Excess { sighting, leak, .. }: &Excess) {
        // As when one test fills a pool, and another takes from it and gives nothing back.
        let took_anothers = |&at: &usize| {
            let has_root = |alone: &Amount| alone.makes_root(at) || alone.outside.has_root();
            !leak.makes_root(at) && self.blamed.get(&at).is_some_and(has_root)
        };
        if !sighting.tests.iter().any(took_anothers) {
            self.blame_makers(leak, |at| leak.makes_root(at));
        }
        let is_known = |at| self.blamed.contains_key(at) || self.reported.contains(at);
        // A flaky test's failed attempt may be the holder, so a green run only warns of it.
        let is_doubtful =
            !sighting.has_sound && !leak.by_test.is_empty() && !self.outcomes.has_failure();
        if (is_doubtful || !sighting.has_excuse()) && !sighting.tests.iter().any(is_known) {
            self.reported.extend(&sighting.tests);
            let failure = self.unexplained(leak).into_iter().map(|failure| {
                let again = "running tests again did not show whose fault that is";
                failure.saying(format!("{}; {again}", failure.message))
            });
            let level = if sighting.has_excuse() {
                Level::Warn
            } else {
                self.checks.leaks
            };
            self.add(level, failure);
        }
    }

    /// With one process to go by, only a root is certainly its maker's fault.
    fn settle_untraced(&mut self, excess: &Excess) {
        let Excess { sighting, leak, .. } = excess;
        let made_root = leak.by_test.keys().any(|&at| leak.makes_root(at));
        let has_holder = made_root
            || leak.outside.has_root()
            || excess.may_be_held_by_baseline
            || sighting.has_excuse();
        let names_makers = sighting.tests.len() == 1 || self.checks.leaks == Level::Warn;
        let names_makers = names_makers && !has_holder;
        self.blame_makers(leak, |at| leak.makes_root(at) || names_makers);
        let mut rest = leak.clone();
        rest.by_test.retain(|at, _| !self.blamed.contains_key(at));
        if leak.outside.has_root() || (leak.by_test.is_empty() && !has_holder) {
            self.add_outside_leak(leak.outside_leak());
        }
        // No later process looks again at another framework's tests, so a doubt does not pass them.
        let is_last_look =
            sighting.host.is_framework() && self.blamed.is_empty() && !self.outcomes.has_failure();
        let level = |is_certain: bool| match is_certain || is_last_look {
            true => self.checks.leaks,
            false => Level::Warn,
        };
        let (of_objects, of_rids) = (
            level(!has_holder),
            level(!has_holder && leak.objects() == 0),
        );
        if !rest.by_test.is_empty() {
            self.add(of_objects, self.unexplained(&rest));
        }
        self.add(of_rids, leak.rid_leaks());
        if is_last_look && !leak.excused.is_empty() {
            let list = leak.excused.describe();
            let message =
                format!("leak: objects from a test's failed attempt were never freed: {list}");
            self.add(
                self.checks.leaks,
                Some(Failure::nowhere(Kind::Leak, message)),
            );
        }
    }

    fn unexplained(&self, leak: &Amount) -> Vec<Failure> {
        let Some((&maker, made)) = leak.by_test.first_key_value() else {
            return leak.of_no_test();
        };
        let (id, list) = (self.plan.test(maker).id(), made.describe());
        let others = match leak.by_test.len() - 1 {
            0 => String::new(),
            more => format!(", and more from {}", count(more, "other test")),
        };
        let message = format!("leak: something still held objects that {id} made: {list}{others}");
        vec![Failure::nowhere(Kind::Leak, message)]
    }

    /// A test that could not be checked is not passed on trust. In a run that is red anyway, that is a warning.
    fn report_unchecked(&mut self, unchecked: &BTreeMap<usize, Unchecked>, left: &BTreeSet<usize>) {
        let mut groups: BTreeMap<(Level, Unchecked), Vec<usize>> = BTreeMap::new();
        let is_red = self.outcomes.has_failure();
        for (&position, &reason) in unchecked {
            let checks = self.options.checks_of(self.plan.test(position));
            // The user has allowed the engine to end badly, and this test left no object to leak.
            let is_allowed = reason == Unchecked::NoCleanEnd
                && checks.shutdown != Level::Fail
                && !left.contains(&position);
            let level = if is_red || is_allowed {
                Level::Warn
            } else {
                checks.leaks
            };
            if !self.blamed.contains_key(&position) {
                groups.entry((level, reason)).or_default().push(position);
            }
        }
        for ((level, reason), tests) in groups {
            let why = match reason {
                Unchecked::NoCleanEnd => "the engine never quit cleanly",
                Unchecked::NoBaseline => "with no test to run, the engine did not quit cleanly",
                Unchecked::FailedAgain => {
                    "it takes a second run in a new process, and that run did not pass"
                }
                Unchecked::Stopped => {
                    "something leaked, and the run was stopped before that was traced"
                }
                Unchecked::TooMany => "there were too many leaks to trace",
            };
            let first = self.plan.test(tests[0]).id();
            let message = match tests.len() {
                1 => format!("{first} could not be checked for leaks: {why}"),
                many => format!(
                    "{many} tests could not be checked for leaks, {first} among them: {why}"
                ),
            };
            self.add(level, Some(Failure::nowhere(Kind::Unchecked, message)));
        }
    }
}
