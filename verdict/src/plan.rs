//! Which tests run, in what order, and which may run side by side.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

use gdextest_protocol::results::{PlanInfo, Status, TestResult, digest_of_set};
use gdextest_protocol::select::wildcard_match;
use gdextest_protocol::settings::{Host, HostKind, Level};
use gdextest_protocol::test::{EDITOR_TAG, Isolate, Test, check_unique};

use crate::options::{Mode, Options};
use crate::refusal::Refusal;

#[derive(Default)]
pub struct Plan {
    /// Every test. Those of our SDKs come first, as the runtime listed them, and the programs last.
    pub listed: Vec<Test>,
    /// Indices into `listed`, in the order of the report. A place in this list is a position.
    pub order: Vec<usize>,
    /// Those that have not begun.
    pub waves: VecDeque<Wave>,
    pub info: PlanInfo,
    /// The suites that run with no other.
    alone: HashSet<String>,
    /// The suites that share a process with no other.
    isolated: HashSet<String>,
}

/// Batches that may run at the same time, in one kind of engine process. A batch is a list of
/// positions that one worker runs in order.
pub struct Wave {
    pub host: Host,
    pub batches: VecDeque<Vec<usize>>,
}

impl Plan {
    pub fn new(listed: Vec<Test>, options: &Options) -> Result<Self, Refusal> {
        check_unique(&listed)?;
        if let Some(file) = options.selection.file_without_tests(&listed) {
            return Err(Refusal::no_test_in(file, &listed));
        }
        let selected = options.selection.apply(&listed);
        if selected.matching.is_empty() {
            return Err(Refusal::NothingSelected(listed.len()));
        }
        let is_alone = |test: &&Test| {
            let mut patterns = options.alone.iter();
            test.alone || patterns.any(|suite| wildcard_match(suite, &test.suite))
        };
        let alone: HashSet<String> = listed
            .iter()
            .filter(is_alone)
            .map(|test| test.suite.clone())
            .collect();
        let alone_scripts: HashSet<&String> = (listed.iter())
            .filter(|test| !test.script.is_empty() && alone.contains(&test.suite))
            .map(|test| &test.script)
            .collect();
        let needs = |index: usize| {
            let test = &listed[index];
            let is_alone = alone.contains(&test.suite) || alone_scripts.contains(&test.script);
            (
                options.host_of(test),
                is_alone && options.mode != Mode::ByHand,
            )
        };
        let mut order = selected.order;
        if options.reverse {
            order.reverse();
        }
        order.sort_by_cached_key(|&index| {
            (needs(index), !options.first.contains(&listed[index].id()))
        });
        keep_scripts_whole(&mut order, &listed);

        let is_parallel = |host| options.jobs_in(host) > 1;
        let positions: Vec<usize> = (0..order.len()).collect();
        let same_wave = |&a: &usize, &b: &usize| {
            let (a, b) = (needs(order[a]), needs(order[b]));
            a.0 == b.0 && (a.1 == b.1 || !is_parallel(a.0))
        };
        // Of RIDs the engine gives only counts, so an allowed leak would hide others in its process.
        let hides_leaks = |&position: &usize| {
            listed[order[position]].allow.leaks
                && options.mode == Mode::Supervised
                && options.settings.checks.leaks == Level::Fail
        };
        let groups = (positions.chunk_by(same_wave)).flat_map(|group| {
            <[Vec<usize>; 2]>::from(group.iter().copied().partition(hides_leaks))
        });
        let waves = groups.filter(|group| !group.is_empty()).map(|positions| {
            let (host, is_alone) = needs(order[positions[0]]);
            let batches = if is_parallel(host) && !is_alone {
                into_batches(&positions, |position| &listed[order[position]])
            } else {
                vec![positions]
            };
            Wave {
                host,
                batches: batches.into(),
            }
        });
        let waves = waves.collect();
        let isolates = |test: &&Test| test.isolate == Some(Isolate::Suite);
        let isolated = listed.iter().filter(isolates);
        let isolated = isolated.map(|test| test.suite.clone()).collect();
        let digest = digest_of_set(selected.matching.iter().map(|&index| listed[index].id()));
        Ok(Self {
            info: PlanInfo {
                tests: selected.matching.len(),
                digest,
            },
            listed,
            order,
            waves,
            alone,
            isolated,
        })
    }

