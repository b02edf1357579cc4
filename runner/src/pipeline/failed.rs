//! What `--failed` selects, remembered from one run to the next.

use std::collections::HashSet;

use gdextest_protocol::results::Results;

use super::error::Result;
use crate::Project;
use crate::files::{read_note, write_note};

const FAILED_NOTE: &str = "failed.json";

/// The ids that failed in the last run.
pub fn last_failures(project: &Project) -> HashSet<String> {
    read_note(&project.build_dir().join(FAILED_NOTE)).unwrap_or_default()
}

/// A failure that this run meant to try again, and never reached, still stands.
pub(super) fn remember_failures(project: &Project, results: &Results) -> Result<()> {
    let before = last_failures(project);
    let tests = results.results.iter().filter(|result| result.is_test());
    let failed = tests.filter(|result| {
        result.status.failed() || (result.not_run && before.contains(&result.id()))
    });
    let failed: HashSet<String> = failed.map(|result| result.id()).collect();
    let listed = results.run.as_ref().is_some_and(|run| run.plan.tests > 0);
    if listed && failed != before {
        write_note(&project.build_dir().join(FAILED_NOTE), &failed)?;
    }
    Ok(())
}
