//! The results as the page's script reads them, within the page's limits. Failures get room first.

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::{RUN_SUITE, Results, Status, TestResult};
use gdextest_protocol::text::{count, without_colors};
use gdextest_protocol::trace::Place;
use serde::Serialize;

use super::files::Files;
use super::pictures::{Attached, Picture, Pictures};
use super::sources::{Excerpt, Sources, shortened};
use crate::attachments::printed;

/// Of messages, stacks and source lines.
const MIB_OF_FINDINGS: usize = 8;
const MIB_OF_OUTPUT: usize = 8;
/// About what the keys of a finding or of a frame take.
const KEY_BYTES: usize = 60;

/// In the order in which the page shows them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Failed,
    Flaky,
    /// Only for the warnings outside the tests.
    Warning,
    NotRun,
    Skipped,
    Passed,
}

impl State {
    fn of(result: &TestResult) -> Self {
        match result.status {
            Status::Fail | Status::Crashed => Self::Failed,
            _ if result.not_run => Self::NotRun,
            Status::Skipped => Self::Skipped,
            Status::Pass if result.flaky => Self::Flaky,
            Status::Pass => Self::Passed,
        }
    }
}

#[derive(Default, Serialize)]
pub struct Entry<'a> {
    id: String,
    pub state: State,
    ms: u64,
    file: &'a str,
    line: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub outside_tests: bool,
    #[serde(skip_serializing_if = "is_default")]
    crashed: bool,
    #[serde(skip_serializing_if = "is_default")]
    retries: u32,
    /// The first line of the first failure or warning, or the reason for a skip.
    #[serde(skip_serializing_if = "is_default")]
    summary: String,
    #[serde(skip_serializing_if = "is_default")]
    pub warned: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Finding<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    findings_left_out: usize,
    #[serde(skip_serializing_if = "is_default")]
    output: String,
    #[serde(skip_serializing_if = "is_default")]
    output_left_out: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<Attached<'a>>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Serialize)]
struct Finding<'a> {
    is_warning: bool,
    kind: Kind,
    message: String,
    place: Located<'a>,
    stack: Vec<Located<'a>>,
}

#[derive(Serialize)]
struct Located<'a> {
    /// For a line of a stack: its function, or what else happened there.
    label: &'a str,
    file: &'a str,
    line: u32,
    excerpt: Option<usize>,
}

pub struct Entries<'a> {
    pub entries: Vec<Entry<'a>>,
    pub excerpts: Vec<Excerpt>,
    pub pictures: Vec<Picture>,
    pub left_out: Vec<String>,
}

impl<'a> Entries<'a> {
    pub fn gather(results: &'a Results, files: &dyn Files) -> Self {
        let mut room = Room {
            files,
            sources: Sources::default(),
            pictures: Pictures::default(),
            finding_bytes: 0,
            output_bytes: 0,
        };
        let mut sorted: Vec<_> = results.results.iter().enumerate().collect();
        // A failure outside the tests often explains the others.
        sorted.sort_by_key(|(_, result)| {
            let is_quiet = !result.status.failed() && result.warnings.is_empty();
            (State::of(result), result.is_test(), is_quiet)
        });
        let mut entries: Vec<Entry> = (sorted.into_iter())
            .map(|(index, result)| room.entry(index, result))
            .collect();
        if let Some(run) = results.run.as_ref().filter(|run| !run.warnings.is_empty()) {
            let outside = Entry {
                id: RUN_SUITE.to_owned(),
                state: State::Warning,
                outside_tests: true,
                ..room.findings(0, &[], &run.warnings)
            };
            let place = entries.partition_point(|entry| entry.state < State::Warning);
            entries.insert(place, outside);
        }
        let mut left_out = text_left_out(&entries);
        left_out.extend(room.pictures.left_out());
        Self {
            entries,
            excerpts: room.sources.excerpts,
            pictures: room.pictures.all,
            left_out,
        }
    }
}

