//! The result file. Users store these: keys may be added at the end, never changed or removed.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::attachment::Attachment;
use crate::failure::Failure;
use crate::ids::IdLimits;
use crate::is_default;
use crate::select::Shard;
use crate::test::Test;

pub const FORMAT: u32 = 1;

/// The suite of the entries that stand for failures outside any test.
pub const RUN_SUITE: &str = "(run)";

const NOT_RUN: &str = "not run: the run stopped early";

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
    pub fn new(results: Vec<TestResult>, run: Option<Run>) -> Self {
        let outcomes = results
            .iter()
            .map(|result| format!("{} {}", result.id(), result.status));
        Self {
            totals: Totals::of(&results),
            digest: Some(digest_of_set(outcomes)),
            results,
            format: Some(FORMAT),
            run,
        }
    }

    /// Reads a stored file, which may be older than some of today's keys.
    pub fn from_json(text: &str) -> serde_json::Result<Self> {
        let mut file: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        for result in &mut file.results {
            // Before there was a key for it, the reason alone said that a test was not reached.
            result.not_run |= result.status == Status::Skipped && result.reason == NOT_RUN;
        }
        Ok(file)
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
    /// A hash of the sources and flags of the test build, wherever it was made. Older files lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_digest: Option<String>,
    /// The fixture's digest with LF line ends, and without reports and compilers' files that lie in
    /// the project. Left out where it equals `fixture_digest`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub portable_fixture_digest: Option<String>,
    /// The level of each check, as in the config. Older files lack it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub checks: BTreeMap<String, String>,
    /// What drew for the tests that render, such as `forward_plus, vulkan, llvmpipe (LLVM 15.0.6, 256 bits)`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renderer: Option<String>,
    /// Tells the instance ids in messages and output from other long numbers. It is not stored.
    #[serde(skip)]
    pub ids: IdLimits,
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
    /// It was planned and never reached. Its status is then `Skipped`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub not_run: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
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
            not_run: false,
            attachments: Vec::new(),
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

    pub fn not_run(test: &Test) -> Self {
        Self {
            not_run: true,
            ..Self::skipped(test, NOT_RUN.to_owned())
        }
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

    /// The test's own file, and those of its failures and warnings.
    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let findings = self.failures.iter_mut().chain(&mut self.warnings);
        findings
            .map(|finding| &mut finding.file)
            .chain([&mut self.file])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Startup,
    /// Those that another framework runs around a whole script.
    Hooks,
    Shutdown,
    Interrupted,
    Internal,
    Merge,
}

impl Phase {
    fn name(self) -> &'static str {
        match self {
            Self::Startup => "startup",
            Self::Hooks => "hooks",
            Self::Shutdown => "shutdown",
            Self::Interrupted => "interrupted",
            Self::Internal => "internal",
            Self::Merge => "merge",
        }
    }
}

/// A hash of a set of lines, whatever their order.
pub fn digest_of_set(lines: impl Iterator<Item = String>) -> String {
    let mut lines: Vec<String> = lines.collect();
    lines.sort_unstable();
    format!("{:x}", Sha256::digest(lines.join("\n")))
}
