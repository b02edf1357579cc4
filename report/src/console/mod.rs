//! The live report, in GoogleTest's style.

mod lines;
mod summary;

use std::collections::{HashMap, VecDeque};
use std::io::{self, Write};

use anstyle::Style;
use gdextest_protocol::event::{Event, PlannedTest};
use gdextest_protocol::results::{Results, Run, Status, TestResult};
use gdextest_protocol::text::{count, format_ms};

use self::lines::{GREEN, Lines, PLAIN, RED, YELLOW};
use self::summary::tests_from_suites;
use crate::in_order::{InOrder, Next};
use crate::reporter::Reporter;

#[derive(Clone, Debug, Default)]
pub struct ConsoleStyle {
    pub color: bool,
    /// Keeps a line at the bottom that says how far the run is.
    pub progress: bool,
    /// Shows only failures, warnings and the summary.
    pub quiet: bool,
    /// The words of the command that runs tests again, up to its selection.
    pub rerun: Option<Vec<String>>,
}

pub struct Console<W: Write> {
    out: Lines<W>,
    style: ConsoleStyle,
    tests: Vec<PlannedTest>,
    in_order: InOrder,
    /// The sizes of the runs of tests from one suite that are still to come.
    groups: VecDeque<usize>,
    /// The open group's suite, tests so far and milliseconds.
    group: Option<(String, usize, u64)>,
    planned: usize,
    finished: usize,
    running: Option<String>,
}

impl<W: Write> Reporter for Console<W> {
    /// A closed pipe ends the report, and neither the run nor its exit code.
    fn event(&mut self, event: &Event) {
        let _ = self.write(event);
    }

    fn pause(&mut self) {
        let _ = self.show();
    }
}

impl<W: Write> Console<W> {
    pub fn new(out: W, style: ConsoleStyle) -> Self {
        let out = Lines::new(out, style.color);
        Self {
            out,
            style,
            tests: Vec::new(),
            in_order: InOrder::default(),
            groups: VecDeque::new(),
            group: None,
            planned: 0,
            finished: 0,
            running: None,
        }
    }

    /// Reports results that are already known, with each suite's tests together.
    pub fn replay(&mut self, results: &Results) {
        let mut ranks = HashMap::new();
        let (mut tests, outside): (Vec<_>, Vec<_>) =
            results.results.iter().partition(|result| result.is_test());
        tests.iter().for_each(|result| {
            let next = ranks.len();
            ranks.entry(&result.suite).or_insert(next);
        });
        tests.sort_by_key(|result| ranks[&result.suite]);
        let _ = self.header(
            &tests
                .iter()
                .map(|result| result.suite.as_str())
                .collect::<Vec<_>>(),
        );
        for result in tests {
            let _ = self
                .start(&result.suite, result.id())
                .and_then(|()| self.finish(result));
        }
        for entry in outside {
            let _ = self.run_failed(entry);
        }
        let _ = self.out.summary(results, self.style.rerun.as_deref());
    }

    fn write(&mut self, event: &Event) -> io::Result<()> {
        match event {
            Event::Planned { run, tests } => {
                self.tests.clone_from(tests);
                self.plan(run, tests)
            }
            Event::Started { position } => {
                self.in_order.add(*position, None);
                self.catch_up(false)
            }
            Event::Finished { position, result } => {
                self.in_order.add(*position, Some(result.clone()));
                self.catch_up(false)
            }
            Event::Slow {
                position,
                elapsed_ms,
            } => {
                let (id, elapsed) = (self.tests[*position].id(), format_ms(*elapsed_ms));
                self.out.line(
                    YELLOW,
                    &format!("[   SLOW   ] {id} is still running after {elapsed}"),
                )
            }
            Event::Amended { result, .. } => self.catch_up(true).and_then(|()| self.amend(result)),
            Event::Explained { position, cause } => {
                self.catch_up(true)?;
                let id = self.tests[*position].id();
                self.out.line(RED, &format!("[  CAUSE   ] {id}"))?;
                self.out.indented(PLAIN, &cause.message)
            }
            Event::TracingLeaks => {
                self.catch_up(true)?;
                self.out.line(
                    PLAIN,
                    "[  AGAIN   ] running tests again, to see which of them leak",
                )
            }
            Event::RunFailed { entry } => self.catch_up(true).and_then(|()| self.run_failed(entry)),
            Event::Ended { results } => {
                self.catch_up(true)?;
                self.out.summary(results, self.style.rerun.as_deref())
            }
        }
    }

