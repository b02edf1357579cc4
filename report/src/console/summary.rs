//! The lines that close the report.

use std::collections::HashSet;
use std::io::{self, Write};

use anstyle::Style;
use gdextest_protocol::results::{Results, Status, TestResult};
use gdextest_protocol::text::count;

use super::lines::{GREEN, Lines, PLAIN, RED, YELLOW};

/// With more failures than this, the command to run them again does not list them.
const RERUN_IDS: usize = 10;

impl<W: Write> Lines<W> {
    /// `rerun` has the words of the command that runs tests again, up to its selection.
    pub fn summary(&mut self, results: &Results, rerun: Option<&[String]>) -> io::Result<()> {
        let (unrun, ran): (Vec<_>, Vec<_>) = results
            .results
            .iter()
            .filter(|result| result.is_test())
            .partition(|result| result.not_run);
        if let Some(run) = results.run.as_ref().filter(|run| !run.warnings.is_empty()) {
            self.line(YELLOW, "[ WARNING  ] outside the tests:")?;
            self.warnings(&run.warnings)?;
        }
        if ran.is_empty() {
            self.line(PLAIN, "[==========] 0 tests ran.")?;
        } else {
            let suites: Vec<&str> = ran.iter().map(|result| result.suite.as_str()).collect();
            let ms = ran
                .iter()
                .map(|result| result.duration_ms)
                .fold(0, u64::saturating_add);
            self.line(
                PLAIN,
                &format!(
                    "[==========] {} ran. ({ms} ms total)",
                    tests_from_suites(&suites)
                ),
            )?;
            self.line(
                GREEN,
                &format!("[  PASSED  ] {}.", count(results.totals.pass, "test")),
            )?;
        }
        self.epilogue(
            YELLOW,
            "[  FLAKY   ]",
            ran.iter().copied().filter(|result| result.flaky),
        )?;
        self.epilogue(
            RED,
            "[  FAILED  ]",
            results
                .results
                .iter()
                .filter(|result| result.status.failed()),
        )?;
        self.epilogue(
            YELLOW,
            "[ SKIPPED  ]",
            ran.iter()
                .copied()
                .filter(|result| result.status == Status::Skipped),
        )?;
        if !unrun.is_empty() {
            self.line(
                YELLOW,
                &format!("[ NOT RUN  ] {}.", count(unrun.len(), "test")),
            )?;
        }
        self.rerun_line(
            rerun,
            &ran.iter()
                .filter(|result| result.status.failed())
                .map(|result| result.id())
                .collect::<Vec<_>>(),
        )?;
        self.flush()
    }

    fn epilogue<'a>(
        &mut self,
        color: Style,
        label: &str,
        results: impl Iterator<Item = &'a TestResult>,
    ) -> io::Result<()> {
        let results: Vec<&TestResult> = results.collect();
        if !results.is_empty() {
            let tests = count(results.len(), "test");
            self.line(color, &format!("{label} {tests}, listed below:"))?;
        }
        for result in results {
            self.line(color, &format!("{label} {}", result.id()))?;
            // Its details may be many screens above.
            if let Some(first) = result.failures.first() {
                let headline = first.saying(first.message.lines().next().unwrap_or_default());
                self.indented(PLAIN, &headline.to_string())?;
            }
        }
        Ok(())
    }

    fn rerun_line(&mut self, rerun: Option<&[String]>, failed: &[String]) -> io::Result<()> {
        let Some(mut words) = rerun.map(<[_]>::to_vec).filter(|_| !failed.is_empty()) else {
            return Ok(());
        };
        if failed.len() > RERUN_IDS {
            words.push("--failed".to_owned());
        } else {
            words.extend(["--filter".to_owned(), failed.join(",")]);
        }
        let command = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        self.line(PLAIN, &format!("To run the failures again: {command}"))
    }
}

pub fn tests_from_suites(suites: &[&str]) -> String {
    let distinct: HashSet<&&str> = suites.iter().collect();
    format!(
        "{} from {}",
        count(suites.len(), "test"),
        count(distinct.len(), "suite")
    )
}
