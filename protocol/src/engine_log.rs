//! Reads the errors, leaks and sanitizer reports that an engine process prints.

use std::collections::BTreeMap;

use crate::failure::{Failure, Kind};
use crate::sanitizer::Report;

/// gdext logs a panic as an error of its own, with the true place in the text: `[panic file:line] ...`.
pub fn parse_panic(text: &str) -> Option<Failure> {
    let (place, message) = text.strip_prefix("[panic ")?.split_once(']')?;
    let lines: Vec<&str> = message.trim().lines().map(str::trim).collect();
    Failure::located(Kind::Panic, place, lines.join("\n"))
}

pub fn is_engine_banner(line: &str) -> bool {
    let version = line.split_once("Godot Engine v").map(|(_, rest)| rest);
    version.is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}

/// What a part of the engine's output held.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Findings {
    /// Errors and panics, in the words in which they were logged.
    pub errors: Vec<Failure>,
    pub sanitizer_reports: Vec<Failure>,
    /// The engine warned that objects leaked. It does not say which.
    pub objects_leaked: bool,
    pub leaked_rids: RidCounts,
    /// How a program's output differs from what its config expects.
    pub mismatches: Vec<Failure>,
}

/// How many RIDs of each type leaked. Pages of the engine's allocators count as one.
pub type RidCounts = BTreeMap<String, usize>;

impl Findings {
    /// Takes out what the engine itself leaks for this many worlds with a ReflectionProbe.
    pub fn forgive_atlases(&mut self, atlases: usize) {
        const TEXTURES_OF_ATLAS: usize = 7;
        if let Some(textures) = self.leaked_rids.get_mut("Texture") {
            *textures -= atlases.min(*textures / TEXTURES_OF_ATLAS) * TEXTURES_OF_ATLAS;
            self.leaked_rids.retain(|_, count| *count > 0);
        }
    }

    pub fn append(&mut self, later: Self) {
        self.errors.extend(later.errors);
        self.sanitizer_reports.extend(later.sanitizer_reports);
        self.objects_leaked |= later.objects_leaked;
        self.leaked_rids.extend(later.leaked_rids);
        self.mismatches.extend(later.mismatches);
    }
}

/// GCC and Clang give `PN13RendererDummy7TextureE` for a pointer to `RendererDummy::Texture`.
fn plain_type_name(name: &str) -> String {
    let (mut rest, mut parts) = (name.trim_start_matches(['P', 'N']), Vec::new());
    while let Some(digits) = rest.find(|letter: char| !letter.is_ascii_digit())
        && let Ok(length) = rest[..digits].parse()
        && let Some((part, after)) = rest[digits..].split_at_checked(length)
    {
        parts.push(part);
        rest = after;
    }
    match rest {
        "" | "E" if !parts.is_empty() => parts.join("::"),
        _ => name.to_owned(),
    }
}

/// Fed one line at a time, so that the output itself need not be kept. What it looks for may start
/// anywhere in a line, since the text before it need not have ended its own.
#[derive(Debug, Default)]
pub struct Scanner {
    findings: Findings,
    /// A message whose closing `at:` line has not come yet, and whether it is an error.
    open: Option<(String, bool)>,
    sanitizer: Report,
}

const MAX_FINDINGS: usize = 50;
const MAX_ERROR_BYTES: usize = 16 * 1024;
const ERROR: &str = "ERROR: ";
const WARNING: &str = "WARNING: ";

impl Scanner {
    pub fn line(&mut self, line: &str) {
        // Most lines of a flood have nothing to find.
        if self.open.is_none() && !self.sanitizer.is_open() && !line.contains(": ") {
            return;
        }
        if let Some(report) = self.sanitizer.line(line) {
            push_capped(&mut self.findings.sanitizer_reports, report);
        }
        let starts = [ERROR, WARNING].map(|label| Some((line.find(label)?, label)));
        let Some((start, label)) = starts.into_iter().flatten().min() else {
            return self.continue_message(line);
        };
        if self.read_leak_notice(&line[start..]) {
            self.open = None;
        } else if self.open.is_none() || ["", "SCRIPT ", "SHADER "].contains(&&line[..start]) {
            self.open = Some((line[start + label.len()..].to_owned(), label == ERROR));
        } else {
            self.continue_message(line);
        }
    }

    fn continue_message(&mut self, line: &str) {
        let Some((mut text, is_error)) = self.open.take() else {
            return;
        };
        match line.trim_start().strip_prefix("at: ") {
            Some(origin) if is_error => {
                push_capped(&mut self.findings.errors, parse_error(&text, origin));
            }
            Some(_) => {}
            None => {
                if text.len() < MAX_ERROR_BYTES {
                    text.extend(["\n", line]);
                }
                self.open = Some((text, is_error));
            }
        }
    }

    /// The wording differs between releases: <https://github.com/godotengine/godot/pull/116684>.
    fn read_leak_notice(&mut self, text: &str) -> bool {
        let has_leaked = text.contains("leaked");
        let rids = &mut self.findings.leaked_rids;
        if (has_leaked && text.contains("ObjectDB")) || text.contains("still in use at exit") {
            self.findings.objects_leaked = true;
        } else if let Some((before, after)) = text.rsplit_once(" RID").filter(|_| has_leaked) {
            let count = before.rsplit(' ').next().and_then(|word| word.parse().ok());
            let name = after.split(['\'', '"']).nth(1).unwrap_or(after);
            if rids.len() < MAX_FINDINGS {
                let known = rids.entry(plain_type_name(name)).or_default();
                *known = known.saturating_add(count.unwrap_or(1));
            }
        } else if let Some((_, pool)) = text.split_once("Pages in use exist at exit in ") {
            if rids.len() < MAX_FINDINGS {
                rids.insert(pool.to_owned(), 1);
            }
        } else if text.ends_with(" were never freed")
            || text.ends_with(" cache instance(s) still in use.")
            || (text.contains(" with GL ID of ") || text.contains(": leaked "))
                && text.ends_with(" bytes.")
            || text.contains(" cache is not empty. There may be an additional ")
        {
            // A renderer's own memory. If a user's RID holds it, that RID has a notice of its own.
        } else {
            return false;
        }
        true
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

/// `origin` is `function (file:line)`.
fn parse_error(text: &str, origin: &str) -> Failure {
    let in_engine = || {
        let (_, place) = origin.split_once(" (")?;
        Failure::located(Kind::Error, place.strip_suffix(')')?, text.to_owned())
    };
    parse_panic(text)
        .or_else(in_engine)
        .unwrap_or_else(|| Failure::nowhere(Kind::Error, text))
}
