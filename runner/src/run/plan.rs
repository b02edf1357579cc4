//! Which tests run, in what order, and which may run side by side.

use std::collections::{HashMap, HashSet};

use gdextest_protocol::results::PlanInfo;
use gdextest_protocol::select::wildcard_match;
use gdextest_protocol::test::{EDITOR_TAG, Test, check_unique};

use super::RunOptions;
use crate::config::{Config, Host};
use crate::files::digest_of_set;
use crate::{Error, Result};

pub struct Plan {
    /// Every test of the library, as the runtime listed them.
    pub tests: Vec<Test>,
    /// Indices into `tests`, in the order of the report. A position in this list is a slot.
    pub order: Vec<usize>,
    pub waves: Vec<Wave>,
    pub info: PlanInfo,
}

/// Batches that may run at the same time, each in its own order, in one kind of engine process.
pub struct Wave {
    pub host: Host,
    pub batches: Vec<Vec<usize>>,
}

impl Plan {
    pub fn new(tests: Vec<Test>, config: &Config, options: &RunOptions) -> Result<Self> {
        check_unique(&tests)?;
        let selected = options.selection.apply(&tests);
        if selected.matching.is_empty() {
            return Err(Error::NothingSelected(tests.len()));
        }
        let is_alone = |test: &&Test| {
            test.alone
                || config
                    .test
                    .alone
                    .iter()
                    .any(|suite| wildcard_match(suite, &test.suite))
        };
        let alone: HashSet<&str> = tests
            .iter()
            .filter(is_alone)
            .map(|test| test.suite.as_str())
            .collect();
        let kind = |index: usize| {
            let test = &tests[index];
            let host = if test.has_tag(EDITOR_TAG) {
                Host::Editor
            } else {
                config.host.mode
            };
            (host, alone.contains(test.suite.as_str()))
        };
        let mut order = selected.order;
        if options.reverse {
            order.reverse();
        }
        order.sort_by_cached_key(|&index| {
            (kind(index), !options.first.contains(&tests[index].id()))
        });

        let parallel = options.jobs > 1;
        let slots: Vec<usize> = (0..order.len()).collect();
        let same_wave = |&a: &usize, &b: &usize| {
            let (a, b) = (kind(order[a]), kind(order[b]));
            a.0 == b.0 && (a.1 == b.1 || !parallel)
        };
        let waves = slots.chunk_by(same_wave).map(|slots| {
            let (host, is_alone) = kind(order[slots[0]]);
            let suite = |slot: usize| tests[order[slot]].suite.as_str();
            Wave {
                host,
                batches: if parallel && !is_alone {
                    by_suite(slots, suite)
                } else {
                    vec![slots.to_vec()]
                },
            }
        });
        let waves = waves.collect();
        let digest = digest_of_set(selected.matching.iter().map(|&index| tests[index].id()));
        Ok(Self {
            info: PlanInfo {
                tests: selected.matching.len(),
                digest,
            },
            tests,
            order,
            waves,
        })
    }

    pub fn test(&self, slot: usize) -> &Test {
        &self.tests[self.order[slot]]
    }
}

fn by_suite<'a>(slots: &[usize], suite: impl Fn(usize) -> &'a str) -> Vec<Vec<usize>> {
    let mut positions = HashMap::new();
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for &slot in slots {
        let position = *positions.entry(suite(slot)).or_insert_with(|| {
            batches.push(Vec::new());
            batches.len() - 1
        });
        batches[position].push(slot);
    }
    batches
}
