//! Cuts a process's output at its marks, keeping a bounded amount of each part.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};

use gdextest_protocol::dump::Dump;
use gdextest_protocol::engine_log::{Findings, Scanner};
use gdextest_protocol::program::OutputCheck;
use gdextest_protocol::wire;
use gdextest_verdict::Output;

use crate::batched::Batched;
use crate::token;

/// A part keeps this much of its start, and as much of its end.
const KEPT_BYTES: usize = 32 * 1024;
/// A longer line is read in parts.
const LINE_BYTES: u64 = 64 * 1024;

pub struct Marks {
    pub of_runtime: wire::Marks,
    /// Our own, written once the process is gone.
    pub end: String,
}

impl Marks {
    pub fn new() -> io::Result<Self> {
        let job = format!("gdextest:{}", token::random()?);
        let [stderr, dump, end] = ["stderr", "dump", "end"].map(|name| format!("{job}:{name}"));
        Ok(Self {
            of_runtime: wire::Marks { job, stderr, dump },
            end,
        })
    }
}

/// Where every line also goes, uncut.
#[derive(Clone, Default)]
pub struct Tee {
    pub file: Option<Arc<Mutex<dyn Write + Send>>>,
    pub stderr: bool,
}

impl Tee {
    /// The first failure ends the copying; the tests' own verdict does not depend on it.
    fn write(&mut self, bytes: &[u8]) {
        if let Some(file) = &self.file {
            let written = file
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .write_all(bytes);
            if let Err(error) = written {
                let _ = writeln!(io::stderr(), "gdextest: the raw log is cut short: {error}");
                self.file = None;
            }
        }
        self.stderr = self.stderr && io::stderr().write_all(bytes).is_ok();
    }
}

#[derive(Default)]
struct Kept {
    start: Vec<u8>,
    end: VecDeque<u8>,
    left_out: usize,
}

impl Kept {
    fn add(&mut self, bytes: &[u8]) {
        let (start, rest) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.start.len()));
        self.start.extend(start);
        self.end.extend(rest);
        let excess = self.end.len().saturating_sub(KEPT_BYTES);
        self.end.drain(..excess);
        self.left_out += excess;
    }

    fn take(&mut self) -> String {
        let Self {
            mut start,
            end,
            left_out,
        } = std::mem::take(self);
        if left_out > 0 {
            start.extend(format!("\n[{left_out} bytes left out]\n").bytes());
        }
        start.extend(end);
        String::from_utf8_lossy(&start).into_owned()
    }
}

/// Hands over each part as its mark arrives, and returns the last.
pub fn read(
    pipe: impl Read,
    marks: &Marks,
    mut tee: Tee,
    mut check: Option<OutputCheck>,
    mut on_part: impl FnMut(Output),
) -> Output {
    let mut pipe = BufReader::with_capacity(64 * 1024, Batched::new(pipe));
    let (mut kept, mut scanner) = (Kept::default(), Scanner::default());
    let (mut line, mut copied) = (Vec::new(), Vec::new());
    // A mark comes with a line end before it, which is not part of the output.
    let mut held_line_end = false;
    let (mut has_stderr, mut skips_next, mut dump) = (false, false, Dump::default());
    loop {
        line.clear();
        let length = pipe
            .by_ref()
            .take(LINE_BYTES)
            .read_until(b'\n', &mut line)
            .unwrap_or(0);
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_end_matches(['\n', '\r']);
        if length == 0 || text == marks.end {
            tee.write(&copied);
            return Output {
                text: kept.take(),
                findings: Findings {
                    mismatches: check.map(OutputCheck::finish).unwrap_or_default(),
                    ..scanner.take()
                },
                has_stderr,
                dump,
            };
        }
        let held = std::mem::replace(&mut held_line_end, text.is_empty());
        let start = copied.len();
        if let Some(before) = text.strip_suffix(&marks.of_runtime.stderr) {
            // The warning is ours, with the line after it. Any text before it had no line end.
            let before = before.trim_end_matches("WARNING: ").as_bytes();
            copied.extend_from_slice(before);
            kept.add(before);
            (has_stderr, skips_next) = (true, true);
        } else if std::mem::take(&mut skips_next) && text.trim_start().starts_with("at: ") {
        } else if text == marks.of_runtime.job {
            on_part(Output {
                text: kept.take(),
                findings: scanner.take(),
                has_stderr,
                dump: Dump::default(),
            });
        } else if let Some(json) = text.strip_prefix(&marks.of_runtime.dump) {
            dump.read(json);
        } else {
            let blank: &[u8] = if held { b"\n" } else { b"" };
            let shown: &[u8] = if text.is_empty() { b"" } else { &line };
            scanner.line(text);
            copied.extend_from_slice(blank);
            copied.extend_from_slice(shown);
            kept.add(blank);
            kept.add(shown);
        }
        if let Some(check) = &mut check {
            check.add(&String::from_utf8_lossy(&copied[start..]));
        }
        if !copied.is_empty() && (pipe.buffer().is_empty() || copied.len() > KEPT_BYTES) {
            tee.write(&copied);
            copied.clear();
        }
    }
}