    fn catch_up(&mut self, no_more: bool) -> io::Result<()> {
        while let Some(next) = self.in_order.next(no_more) {
            match next {
                Next::Started(position) => {
                    let test = self.tests[position].clone();
                    self.start(&test.suite, test.id())?;
                }
                Next::Finished(result) => self.finish(&result)?,
            }
        }
        Ok(())
    }

    fn amend(&mut self, result: &TestResult) -> io::Result<()> {
        let (color, label) = if result.status.failed() {
            (RED, "[  FAILED  ]")
        } else {
            (YELLOW, "[ WARNING  ]")
        };
        let id = result.id();
        self.out
            .line(color, &format!("{label} {id} (found when the engine quit)"))?;
        self.out.details(result)
    }

    fn run_failed(&mut self, entry: &TestResult) -> io::Result<()> {
        self.out
            .line(RED, &format!("[  FAILED  ] {}", entry.id()))?;
        self.out.details(entry)
    }

    fn unless_quiet(&mut self, color: Style, text: &str) -> io::Result<()> {
        if self.style.quiet {
            Ok(())
        } else {
            self.out.line(color, text)
        }
    }

    fn show(&mut self) -> io::Result<()> {
        if let Some(id) = self.running.as_ref().filter(|_| self.style.progress) {
            let label = format!("{}/{}", self.finished + 1, self.planned);
            self.out.progress(&label, id)?;
        }
        self.out.flush()
    }

    fn plan(&mut self, run: &Run, tests: &[PlannedTest]) -> io::Result<()> {
        let engine = &run.engine.version;
        if run.engine.pinned {
            self.unless_quiet(
                PLAIN,
                &format!("Note: Godot {engine}, pinned by its checksum."),
            )?;
        } else {
            self.out
                .line(YELLOW, &format!("Note: Godot {engine}, unpinned."))?;
        }
        if let Some(shard) = run.shard {
            self.out.line(
                PLAIN,
                &format!("Note: shard {shard} of {}.", count(run.plan.tests, "test")),
            )?;
        }
        if let Some(seed) = run.shuffle {
            self.out
                .line(PLAIN, &format!("Note: shuffled with --shuffle={seed}."))?;
        }
        self.header(
            &tests
                .iter()
                .map(|test| test.suite.as_str())
                .collect::<Vec<_>>(),
        )
    }

    fn header(&mut self, suites: &[&str]) -> io::Result<()> {
        self.planned = suites.len();
        self.groups = suites.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
        if suites.is_empty() {
            return Ok(());
        }
        self.unless_quiet(
            PLAIN,
            &format!("[==========] Running {}.", tests_from_suites(suites)),
        )
    }

    fn start(&mut self, suite: &str, id: String) -> io::Result<()> {
        if self.group.is_none() {
            let size = self.groups.front().copied().unwrap_or(1);
            self.unless_quiet(
                PLAIN,
                &format!("[----------] {} from {suite}", count(size, "test")),
            )?;
            self.group = Some((suite.to_owned(), 0, 0));
        }
        self.unless_quiet(PLAIN, &format!("[ RUN      ] {id}"))?;
        self.running = Some(id);
        Ok(())
    }

    fn finish(&mut self, result: &TestResult) -> io::Result<()> {
        (self.running, self.finished) = (None, self.finished + 1);
        if !self.style.quiet || result.status.failed() || !result.warnings.is_empty() {
            let (color, label) = match result.status {
                Status::Pass => (GREEN, "[       OK ]"),
                Status::Skipped => (YELLOW, "[ SKIPPED  ]"),
                Status::Fail | Status::Crashed => (RED, "[  FAILED  ]"),
            };
            let retries = if result.retries > 0 {
                format!(" (retries: {})", result.retries)
            } else {
                String::new()
            };
            self.out.line(
                color,
                &format!(
                    "{label} {} ({} ms){retries}",
                    result.id(),
                    result.duration_ms
                ),
            )?;
            self.out.details(result)?;
        }
        if let Some((_, tests, ms)) = &mut self.group {
            (*tests, *ms) = (*tests + 1, ms.saturating_add(result.duration_ms));
        }
        if let Some((suite, tests, ms)) = self
            .group
            .take_if(|group| self.groups.front().is_none_or(|&size| group.1 >= size))
        {
            self.groups.pop_front();
            self.unless_quiet(
                PLAIN,
                &format!(
                    "[----------] {} from {suite} ({ms} ms total)",
                    count(tests, "test")
                ),
            )?;
        }
        Ok(())
    }
}