    pub fn test(&self, position: usize) -> &Test {
        &self.listed[self.order[position]]
    }

    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.order.iter().map(|&index| &self.listed[index])
    }

    /// The index in `Options::programs` of the program at this position.
    pub fn program(&self, position: usize, options: &Options) -> usize {
        self.order[position] + options.programs.len() - self.listed.len()
    }

    /// Whether an attempt at `next` may run in the process that has just run one at `last`.
    pub fn may_follow(&self, last: usize, next: usize, options: &Options) -> bool {
        let tests = [self.test(last), self.test(next)];
        if tests[0].shares_script(tests[1]) {
            return true;
        }
        let is_apart = |test: &Test| {
            test.isolate == Some(Isolate::Test)
                || (tests[0].suite != tests[1].suite && self.isolated.contains(&test.suite))
        };
        options.mode == Mode::ByHand || !(options.isolate || tests.into_iter().any(is_apart))
    }

    /// Whether two lists of positions may run at the same time.
    pub fn may_overlap(&self, some: &[usize], others: &[usize]) -> bool {
        let suites = |positions: &[usize]| -> HashSet<&String> {
            positions.iter().map(|&at| &self.test(at).suite).collect()
        };
        let (some, others) = (suites(some), suites(others));
        some.is_disjoint(&others) && !some.union(&others).any(|&suite| self.alone.contains(suite))
    }

    /// The result of a test that is planned and still is not to be run, if this is one.
    pub fn left_out(&self, position: usize, options: &Options) -> Option<TestResult> {
        let test = self.test(position);
        if let Some(broken) = &test.broken {
            return Some(TestResult {
                failures: broken.failures.clone(),
                ..TestResult::of(test, Status::Fail)
            });
        }
        let lacks_editor = options.mode == Mode::ByHand && options.host.kind != HostKind::Editor;
        let reason = match test
            .ignored
            .as_deref()
            .filter(|_| !options.run_ignored && !options.insist_on.contains(&test.id()))
        {
            Some("") => "ignored".to_owned(),
            Some(reason) => format!("ignored: {reason}"),
            None if lacks_editor && test.has_tag(EDITOR_TAG) => {
                "needs the editor: add --editor".to_owned()
            }
            None => return None,
        };
        Some(TestResult::skipped(test, reason))
    }
}

/// A script of another framework runs where its first test would, with its tests in their own order.
fn keep_scripts_whole(order: &mut [usize], listed: &[Test]) {
    let mut first_places = HashMap::new();
    let places =
        order
            .iter()
            .enumerate()
            .map(|(place, &index)| match listed[index].script.as_str() {
                "" => (place, index),
                script => (*first_places.entry(script).or_insert(place), index),
            });
    let mut places: Vec<(usize, usize)> = places.collect();
    places.sort_unstable();
    for (slot, (_, index)) in order.iter_mut().zip(places) {
        *slot = index;
    }
}

/// One for each suite, or script of another framework. Those that will wait longest start first.
fn into_batches<'a>(positions: &[usize], test: impl Fn(usize) -> &'a Test) -> Vec<Vec<usize>> {
    let mut batch_of = HashMap::new();
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for &position in positions {
        let Test { suite, script, .. } = test(position);
        let whole = if script.is_empty() { suite } else { script };
        let batch = *batch_of.entry(whole).or_insert_with(|| {
            batches.push(Vec::new());
            batches.len() - 1
        });
        batches[batch].push(position);
    }
    batches.sort_by_key(|batch| Reverse(test(batch[0]).awaits));
    batches
}
