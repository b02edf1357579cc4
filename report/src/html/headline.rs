//! The verdict at the top of the page. It follows the exit code, and shows with scripts switched off.

use gdextest_protocol::results::Results;
use gdextest_protocol::text::count;

use super::Outcome;
use super::entries::{Entry, State};

/// It holds none of the user's text.
pub struct Headline {
    /// The class that colours the page.
    pub tone: &'static str,
    pub title: &'static str,
    pub counts: String,
}

impl Headline {
    pub fn of(entries: &[Entry], exit_code: u8) -> Self {
        let number = |state, outside_tests| {
            let is_it =
                |entry: &&Entry| entry.state == state && entry.outside_tests == outside_tests;
            entries.iter().filter(is_it).count()
        };
        let tests = |state| number(state, false);
        let warned = entries.iter().filter(|entry| entry.warned).count();
        let (flaky, passed) = (tests(State::Flaky), tests(State::Passed));
        let (tone, title) = match exit_code {
            0 if flaky > 0 => ("amber", "Passed, with flaky tests"),
            0 if passed == 0 => ("amber", "Every test was skipped"),
            0 if warned > 0 => ("amber", "Passed, with warnings"),
            0 => ("green", "Passed"),
            1 => ("red", "Failed"),
            130 => ("red", "Interrupted"),
            _ => ("red", "Error"),
        };
        let counts = [
            (tests(State::Failed), "failed"),
            (number(State::Failed, true), "failed outside the tests"),
            (tests(State::NotRun), "not run"),
            (flaky, "flaky"),
            (tests(State::Skipped), "skipped"),
            (passed, "passed"),
            (warned, "with warnings"),
        ];
        let counts = counts.iter().filter(|(number, _)| *number > 0);
        let counts: Vec<_> = counts.map(|(n, what)| format!("{n} {what}")).collect();
        Self {
            tone,
            title,
            counts: counts.join(", "),
        }
    }
}

/// What a reader must know before trusting the counts.
pub fn remarks(results: &Results, outcome: &Outcome) -> Vec<String> {
    let not_run = results.results.iter().filter(|result| result.not_run);
    let incomplete = match (not_run.count(), &results.run) {
        (0, Some(run)) if run.complete => None,
        (0, Some(_)) => Some("This is not a whole run.".to_owned()),
        (0, None) => Some(
            "A result file does not say which run it is part of, so tests may be missing.".into(),
        ),
        (tests, _) => Some(format!(
            "The run stopped early, and {} did not run.",
            count(tests, "test")
        )),
    };
    let shard = results.run.as_ref().and_then(|run| {
        let (shard, tests) = (run.shard?, count(run.plan.tests, "test"));
        Some(format!("This is only shard {shard} of {tests}."))
    });
    let given = outcome.remarks.iter().cloned();
    given.chain(incomplete).chain(shard).collect()
}