fn text_left_out(entries: &[Entry]) -> Vec<String> {
    let tests = |lacks: fn(&&Entry) -> bool| entries.iter().filter(lacks).count();
    let findings = tests(|entry| entry.findings_left_out > 0);
    let output = tests(|entry| entry.output_left_out);
    let parts = [
        ("messages", findings, MIB_OF_FINDINGS),
        ("the output", output, MIB_OF_OUTPUT),
    ];
    (parts.into_iter().filter(|(_, tests, _)| *tests > 0))
        .map(|(what, tests, mib)| {
            let tests = count(tests, "test");
            format!("{what} of {tests} (past the first {mib} MiB; --json has all)")
        })
        .collect()
}

/// What the page holds so far.
struct Room<'f> {
    files: &'f dyn Files,
    sources: Sources,
    pictures: Pictures,
    finding_bytes: usize,
    output_bytes: usize,
}

impl Room<'_> {
    fn entry<'a>(&mut self, index: usize, result: &'a TestResult) -> Entry<'a> {
        let mut entry = Entry {
            id: result.id(),
            state: State::of(result),
            ms: result.duration_ms,
            file: &result.file,
            line: result.line,
            outside_tests: !result.is_test(),
            crashed: result.status == Status::Crashed,
            retries: result.retries,
            attachments: (result.attachments.iter())
                .map(|attachment| self.pictures.attach(self.files, index, attachment))
                .collect(),
            ..self.findings(index, &result.failures, &result.warnings)
        };
        if !result.reason.is_empty() && result.failures.is_empty() {
            entry.summary = shortened(&result.reason);
        }
        let output = without_colors(printed(result).trim_end());
        if self.output_bytes + output.len() <= MIB_OF_OUTPUT << 20 {
            self.output_bytes += output.len();
            entry.output = output;
        } else {
            entry.output_left_out = true;
        }
        entry
    }

    /// An entry with only the parts that come from its failures and warnings.
    fn findings<'a>(
        &mut self,
        index: usize,
        failures: &'a [Failure],
        warnings: &'a [Failure],
    ) -> Entry<'a> {
        let all = || failures.iter().chain(warnings);
        let first_line = all().next().and_then(|first| first.message.lines().next());
        let findings: Vec<Finding> = (all().enumerate())
            .map_while(|(place, found)| self.finding(index, found, place >= failures.len()))
            .collect();
        Entry {
            summary: shortened(&without_colors(first_line.unwrap_or_default())),
            warned: !warnings.is_empty(),
            findings_left_out: all().count() - findings.len(),
            findings,
            ..Entry::default()
        }
    }

    fn finding<'a>(
        &mut self,
        index: usize,
        found: &'a Failure,
        is_warning: bool,
    ) -> Option<Finding<'a>> {
        if self.finding_bytes + self.sources.bytes + found.message.len() > MIB_OF_FINDINGS << 20 {
            return None;
        }
        self.finding_bytes += KEY_BYTES + found.message.len();
        let trace = &found.trace;
        let calls = (trace.stack.iter()).map(|frame| (frame.function.as_str(), &frame.place));
        let freed = trace.freed_at.iter().map(|place| ("freed here", place));
        let raised = trace.raised_at.iter().map(|place| ("raised here", place));
        let mut locate = |label: &'a str, file: &'a str, line| {
            self.finding_bytes += KEY_BYTES + label.len() + file.len();
            let excerpt = self.sources.excerpt(self.files, index, file, line);
            Located {
                label,
                file,
                line,
                excerpt,
            }
        };
        Some(Finding {
            is_warning,
            kind: found.kind,
            message: without_colors(&found.message),
            place: locate("", &found.file, found.line),
            stack: (calls.chain(freed).chain(raised))
                .map(|(label, Place { file, line })| locate(label, file, *line))
                .collect(),
        })
    }
}
