//! Which tests run, in what order, and which may run side by side.

use std::collections::{HashMap, HashSet, VecDeque};

use gdextest_protocol::results::{PlanInfo, TestResult, digest_of_set};
use gdextest_protocol::select::wildcard_match;
use gdextest_protocol::settings::{Host, Level};
use gdextest_protocol::test::{EDITOR_TAG, Isolate, Test, check_unique};

use crate::options::{Mode, Options};
use crate::refusal::Refusal;

#[derive(Default)]
pub struct Plan {
    /// Every test of the library, as the runtime listed them.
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
        let needs = |index: usize| {
            let test = &listed[index];
            let is_alone = alone.contains(test.suite.as_str());
            match options.mode {
                Mode::ByHand => (options.host, false),
                _ if test.has_tag(EDITOR_TAG) => (Host::Editor, is_alone),
                _ => (options.host, is_alone),
            }
        };
        let mut order = selected.order;
        if options.reverse {
            order.reverse();
        }
        order.sort_by_cached_key(|&index| {
            (needs(index), !options.first.contains(&listed[index].id()))
        });

        let parallel = options.jobs > 1;
        let positions: Vec<usize> = (0..order.len()).collect();
        let same_wave = |&a: &usize, &b: &usize| {
            let (a, b) = (needs(order[a]), needs(order[b]));
            a.0 == b.0 && (a.1 == b.1 || !parallel)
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
            let suite = |position: usize| listed[order[position]].suite.as_str();
            let batches = if parallel && !is_alone {
                by_suite(&positions, suite)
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

    /// Whether an attempt at `next` may run in the process that has just run one at `last`.
    pub fn may_follow(&self, last: usize, next: usize, options: &Options) -> bool {
        let tests = [self.test(last), self.test(next)];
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
        let lacks_editor = options.mode == Mode::ByHand && options.host != Host::Editor;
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

fn by_suite<'a>(positions: &[usize], suite: impl Fn(usize) -> &'a str) -> Vec<Vec<usize>> {
    let mut batch_of_suite = HashMap::new();
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for &position in positions {
        let batch = *batch_of_suite.entry(suite(position)).or_insert_with(|| {
            batches.push(Vec::new());
            batches.len() - 1
        });
        batches[batch].push(position);
    }
    batches
}
