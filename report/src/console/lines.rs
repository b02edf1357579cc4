//! Writes lines to a terminal or a log, and the details below a test's own line.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use gdextest_protocol::engine_log::is_engine_banner;
use gdextest_protocol::failure::Failure;
use gdextest_protocol::results::TestResult;
use gdextest_protocol::text::count;

use crate::attachments::printed;

pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const PLAIN: Style = Style::new();
/// The rest of a test's output is in the JSON and JUnit files.
const FIRST_LINES: usize = 50;
const LAST_LINES: usize = 100;

pub struct Lines<W: Write> {
    out: io::BufWriter<W>,
    color: bool,
    progress_shown: bool,
    start_up: StartUp,
}

impl<W: Write> Lines<W> {
    pub fn new(out: W, color: bool) -> Self {
        Self {
            out: io::BufWriter::new(out),
            color,
            progress_shown: false,
            start_up: StartUp::default(),
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// A line that the next one replaces.
    pub fn progress(&mut self, label: &str, id: &str) -> io::Result<()> {
        self.progress_shown = true;
        write!(self.out, "\r\x1b[K[{label:^10}] {id:.60}")
    }

    /// Users' text goes through here, so it cannot steer the terminal or a CI system.
    pub fn line(&mut self, color: Style, text: &str) -> io::Result<()> {
        if std::mem::take(&mut self.progress_shown) {
            self.out.write_all(b"\r\x1b[K")?;
        }
        let color = if self.color { color } else { PLAIN };
        let mut text = text.replace(
            |character: char| character.is_control() && character != '\t',
            "\u{fffd}",
        );
        if text.trim_start().starts_with("::") {
            text = text.replacen("::", "| ::", 1);
        }
        writeln!(self.out, "{color}{}{color:#}", text.replace("##[", "## ["))
    }

    pub fn indented(&mut self, color: Style, text: &str) -> io::Result<()> {
        text.lines()
            .try_for_each(|line| self.line(color, &format!("    {line}")))
    }

    pub fn warnings(&mut self, warnings: &[Failure]) -> io::Result<()> {
        warnings
            .iter()
            .try_for_each(|warning| self.finding(YELLOW, "warning: ", warning))
    }

    fn finding(&mut self, color: Style, label: &str, finding: &Failure) -> io::Result<()> {
        self.indented(color, &format!("{label}{finding}"))?;
        (finding.trace.lines()).try_for_each(|line| self.indented(color, &line))
    }

    pub fn details(&mut self, result: &TestResult) -> io::Result<()> {
        if !result.reason.is_empty() {
            self.indented(PLAIN, &format!("skipped: {}", result.reason))?;
        }
        (result.failures.iter()).try_for_each(|failure| self.finding(PLAIN, "", failure))?;
        for file in result.attachments.iter().filter(|_| result.status.failed()) {
            let (label, path) = (file.label(), &file.path);
            self.line(PLAIN, &format!("    attached {label}: {path}"))?;
        }
        self.warnings(&result.warnings)?;
        if result.status.failed() {
            self.output(&printed(result))?;
        }
        Ok(())
    }

    fn output(&mut self, output: &str) -> io::Result<()> {
        let all: Vec<&str> = output.trim_end().lines().collect();
        let repeated = self.start_up.repeated_lines(&all);
        let lines = &all[repeated..];
        if lines.is_empty() {
            return Ok(());
        }
        self.indented(
            PLAIN,
            if repeated > 0 {
                "output, after the same start as above:"
            } else {
                "output:"
            },
        )?;
        let hidden = lines.len().saturating_sub(FIRST_LINES + LAST_LINES);
        for (index, line) in lines.iter().enumerate() {
            if !(FIRST_LINES..FIRST_LINES + hidden).contains(&index) {
                self.line(PLAIN, format!("    | {line}").trim_end())?;
            } else if index == FIRST_LINES {
                self.indented(PLAIN, &format!("[{} left out]", count(hidden, "line")))?;
            }
        }
        Ok(())
    }
}

/// How the first output that holds a whole process's began.
#[derive(Default)]
struct StartUp(Vec<String>);

impl StartUp {
    fn repeated_lines(&mut self, lines: &[&str]) -> usize {
        if !lines
            .iter()
            .take(FIRST_LINES)
            .any(|line| is_engine_banner(line))
        {
            return 0;
        }
        let same = self
            .0
            .iter()
            .zip(lines)
            .take_while(|(seen, line)| seen == line)
            .count();
        if self.0.is_empty() {
            self.0
                .extend(lines.iter().take(FIRST_LINES).map(|&line| line.to_owned()));
        }
        same
    }
}
