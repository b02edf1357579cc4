//! A registered test and its id.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Kind};
use crate::is_default;

/// Tests with this tag run in the editor.
pub const EDITOR_TAG: &str = "editor";
/// Tests with this tag run with a display and a renderer.
pub const RENDER_TAG: &str = "render";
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
    #[serde(skip_serializing_if = "is_default")]
    pub runner: Runner,
    /// For GUT and gdUnit4: the script that is run as a whole, from the Godot project's root.
    #[serde(skip_serializing_if = "is_default")]
    pub script: String,
    /// How many times that script awaits, which hints at how long it takes in real time.
    #[serde(skip_serializing_if = "is_default")]
    pub awaits: usize,
    /// Set for the entry that stands for a script whose tests could not be listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broken: Option<Box<BrokenScript>>,
}

/// What runs a test and judges its checks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Runner {
    #[default]
    Sdk,
    Gut,
    GdUnit4,
    Program,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BrokenScript {
    /// Why it is broken. Never empty.
    pub failures: Vec<Failure>,
    /// The message of every error that the engine logged while it was loaded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub logged: Vec<String>,
    /// The suite and name of each test that its text seems to have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tests: Vec<(String, String)>,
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

impl Failure {
    /// A failure at the line that declares the test.
    pub fn of_test(kind: Kind, test: &Test, message: impl Into<String>) -> Self {
        Self::at(kind, &test.file, test.line, message)
    }
}

impl Test {
    /// For the list that users get, which promises nothing about these.
    pub fn drop_internals(&mut self) {
        self.awaits = 0;
        if let Some(broken) = &mut self.broken {
            (broken.logged, broken.tests) = Default::default();
        }
    }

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

    /// Whether another framework runs the two as parts of one script.
    pub fn shares_script(&self, other: &Self) -> bool {
        !self.script.is_empty() && self.script == other.script
    }

    /// A stable hash of the id, or of the script that is run as a whole. Stored CI set-ups rely on
    /// it to keep each test in its shard.
    pub fn hash(&self) -> u32 {
        if !self.script.is_empty() {
            return fnv1a(&self.script);
        }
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
