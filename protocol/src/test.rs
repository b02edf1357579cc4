//! A registered test and its id.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

/// Tests with this tag run in the editor.
pub const EDITOR_TAG: &str = "editor";
/// Tests with this tag get further attempts.
pub const FLAKY_TAG: &str = "flaky";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Test {
    pub suite: String,
    pub name: String,
    pub file: String,
    pub line: u32,
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u64>,
    /// The reason, perhaps empty, why the test runs only when asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignored: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub real_time: bool,
    /// No other suite may run while this test's suite does.
    #[serde(skip_serializing_if = "is_default")]
    pub alone: bool,
    /// What gets an engine process to itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub isolate: Option<Isolate>,
    #[serde(skip_serializing_if = "is_default")]
    pub allow: Allow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Isolate {
    Test,
    Suite,
}

/// The checks that a test switches off for itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allow {
    pub errors: bool,
    pub panics: bool,
    pub leaks: bool,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Test {
    pub fn id(&self) -> String {
        format!("{}.{}", self.suite, self.name)
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own.eq_ignore_ascii_case(tag))
    }

    /// The engine's random seed for this test. It depends on nothing that ran before.
    pub fn seed(&self, run_seed: u32) -> i64 {
        (i64::from(run_seed) << 32) | i64::from(self.hash())
    }

    /// A stable hash of the id. Stored CI set-ups rely on it to keep each test in its shard.
    pub fn hash(&self) -> u32 {
        fnv1a(&self.suite) ^ fnv1a(&self.name).wrapping_mul(2_654_435_761)
    }
}

fn fnv1a(text: &str) -> u32 {
    text.bytes().fold(2_166_136_261, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(16_777_619)
    })
}

#[derive(Debug, thiserror::Error)]
#[error("two tests have the id `{id}`: {first} and {second}")]
pub struct DuplicateId {
    id: String,
    first: String,
    second: String,
}

pub fn check_unique(tests: &[Test]) -> Result<(), DuplicateId> {
    let place = |test: &Test| format!("{}:{}", test.file, test.line);
    let mut seen = HashMap::with_capacity(tests.len());
    for test in tests {
        if let Some(first) = seen.insert((&test.suite, &test.name), test) {
            return Err(DuplicateId {
                id: test.id(),
                first: place(first),
                second: place(test),
            });
        }
    }
    Ok(())
}
