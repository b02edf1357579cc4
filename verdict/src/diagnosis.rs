//! Finds the earlier test that made a test fail: the test is tried alone, and then after ever fewer
//! of the tests that came before it. Whatever that shows, the test stays failed.

use std::collections::BTreeMap;
use std::time::Duration;

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::select::shuffle;
use gdextest_protocol::settings::Host;
use gdextest_protocol::text::count;

use crate::options::Options;
use crate::outcomes::Outcomes;
use crate::plan::Plan;

/// No process is started whose tests would take the search past this.
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// Only the first failures of a run are looked into.
const MAX_TESTS: usize = 25;
const MAX_NAMED: usize = 5;

/// Tests to run once each in a new process, to see whether the last of them fails.
pub struct Trial {
    pub host: Host,
    pub tests: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Alone,
    AfterAll,
    /// With the part that starts at this index left out.
    Without(usize),
    /// Once more, so that a test that fails at random accuses no other.
    AloneAgain,
}

struct Search {
    host: Host,
    /// The fewest earlier tests that it is known to fail after.
    earlier: Vec<usize>,
    stage: Stage,
    /// How many of `earlier` are left out at a time.
    part: usize,
}

#[derive(Default)]
pub struct Diagnosis {
    /// By the position of the failed test. The first is under way.
    searches: BTreeMap<usize, Search>,
    finished: usize,
    spent: Duration,
}

impl Diagnosis {
    /// `earlier` ran before the failed attempt, in its process.
    pub fn add(&mut self, position: usize, host: Host, earlier: impl Iterator<Item = usize>) {
        let is_late = |(&last, _): (&usize, _)| last < position;
        if self.searches.len() >= MAX_TESTS && self.searches.last_key_value().is_some_and(is_late) {
            return;
        }
        let mut earlier: Vec<usize> = earlier.filter(|&other| other != position).collect();
        earlier.dedup();
        if !earlier.is_empty() {
            let search = Search {
                host,
                part: earlier.len().div_ceil(2),
                earlier,
                stage: Stage::Alone,
            };
            self.searches.insert(position, search);
        }
    }

    pub fn next_trial(
        &mut self,
        plan: &Plan,
        options: &Options,
        outcomes: &mut Outcomes,
    ) -> Option<Trial> {
        loop {
            let (&position, search) = self.searches.first_key_value()?;
            let tests = [search.tests_before(), vec![position]].concat();
            let cost: Duration = tests.iter().map(|&test| outcomes.duration(test)).sum();
            if self.finished < MAX_TESTS && self.spent + cost < TIME_LIMIT {
                let host = search.host;
                return Some(Trial { host, tests });
            }
            let cause = match search.stage {
                Stage::Alone => None,
                Stage::AfterAll => Some(Failure::nowhere(
                    Kind::Order,
                    "it passes alone; there was no time to look for an earlier test as the cause",
                )),
                _ => Some(search.accuse(position, plan, options)),
            };
            self.finish(cause, outcomes);
        }
    }

    /// `failed` is about the trial's last test, and is `None` if that did not get to run.
    pub fn learn(
        &mut self,
        failed: Option<bool>,
        took: Duration,
        plan: &Plan,
        options: &Options,
        outcomes: &mut Outcomes,
    ) {
        self.spent += took;
        let Some(mut entry) = self.searches.first_entry() else {
            return;
        };
        let (position, search) = (*entry.key(), entry.get_mut());
        let unsteady =
            |how: &str| Some(Failure::nowhere(Kind::Unsteady, format!("unsteady: {how}")));
        let cause = match (search.stage, failed) {
            (_, None) | (Stage::Alone, Some(true)) => None,
            (Stage::Alone, _) => return search.stage = Stage::AfterAll,
            (Stage::AfterAll, Some(false)) => {
                unsteady("it passed when run again, both alone and after the same tests")
            }
            (Stage::AfterAll, _) => return search.leave_out(0),
            (Stage::Without(start), Some(false)) => return search.leave_out(start + search.part),
            (Stage::Without(start), _) => {
                search.earlier = search.tests_before();
                return search.leave_out(start);
            }
            (Stage::AloneAgain, Some(true)) => {
                unsteady("run alone, it passed once and failed once")
            }
            (Stage::AloneAgain, _) => Some(search.accuse(position, plan, options)),
        };
        self.finish(cause, outcomes);
    }

    fn finish(&mut self, cause: Option<Failure>, outcomes: &mut Outcomes) {
        self.finished += 1;
        if let (Some((position, _)), Some(cause)) = (self.searches.pop_first(), cause) {
            outcomes.add_cause(position, cause);
        }
    }
}

impl Search {
    fn tests_before(&self) -> Vec<usize> {
        let mut tests = self.earlier.clone();
        match self.stage {
            Stage::Alone | Stage::AloneAgain => tests.clear(),
            Stage::AfterAll => {}
            Stage::Without(start) => drop(tests.drain(start..tests.len().min(start + self.part))),
        }
        tests
    }

    /// Goes on from `start`, with smaller parts once it has tried each. So it also finds several
    /// tests that cause the failure only together.
    fn leave_out(&mut self, start: usize) {
        let left = self.earlier.len();
        self.stage = if start < left && self.part < left {
            Stage::Without(start)
        } else if self.part > 1 && left > 1 {
            self.part = self.part.min(left).div_ceil(2);
            Stage::Without(0)
        } else {
            Stage::AloneAgain
        };
    }

    fn accuse(&self, position: usize, plan: &Plan, options: &Options) -> Failure {
        let id = |&position: &usize| plan.test(position).id();
        let named: Vec<String> = self.earlier.iter().take(MAX_NAMED).map(id).collect();
        let mut message = format!("it passes alone, and fails after {}", named.join(" and "));
        let tests = [self.earlier.clone(), vec![position]].concat();
        match self.earlier.len() - named.len() {
            0 => message += &format!("\nTo see it: {}", command(&tests, plan, options)),
            more => message += &format!(" and {}", count(more, "other test")),
        }
        Failure::nowhere(Kind::Order, message)
    }
}

/// The command that runs these tests in this order, in one process.
fn command(tests: &[usize], plan: &Plan, options: &Options) -> String {
    let mut words = options.diagnose.clone().unwrap_or_default();
    let wanted: Vec<usize> = tests.iter().map(|&position| plan.order[position]).collect();
    let mut registered = wanted.clone();
    registered.sort_unstable();
    let gives_order = |&seed: &u32| {
        let mut order = registered.clone();
        shuffle(&mut order, seed);
        order == wanted
    };
    let seed = (1..100_000)
        .find(gives_order)
        .filter(|_| wanted != registered);
    words.extend(seed.map(|seed| format!("--shuffle={seed}")));
    words.extend((options.jobs.max(options.real_time_jobs) > 1).then(|| "-j1".to_owned()));
    let ids: Vec<String> = tests.iter().map(|&at| plan.test(at).id()).collect();
    words.extend(["--filter".to_owned(), ids.join(",")]);
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
