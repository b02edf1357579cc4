//! From Playwright's JSON report to our results.

use std::path::{Path, PathBuf};

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::{Status, TestResult};
use gdextest_protocol::test::Test;
use gdextest_runner::files::{relative, slashes};
use regex_lite::Regex;
use serde::Deserialize;

use crate::attachments::{Attached, attachments};

#[derive(Deserialize)]
pub struct Report {
    config: Config,
    suites: Vec<Suite>,
    errors: Vec<Problem>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Config {
    root_dir: PathBuf,
}

/// A file, or a `describe` block in one.
#[derive(Deserialize)]
struct Suite {
    title: String,
    specs: Vec<Spec>,
    #[serde(default)]
    suites: Vec<Suite>,
}

#[derive(Deserialize)]
struct Spec {
    title: String,
    #[serde(flatten)]
    place: Place,
    tests: Vec<Case>,
}

#[derive(Deserialize)]
struct Place {
    file: PathBuf,
    line: u32,
}

/// A spec in one of Playwright's projects.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Case {
    project_name: String,
    status: String,
    expected_status: String,
    annotations: Vec<Annotation>,
    results: Vec<Attempt>,
}

#[derive(Deserialize)]
struct Annotation {
    #[serde(rename = "type")]
    kind: String,
    description: Option<String>,
}

#[derive(Deserialize)]
struct Attempt {
    status: Option<String>,
    duration: f64,
    errors: Vec<Problem>,
    stdout: Vec<Printed>,
    stderr: Vec<Printed>,
    attachments: Vec<Attached>,
}

#[derive(Deserialize)]
struct Problem {
    message: Option<String>,
    /// What was thrown, if it was no `Error`.
    value: Option<String>,
    location: Option<Place>,
}

#[derive(Deserialize)]
struct Printed {
    text: Option<String>,
}

/// Without the colours that Playwright and the editor write even to a file.
pub fn plain(text: &str) -> String {
    Regex::new("\x1b\\[[0-9;]*m").map_or_else(
        |_| text.to_owned(),
        |colours| colours.replace_all(text, "").into_owned(),
    )
}

impl Report {
    /// Writes what tests attached from memory into `folder`, so that every attachment is a file.
    pub fn save_bodies(&mut self, folder: &Path) -> std::io::Result<()> {
        let (mut suites, mut number) = (Vec::from_iter(&mut self.suites), 0);
        while let Some(suite) = suites.pop() {
            suites.extend(&mut suite.suites);
            let cases = suite.specs.iter_mut().flat_map(|spec| &mut spec.tests);
            let attempts = cases.filter_map(|case| case.results.last_mut());
            for attached in attempts.flat_map(|attempt| &mut attempt.attachments) {
                number += 1;
                attached.save_body(&folder.join(number.to_string()))?;
            }
        }
        Ok(())
    }

    /// Gives the tests' results, and the errors outside any test. Paths count from `root`.
    pub fn read(&self, root: &Path) -> (Vec<TestResult>, Vec<Failure>) {
        let paths = Paths {
            tests: &self.config.root_dir,
            root,
        };
        let mut results = Vec::new();
        for file in &self.suites {
            paths.collect(file, &file.title, "", &mut results);
        }
        (
            results,
            self.errors
                .iter()
                .map(|problem| paths.failure(problem))
                .collect(),
        )
    }
}

struct Paths<'a> {
    tests: &'a Path,
    root: &'a Path,
}

impl Paths<'_> {
    fn shown(&self, place: &Place) -> String {
        slashes(&relative(&self.tests.join(&place.file), self.root))
    }

    fn failure(&self, problem: &Problem) -> Failure {
        let text = problem.message.as_deref().or(problem.value.as_deref());
        let failure = Failure::nowhere(
            Kind::Check,
            plain(text.unwrap_or("an error with no message")),
        );
        match &problem.location {
            Some(place) => Failure {
                file: self.shown(place),
                line: place.line,
                ..failure
            },
            None => failure,
        }
    }

    fn collect(&self, suite: &Suite, file: &str, prefix: &str, results: &mut Vec<TestResult>) {
        for spec in &suite.specs {
            for case in &spec.tests {
                let project = if case.project_name.is_empty() {
                    String::new()
                } else {
                    format!(" [{}]", case.project_name)
                };
                let test = Test {
                    suite: file.to_owned(),
                    name: format!("{prefix}{}{project}", spec.title),
                    file: self.shown(&spec.place),
                    line: spec.place.line,
                    ..Test::default()
                };
                results.push(self.result(&test, case));
            }
        }
        for inner in &suite.suites {
            let gap = if inner.title.is_empty() { "" } else { " > " };
            self.collect(
                inner,
                file,
                &format!("{prefix}{}{gap}", inner.title),
                results,
            );
        }
    }

    fn result(&self, test: &Test, case: &Case) -> TestResult {
        let Some(last) = case.results.last() else {
            return TestResult::not_run(test);
        };
        let mut result = match case.status.as_str() {
            "expected" | "flaky" => TestResult::of(test, Status::Pass),
            "skipped" if case.expected_status == "skipped" => {
                let mark = case
                    .annotations
                    .iter()
                    .find(|mark| ["skip", "fixme"].contains(&mark.kind.as_str()));
                TestResult::skipped(
                    test,
                    mark.and_then(|mark| mark.description.clone())
                        .unwrap_or_else(|| "marked as skipped".to_owned()),
                )
            }
            "skipped" => TestResult::not_run(test),
            // Also any outcome that a later Playwright may add.
            _ => TestResult::of(test, Status::Fail),
        };
        if result.status.failed() {
            result.failures = last
                .errors
                .iter()
                .map(|problem| self.failure(problem))
                .collect();
            if result.failures.is_empty() {
                let status = last.status.as_deref().unwrap_or("unknown");
                result.failures.push(Failure::of_test(
                    Kind::Check,
                    test,
                    format!(
                        "its status is {status}, and should be {}",
                        case.expected_status
                    ),
                ));
            }
        }
        let printed = last
            .stdout
            .iter()
            .chain(&last.stderr)
            .filter_map(|piece| piece.text.clone());
        // Users' scripts find the files by these lines, which are older than `attachments`.
        let attached = last.attachments.iter().filter_map(|file| {
            Some(format!(
                "[[ATTACHMENT|{}]]\n",
                file.path.as_ref()?.display()
            ))
        });
        TestResult {
            duration_ms: case
                .results
                .iter()
                .map(|attempt| attempt.duration as u64)
                .sum(),
            retries: u32::try_from(case.results.len() - 1).unwrap_or(u32::MAX),
            flaky: case.status == "flaky",
            output: plain(&printed.chain(attached).collect::<String>()),
            attachments: attachments(&last.attachments, self.root),
            ..result
        }
    }
}
