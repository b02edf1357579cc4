//! Which tests run, and in what order: filter, then shard, then shuffle.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::target::{FileTarget, is_rust_path_of};
use crate::test::Test;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    pub filter: Filter,
    /// Pieces of text, one of which must be in the id, or be the test's Rust path.
    pub fragments: Vec<String>,
    /// Those of the fragments that name a file, and so select its tests as well.
    pub files: Vec<FileTarget>,
    /// What a Rust path may begin with.
    pub crate_name: String,
    pub tags: Vec<String>,
    pub skip_tags: Vec<String>,
    /// When set, only these ids.
    pub only: Option<HashSet<String>>,
    pub only_ignored: bool,
    pub shard: Option<Shard>,
    pub shuffle: Option<u32>,
}

/// Indices into the registered tests.
#[derive(Debug, PartialEq, Eq)]
pub struct Selected {
    /// What all shards together run, in registration order.
    pub matching: Vec<usize>,
    /// What this shard runs, in the order to run it.
    pub order: Vec<usize>,
}

impl Selection {
    pub fn apply(&self, tests: &[Test]) -> Selected {
        let matching: Vec<usize> = (0..tests.len())
            .filter(|&index| self.matches(&tests[index]))
            .collect();
        let mut order = matching.clone();
        if let Some(shard) = self.shard {
            order.retain(|&index| shard.holds(&tests[index]));
        }
        if let Some(seed) = self.shuffle {
            shuffle(&mut order, seed);
        }
        Selected { matching, order }
    }

    /// Whether it leaves out no test, whichever there are.
    pub fn is_of_all(&self) -> bool {
        let all = Self {
            crate_name: self.crate_name.clone(),
            shuffle: self.shuffle,
            ..Self::default()
        };
        *self == all
    }

    /// The first of `files` whose word selects none of the tests, whatever else is asked of them.
    pub fn file_without_tests(&self, tests: &[Test]) -> Option<&FileTarget> {
        self.files.iter().find(|file| {
            !tests.iter().any(|test| {
                let is_named = |(suite, name)| self.is_word_for(&file.word, suite, name);
                file.holds(test) || names_of(test).any(is_named)
            })
        })
    }

    fn matches(&self, test: &Test) -> bool {
        let is_in_file = self.files.iter().any(|file| file.holds(test));
        let is_named = names_of(test).any(|(suite, name)| {
            let id = format!("{suite}.{name}");
            let is_word = |word: &str| self.is_word_for(word, suite, name);
            self.filter.accepts([&id, suite, name])
                && (is_in_file || none_or_any(&self.fragments, is_word))
                && self.only.as_ref().is_none_or(|ids| ids.contains(&id))
        });
        // Nobody knows the tags of a broken script's tests, so any of them may be wanted.
        if test.broken.is_some() {
            return is_named;
        }
        is_named
            && none_or_any(&self.tags, |tag| test.has_tag(tag))
            && !self.skip_tags.iter().any(|tag| test.has_tag(tag))
            && (!self.only_ignored || test.ignored.is_some())
    }

    fn is_word_for(&self, word: &str, suite: &str, name: &str) -> bool {
        format!("{suite}.{name}").contains(word)
            || is_rust_path_of(word, &self.crate_name, suite, name)
    }
}

/// Its own suite and name, and for a broken script those of the tests that it seems to have.
fn names_of(test: &Test) -> impl Iterator<Item = (&str, &str)> {
    let inside = test.broken.iter().flat_map(|broken| &broken.tests);
    let inside = inside.map(|(suite, name)| (suite.as_str(), name.as_str()));
    inside.chain([(test.suite.as_str(), test.name.as_str())])
}

fn none_or_any(items: &[String], hits: impl Fn(&str) -> bool) -> bool {
    items.is_empty() || items.iter().any(|item| hits(item))
}

/// Patterns with `*` and `?`, matched against a test's id, suite and name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    wanted: Vec<String>,
    unwanted: Vec<String>,
}

impl Filter {
    /// Adds a comma-separated list. A leading `-` excludes.
    pub fn add(&mut self, patterns: &str) {
        for pattern in patterns.split(',').filter(|pattern| !pattern.is_empty()) {
            match pattern.strip_prefix('-') {
                Some(unwanted) => self.unwanted.push(unwanted.to_owned()),
                None => self.wanted.push(pattern.to_owned()),
            }
        }
    }

    fn accepts(&self, names: [&str; 3]) -> bool {
        let hits = |pattern: &str| names.iter().any(|name| wildcard_match(pattern, name));
        none_or_any(&self.wanted, hits) && !self.unwanted.iter().any(|pattern| hits(pattern))
    }
}

/// `*` is any run and `?` one byte. Only the last star is ever retried, which bounds the work.
pub fn wildcard_match(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let (mut p, mut t) = (0, 0);
    let mut retry = None;
    while t < text.len() {
        match (pattern.get(p), retry) {
            (Some(b'*'), _) => {
                p += 1;
                retry = Some((p, t + 1));
            }
            (Some(&byte), _) if byte == b'?' || byte == text[t] => (p, t) = (p + 1, t + 1),
            (_, Some(next)) => {
                (p, t) = next;
                retry = Some((p, t + 1));
            }
            (_, None) => return false,
        }
    }
    pattern[p..].iter().all(|&byte| byte == b'*')
}

/// Part `index` of `count`, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    fn holds(self, test: &Test) -> bool {
        test.hash() % self.count == self.index
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split_once('/')
            .and_then(|(index, count)| {
                Some((index.trim().parse().ok()?, count.trim().parse().ok()?))
            })
            .filter(|(index, count)| index < count)
            .map(|(index, count)| Self { index, count })
            .ok_or_else(|| format!("`{text}` is not a shard: write k/n with 0 <= k < n, as in 0/4"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

/// Reads a shuffle seed: any 32-bit integer, signed or not, where 0 stands for 1.
pub fn parse_shuffle_seed(text: &str) -> Result<u32, String> {
    text.parse()
        .or_else(|_| text.parse().map(i32::cast_unsigned))
        .map(|seed| seed.max(1))
        .map_err(|_| format!("`{text}` is not a seed: write a 32-bit integer"))
}

/// Fisher-Yates over a fixed generator, so that a printed seed gives the same order in every release.
pub fn shuffle<T>(items: &mut [T], seed: u32) {
    let mut state = seed;
    for count in (2..=items.len()).rev() {
        state = state.wrapping_mul(1_103_515_245).wrapping_add(12_345);
        items.swap(count - 1, (state >> 16) as usize % count);
    }
}
