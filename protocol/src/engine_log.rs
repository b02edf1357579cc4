//! Reads the errors and leaks that the engine prints.

use crate::failure::{Failure, Kind};

/// gdext logs a panic as an error of its own, with the true place in the text: `[panic file:line] ...`.
pub fn parse_panic(text: &str) -> Option<Failure> {
    let (place, message) = text.strip_prefix("[panic ")?.split_once(']')?;
    let lines: Vec<&str> = message.trim().lines().map(str::trim).collect();
    located(Kind::Panic, place, lines.join("\n"))
}

fn located(kind: Kind, place: &str, message: String) -> Option<Failure> {
    let (file, line) = place.rsplit_once(':')?;
    Some(Failure::at(kind, file, line.parse().ok()?, message))
}

/// What a part of the engine's output held.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Findings {
    /// Errors and panics, in the words in which they were logged.
    pub errors: Vec<Failure>,
    /// Lines that count leaked objects, RIDs or resources.
    pub leak_notices: Vec<String>,
}

impl Findings {
    pub fn append(&mut self, later: Self) {
        self.errors.extend(later.errors);
        self.leak_notices.extend(later.leak_notices);
    }
}

/// Fed one line at a time, so that the output itself need not be kept.
#[derive(Debug, Default)]
pub struct Scanner {
    findings: Findings,
    /// An error whose closing `at:` line has not come yet.
    open_error: Option<String>,
}

const MAX_FINDINGS: usize = 50;
const MAX_ERROR_BYTES: usize = 16 * 1024;
const ERROR_PREFIXES: [&str; 3] = ["ERROR: ", "SCRIPT ERROR: ", "SHADER ERROR: "];

impl Scanner {
    pub fn line(&mut self, line: &str) {
        let error = ERROR_PREFIXES
            .iter()
            .find_map(|prefix| line.strip_prefix(prefix));
        if let Some(text) = error.or_else(|| line.strip_prefix("WARNING: ")) {
            self.open_error = None;
            if is_leak_notice(text) {
                push_capped(&mut self.findings.leak_notices, text.to_owned());
            } else if error.is_some() {
                self.open_error = Some(text.to_owned());
            }
        } else if let Some(mut text) = self.open_error.take() {
            if let Some(origin) = line.trim_start().strip_prefix("at: ") {
                push_capped(&mut self.findings.errors, parse_error(&text, origin));
                return;
            }
            if text.len() < MAX_ERROR_BYTES {
                text.extend(["\n", line]);
            }
            self.open_error = Some(text);
        }
    }

    /// Hands over what was found since the last call.
    pub fn take(&mut self) -> Findings {
        std::mem::take(self).findings
    }
}

fn push_capped<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if items.len() < MAX_FINDINGS && !items.contains(&item) {
        items.push(item);
    }
}

/// The wording differs between releases: <https://github.com/godotengine/godot/pull/116684>.
fn is_leak_notice(text: &str) -> bool {
    (text.contains("leaked") && (text.contains("ObjectDB") || text.contains(" RID")))
        || text.contains("still in use at exit")
        || text.starts_with("Pages in use exist at exit")
}

/// `origin` is `function (file:line)`.
fn parse_error(text: &str, origin: &str) -> Failure {
    let in_engine = || {
        let (_, place) = origin.split_once(" (")?;
        located(Kind::Error, place.strip_suffix(')')?, text.to_owned())
    };
    parse_panic(text)
        .or_else(in_engine)
        .unwrap_or_else(|| Failure::nowhere(Kind::Error, text))
}
