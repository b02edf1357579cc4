//! The one stream that every reporter reads. Events come as they happen, so those of tests that run
//! side by side are interleaved. A `position` is a test's place in the list of `Planned`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::failure::Failure;
use crate::results::{Results, Run, TestResult};
use crate::test::Test;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Planned {
        run: Box<Run>,
        tests: Vec<PlannedTest>,
    },
    Started {
        position: usize,
    },
    Slow {
        position: usize,
        elapsed_ms: u64,
    },
    Finished {
        position: usize,
        result: TestResult,
    },
    /// A new result for a finished test, whose leak showed when the engine quit.
    Amended {
        position: usize,
        result: TestResult,
    },
    /// Running a failed test again has added this to its failures.
    Explained {
        position: usize,
        cause: Failure,
    },
    /// Tests begin to run again, to see whose a leak is.
    TracingLeaks,
    /// A failure outside the tests, as the entry that the results will have for it.
    RunFailed {
        entry: TestResult,
    },
    Ended {
        results: Arc<Results>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlannedTest {
    pub suite: String,
    pub name: String,
    pub file: String,
    pub line: u32,
    pub tags: Vec<String>,
}

impl PlannedTest {
    pub fn of(test: &Test) -> Self {
        Self {
            suite: test.suite.clone(),
            name: test.name.clone(),
            file: test.file.clone(),
            line: test.line,
            tags: test.tags.clone(),
        }
    }

    pub fn id(&self) -> String {
        format!("{}.{}", self.suite, self.name)
    }
}
