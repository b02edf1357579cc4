//! The result file. Users store these: keys may be added at the end, never changed or removed.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::select::Shard;
use crate::test::{Test, is_default};

pub const FORMAT: u32 = 1;

/// The suite of the entries that stand for a failed start-up or shutdown, or an interrupted run.
pub const RUN_SUITE: &str = "(run)";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub totals: Totals,
    pub results: Vec<TestResult>,
    /// Missing in files that the C++ gdextest wrote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<Run>,
    /// A hash of every test's id and status, whatever their order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
}

impl Results {
    pub fn new(results: Vec<TestResult>) -> Self {
        Self {
            totals: Totals::of(&results),
            results,
            format: Some(FORMAT),
            run: None,
            digest: None,
        }
    }

    pub fn failed(&self) -> bool {
        self.totals.fail > 0
    }
}

/// What was run, and on what.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub engine: EngineInfo,
    /// The version of the runtime, which is that of gdextest.
    pub runtime: String,
    pub fixture_digest: String,
    /// SHA-256 of each compiled library, by its path in the fixture.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub libraries: BTreeMap<String, String>,
    pub seed: u32,
    pub shuffle: Option<u32>,
    pub shard: Option<Shard>,
    pub plan: PlanInfo,
    /// False when some planned test did not get to run.
    pub complete: bool,
    /// Findings outside any test that the config turned into warnings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Failure>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EngineInfo {
    /// As the running engine gave it; empty when it never did.
    pub version: String,
    pub pinned: bool,
}

/// The tests that all shards of a run share between them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlanInfo {
    pub tests: usize,
    pub digest: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub pass: usize,
    /// Includes the crashed.
    pub fail: usize,
    pub skip: usize,
    pub crashed: usize,
}

impl Totals {
    pub fn of(results: &[TestResult]) -> Self {
        let count = |status| {
            results
                .iter()
                .filter(|result| result.status == status)
                .count()
        };
        let crashed = count(Status::Crashed);
        Self {
            pass: count(Status::Pass),
            fail: count(Status::Fail) + crashed,
            skip: count(Status::Skipped),
            crashed,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Skipped,
    Fail,
    Crashed,
}

impl Status {
    pub fn failed(self) -> bool {
        self >= Self::Fail
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub suite: String,
    pub name: String,
    pub status: Status,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(default)]
    pub duration_ms: u64,
    #[serde(default)]
    pub retries: u32,
    #[serde(default)]
    pub failures: Vec<Failure>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub file: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub line: u32,
    /// It passed, but only on a later attempt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flaky: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Failure>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub output: String,
}

impl TestResult {
    fn new(suite: &str, name: &str, status: Status) -> Self {
        Self {
            suite: suite.to_owned(),
            name: name.to_owned(),
            status,
            reason: String::new(),
            duration_ms: 0,
            retries: 0,
            failures: Vec::new(),
            file: String::new(),
            line: 0,
            flaky: false,
            warnings: Vec::new(),
            output: String::new(),
        }
    }

    pub fn of(test: &Test, status: Status) -> Self {
        Self {
            file: test.file.clone(),
            line: test.line,
            ..Self::new(&test.suite, &test.name, status)
        }
    }

    pub fn skipped(test: &Test, reason: String) -> Self {
        Self {
            reason,
            ..Self::of(test, Status::Skipped)
        }
    }

    /// The result of a test that is marked `ignore`, if it is.
    pub fn ignored(test: &Test) -> Option<Self> {
        let reason = match test.ignored.as_deref()? {
            "" => "ignored".to_owned(),
            reason => format!("ignored: {reason}"),
        };
        Some(Self::skipped(test, reason))
    }

    /// A failed entry for a part of the run that is no test.
    pub fn of_phase(phase: Phase, failures: Vec<Failure>) -> Self {
        Self {
            failures,
            ..Self::new(RUN_SUITE, phase.name(), Status::Fail)
        }
    }

    pub fn is_test(&self) -> bool {
        self.suite != RUN_SUITE
    }

    pub fn id(&self) -> String {
        format!("{}.{}", self.suite, self.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Startup,
    Shutdown,
    Interrupted,
    Merge,
}

impl Phase {
    fn name(self) -> &'static str {
        match self {
            Self::Startup => "startup",
            Self::Shutdown => "shutdown",
            Self::Interrupted => "interrupted",
            Self::Merge => "merge",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Failure {
    /// Empty, with line 0, when the failure has no place.
    #[serde(default)]
    pub file: String,
    #[serde(default)]
    pub line: u32,
    pub message: String,
}

impl Failure {
    pub fn nowhere(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            ..Self::default()
        }
    }

    /// A failure at the line that declares the test.
    pub fn of_test(test: &Test, message: impl Into<String>) -> Self {
        Self {
            file: test.file.clone(),
            line: test.line,
            message: message.into(),
        }
    }

    /// The same place with other words.
    pub fn saying(&self, message: impl Into<String>) -> Self {
        Self {
            file: self.file.clone(),
            line: self.line,
            message: message.into(),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.file.is_empty() {
            write!(out, "{}:{}: ", self.file, self.line)?;
        }
        out.write_str(&self.message)
    }
}
