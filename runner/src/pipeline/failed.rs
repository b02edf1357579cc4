//! What `--failed` selects, remembered from one run to the next.

use std::collections::HashSet;

use gdextest_protocol::failure::Kind;
use gdextest_protocol::results::{Results, TestResult};
use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use crate::Project;
use crate::files::{read_note, write_note};

const FAILED_NOTE: &str = "failed.json";

/// What failed in the last run.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct LastFailures {
    pub tests: HashSet<String>,
    /// After a failure outside the tests: the others of that run, any of which may have caused it.
    others: HashSet<String>,
    /// It failed before it had listed its tests.
    never_listed: bool,
}

impl LastFailures {
    pub fn read(project: &Project) -> Self {
        read_note(&project.build_dir().join(FAILED_NOTE)).unwrap_or_default()
    }

    /// The ids to run again. `None` is for all of them.
    pub fn selection(self) -> Result<Option<HashSet<String>>> {
        let ids = &self.tests | &self.others;
        match self.never_listed {
            true => Ok(None),
            false if ids.is_empty() => Err(Error::NothingFailed),
            false => Ok(Some(ids)),
        }
    }
}

/// A failure that this run meant to try again, and never reached, still stands.
pub(super) fn remember_failures(project: &Project, results: &Results) -> Result<()> {
    let before = LastFailures::read(project);
    let (tests, outside): (Vec<_>, Vec<_>) =
        results.results.iter().partition(|result| result.is_test());
    let ids = |is_wanted: &dyn Fn(&TestResult) -> bool| {
        let wanted = tests.iter().filter(|result| is_wanted(result));
        wanted.map(|result| result.id()).collect()
    };
    let mut failures = outside.iter().flat_map(|entry| &entry.failures);
    let failed_outside = failures.any(|failure| failure.kind != Kind::Interrupted);
    let now = if tests.is_empty() {
        LastFailures {
            tests: before.tests.clone(),
            others: before.others.clone(),
            never_listed: failed_outside || before.never_listed,
        }
    } else {
        LastFailures {
            tests: ids(&|result| {
                result.status.failed() || (result.not_run && before.tests.contains(&result.id()))
            }),
            others: ids(&|result| match result.not_run {
                true => failed_outside || before.others.contains(&result.id()),
                false => failed_outside && !result.status.failed(),
            }),
            never_listed: false,
        }
    };
    if now != before {
        write_note(&project.build_dir().join(FAILED_NOTE), &now)?;
    }
    Ok(())
}
