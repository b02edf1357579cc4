//! A scene or a `SceneTree` script that is one test, and what its output must be.

use std::collections::VecDeque;

use crate::failure::{Failure, Kind};
use crate::settings::Checks;
use crate::test::{Runner, Test};
use crate::text::without_colors;

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// From the Godot project's root.
    pub path: String,
    pub name: String,
    pub args: Vec<String>,
    pub engine_args: Vec<String>,
    pub tags: Vec<String>,
    pub timeout_ms: Option<u64>,
    pub real_time: bool,
    pub checks: Checks,
    /// Each allows the errors that contain it, of which there must be one.
    pub expect_errors: Vec<String>,
    pub output: WantedOutput,
}

impl Program {
    pub fn expects(&self, finding: &Failure) -> bool {
        self.expect_errors
            .iter()
            .any(|text| is_error_with(finding, text))
    }

    pub fn test(&self) -> Test {
        Test {
            suite: self.path.clone(),
            name: self.name.clone(),
            file: format!("res://{}", self.path),
            line: 1,
            tags: self.tags.clone(),
            timeout_ms: self.timeout_ms,
            real_time: self.real_time,
            runner: Runner::Program,
            ..Test::default()
        }
    }
}

pub fn is_error_with(finding: &Failure, text: &str) -> bool {
    matches!(finding.kind, Kind::Error | Kind::Panic) && finding.message.contains(text)
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WantedOutput {
    pub prints: Vec<String>,
    pub never_prints: Vec<String>,
    /// The path of a file that has all of it, and that file's text.
    pub expected: Option<(String, String)>,
}

/// Is fed a program's output piece by piece, so that the output itself need not be kept.
pub struct OutputCheck {
    /// Texts that have yet to be seen, each with whether it is wanted.
    unseen: Vec<(String, bool)>,
    /// The end of the output so far, in which a text may have begun.
    recent: String,
    comparison: Option<Comparison>,
    failures: Vec<Failure>,
}

/// A line is compared by this much of its start.
const MAX_LINE_BYTES: usize = 1 << 20;
const SHOWN_CHARACTERS: usize = 200;

impl OutputCheck {
    pub fn new(wanted: &WantedOutput) -> Self {
        let texts = [(&wanted.prints, true), (&wanted.never_prints, false)].into_iter();
        let unseen = texts
            .flat_map(|(texts, is_wanted)| texts.iter().map(move |text| (plain(text), is_wanted)));
        Self {
            unseen: unseen.collect(),
            recent: String::new(),
            comparison: (wanted.expected.as_ref()).map(|(file, text)| Comparison::new(file, text)),
            failures: Vec::new(),
        }
    }

    pub fn add(&mut self, output: &str) {
        let output = plain(output);
        self.recent += &output;
        let seen = (self.unseen).extract_if(.., |(text, _)| self.recent.contains(text.as_str()));
        let forbidden = seen.filter(|(_, is_wanted)| !is_wanted);
        self.failures.extend(forbidden.map(|(text, _)| {
            Failure::nowhere(
                Kind::Check,
                format!("it printed {text:?}, which it must not"),
            )
        }));
        let longest = self.unseen.iter().map(|(text, _)| text.len()).max();
        let old = self.recent.len().saturating_sub(longest.unwrap_or(0));
        self.recent.drain(..self.recent.floor_char_boundary(old));
        if let Some(comparison) = &mut self.comparison {
            comparison.add(&output);
        }
    }

    pub fn finish(mut self) -> Vec<Failure> {
        let missing = self.unseen.iter().filter(|(_, is_wanted)| *is_wanted);
        self.failures.extend(
            missing.map(|(text, _)| {
                Failure::nowhere(Kind::Check, format!("it never printed {text:?}"))
            }),
        );
        self.failures
            .extend(self.comparison.and_then(Comparison::finish));
        self.failures
    }
}

fn plain(text: &str) -> String {
    without_colors(text).replace('\r', "")
}

/// Tells the program's own lines from those of the engine, which differ between its builds.
#[derive(Default)]
struct OwnLines {
    has_begun: bool,
    is_in_report: bool,
}

impl OwnLines {
    fn keeps(&mut self, line: &str) -> bool {
        const BANNERS: [&str; 2] = ["Godot Engine v", "Initialize godot-rust ("];
        const REPORTS: [&str; 4] = ["ERROR: ", "SCRIPT ERROR: ", "SHADER ERROR: ", "WARNING: "];
        const DETAILS: [&str; 3] = ["at: ", "GDScript backtrace ", "["];
        let starts =
            |line: &str, starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        let is_detail = line.starts_with(' ') && starts(line.trim_start(), &DETAILS);
        self.is_in_report = starts(line, &REPORTS) || (self.is_in_report && is_detail);
        self.has_begun |= !(self.is_in_report || line.is_empty() || starts(line, &BANNERS));
        self.has_begun && !self.is_in_report
    }
}

struct Comparison {
    file: String,
    /// The lines still to come, each with its number in the file.
    expected: VecDeque<(u32, String)>,
    last_line: u32,
    own: OwnLines,
    unfinished: String,
    difference: Option<Failure>,
}

impl Comparison {
    fn new(file: &str, text: &str) -> Self {
        let (text, mut own) = (
            plain(text.trim_start_matches('\u{feff}')),
            OwnLines::default(),
        );
        let lines = (1..).zip(text.trim_end().lines().map(str::trim_end));
        let lines = lines.filter(|(_, line)| own.keeps(line));
        let expected: VecDeque<_> = lines
            .map(|(number, line)| (number, line.to_owned()))
            .collect();
        Self {
            file: file.to_owned(),
            last_line: expected.back().map_or(1, |(number, _)| *number),
            expected,
            own: OwnLines::default(),
            unfinished: String::new(),
            difference: None,
        }
    }

    fn add(&mut self, output: &str) {
        for piece in output.split_inclusive('\n') {
            if self.unfinished.len() < MAX_LINE_BYTES {
                self.unfinished += piece;
            }
            if piece.ends_with('\n') {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.unfinished);
        let line = line.trim_end();
        if self.difference.is_some() || !self.own.keeps(line) {
            return;
        }
        match self.expected.pop_front() {
            Some((_, expected)) if expected == line => {}
            Some((number, expected)) => self.differ(number, Some(&expected), Some(line)),
            None if line.is_empty() => {}
            None => self.differ(self.last_line, None, Some(line)),
        }
    }

    fn differ(&mut self, number: u32, expected: Option<&str>, printed: Option<&str>) {
        let letters = [expected, printed].map(|line| line.unwrap_or_default().chars());
        let [left, right] = letters;
        let same = left.zip(right).take_while(|(a, b)| a == b).count();
        let [expected, printed] = [expected, printed].map(|line| match line {
            Some(line) => {
                let shown = line.chars().skip(same.saturating_sub(SHOWN_CHARACTERS / 2));
                format!("{:?}", shown.take(SHOWN_CHARACTERS).collect::<String>())
            }
            None => "nothing more".to_owned(),
        });
        let message = format!(
            "the output differs from this file\n  expected: {expected}\n   printed: {printed}"
        );
        self.difference = Some(Failure::at(Kind::Check, &self.file, number, message));
    }

    fn finish(mut self) -> Option<Failure> {
        if !self.unfinished.is_empty() {
            self.end_line();
        }
        let mut left = std::mem::take(&mut self.expected).into_iter();
        let missing = left.find(|(_, line)| !line.is_empty());
        if let Some((number, expected)) = missing.filter(|_| self.difference.is_none()) {
            self.differ(number, Some(&expected), None);
        }
        self.difference
    }
}
