//! The live report, in GoogleTest's style.

use std::collections::{HashMap, HashSet, VecDeque};
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use gdextest_protocol::event::Event;
use gdextest_protocol::results::{Failure, Results, Run, Status, TestResult};
use gdextest_protocol::settings::format_ms;
use gdextest_protocol::test::Test;

use super::{NOT_RUN, Reporter, count};

const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const PLAIN: Style = Style::new();
/// The rest of a test's output is in the JSON and JUnit files.
const OUTPUT_LINES: usize = 100;
const RERUN_IDS: usize = 10;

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
    out: io::BufWriter<W>,
    style: ConsoleStyle,
    /// The sizes of the runs of tests from one suite that are still to come.
    groups: VecDeque<usize>,
    /// The open group's suite, tests so far and milliseconds.
    group: Option<(String, usize, u64)>,
    planned: usize,
    finished: usize,
    running: Option<String>,
    progress_shown: bool,
}

impl<W: Write> Reporter for Console<W> {
    /// A closed pipe ends the report, and neither the run nor its exit code.
    fn event(&mut self, event: Event) {
        let _ = self.write(event);
    }
}

impl<W: Write> Console<W> {
    pub fn new(out: W, style: ConsoleStyle) -> Self {
        let out = io::BufWriter::new(out);
        Self {
            out,
            style,
            groups: VecDeque::new(),
            group: None,
            planned: 0,
            finished: 0,
            running: None,
            progress_shown: false,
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
        outside
            .into_iter()
            .for_each(|entry| self.event(Event::RunFailed(entry)));
        self.event(Event::Ended(results));
    }

    fn write(&mut self, event: Event) -> io::Result<()> {
        match event {
            Event::Planned { run, tests } => self.plan(run, tests),
            Event::Started(test) => self.start(&test.suite, test.id()),
            Event::Slow(test, elapsed) => {
                let elapsed = format_ms(elapsed.as_millis().try_into().unwrap_or(u64::MAX));
                self.line(
                    YELLOW,
                    &format!(
                        "[   SLOW   ] {} is still running after {elapsed}",
                        test.id()
                    ),
                )
            }
            Event::Finished(result) => self.finish(result),
            Event::Amended(result) => {
                let (color, label) = if result.status.failed() {
                    (RED, "[  FAILED  ]")
                } else {
                    (YELLOW, "[ WARNING  ]")
                };
                self.line(
                    color,
                    &format!("{label} {} (found when the engine quit)", result.id()),
                )?;
                self.details(result)
            }
            Event::RunFailed(entry) => {
                self.line(RED, &format!("[  FAILED  ] {}", entry.id()))?;
                self.details(entry)
            }
            Event::Idle => self.show(),
            Event::Ended(results) => self.summary(results).and_then(|()| self.out.flush()),
        }
    }

    /// Users' text goes through here, so it cannot steer the terminal or a CI system.
    fn line(&mut self, color: Style, text: &str) -> io::Result<()> {
        if std::mem::take(&mut self.progress_shown) {
            self.out.write_all(b"\r\x1b[K")?;
        }
        let color = if self.style.color { color } else { PLAIN };
        let mut text = text.replace(
            |character: char| character.is_control() && character != '\t',
            "\u{fffd}",
        );
        if text.trim_start().starts_with("::") {
            text = text.replacen("::", "| ::", 1);
        }
        writeln!(self.out, "{color}{}{color:#}", text.replace("##[", "## ["))
    }

    fn unless_quiet(&mut self, color: Style, text: &str) -> io::Result<()> {
        if self.style.quiet {
            Ok(())
        } else {
            self.line(color, text)
        }
    }

    fn show(&mut self) -> io::Result<()> {
        if let Some(id) = self.running.as_ref().filter(|_| self.style.progress) {
            write!(
                self.out,
                "\r\x1b[K[{:^10}] {id:.60}",
                format!("{}/{}", self.finished + 1, self.planned)
            )?;
            self.progress_shown = true;
        }
        self.out.flush()
    }

    fn plan(&mut self, run: &Run, tests: &[&Test]) -> io::Result<()> {
        let engine = &run.engine.version;
        if run.engine.pinned {
            self.unless_quiet(
                PLAIN,
                &format!("Note: Godot {engine}, pinned by its checksum."),
            )?;
        } else {
            self.line(YELLOW, &format!("Note: Godot {engine}, unpinned."))?;
        }
        if let Some(shard) = run.shard {
            self.line(
                PLAIN,
                &format!("Note: shard {shard} of {}.", count(run.plan.tests, "test")),
            )?;
        }
        if let Some(seed) = run.shuffle {
            self.line(PLAIN, &format!("Note: shuffled with --shuffle={seed}."))?;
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
            self.line(
                color,
                &format!(
                    "{label} {} ({} ms){retries}",
                    result.id(),
                    result.duration_ms
                ),
            )?;
            self.details(result)?;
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

    fn indented(&mut self, color: Style, text: &str) -> io::Result<()> {
        text.lines()
            .try_for_each(|line| self.line(color, &format!("    {line}")))
    }

    fn warnings(&mut self, warnings: &[Failure]) -> io::Result<()> {
        warnings
            .iter()
            .try_for_each(|warning| self.indented(YELLOW, &format!("warning: {warning}")))
    }

    fn details(&mut self, result: &TestResult) -> io::Result<()> {
        if !result.reason.is_empty() {
            self.indented(PLAIN, &format!("skipped: {}", result.reason))?;
        }
        result
            .failures
            .iter()
            .try_for_each(|failure| self.indented(PLAIN, &failure.to_string()))?;
        self.warnings(&result.warnings)?;
        let lines: Vec<&str> = result.output.trim_end().lines().collect();
        if result.status.failed() && !lines.is_empty() {
            let hidden = lines.len().saturating_sub(OUTPUT_LINES);
            self.indented(
                PLAIN,
                &if hidden > 0 {
                    format!("output (its last {OUTPUT_LINES} lines):")
                } else {
                    "output:".to_owned()
                },
            )?;
            lines[hidden..]
                .iter()
                .try_for_each(|line| self.line(PLAIN, format!("    | {line}").trim_end()))?;
        }
        Ok(())
    }

    fn summary(&mut self, results: &Results) -> io::Result<()> {
        let (unrun, ran): (Vec<_>, Vec<_>) = results
            .results
            .iter()
            .filter(|result| result.is_test())
            .partition(|result| result.reason == NOT_RUN);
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
            &ran.iter()
                .filter(|result| result.status.failed())
                .map(|result| result.id())
                .collect::<Vec<_>>(),
        )
    }

    fn epilogue<'a>(
        &mut self,
        color: Style,
        label: &str,
        results: impl Iterator<Item = &'a TestResult>,
    ) -> io::Result<()> {
        let ids: Vec<String> = results.map(TestResult::id).collect();
        if !ids.is_empty() {
            self.line(
                color,
                &format!("{label} {}, listed below:", count(ids.len(), "test")),
            )?;
        }
        ids.iter()
            .try_for_each(|id| self.line(color, &format!("{label} {id}")))
    }

    fn rerun_line(&mut self, failed: &[String]) -> io::Result<()> {
        let Some(mut words) = self.style.rerun.clone().filter(|_| !failed.is_empty()) else {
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

fn tests_from_suites(suites: &[&str]) -> String {
    let distinct: HashSet<&&str> = suites.iter().collect();
    format!(
        "{} from {}",
        count(suites.len(), "test"),
        count(distinct.len(), "suite")
    )
}
