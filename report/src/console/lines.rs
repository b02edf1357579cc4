//! Writes lines to a terminal or a log, and the details below a test's own line.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use gdextest_protocol::failure::Failure;
use gdextest_protocol::results::TestResult;

pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const PLAIN: Style = Style::new();
/// The rest of a test's output is in the JSON and JUnit files.
const OUTPUT_LINES: usize = 100;

pub struct Lines<W: Write> {
    out: io::BufWriter<W>,
    color: bool,
    progress_shown: bool,
}

impl<W: Write> Lines<W> {
    pub fn new(out: W, color: bool) -> Self {
        Self {
            out: io::BufWriter::new(out),
            color,
            progress_shown: false,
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
            .try_for_each(|warning| self.indented(YELLOW, &format!("warning: {warning}")))
    }

    pub fn details(&mut self, result: &TestResult) -> io::Result<()> {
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
}
