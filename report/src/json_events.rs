//! The events of `--message-format json`, one JSON object a line. Editors read these, so events and
//! keys may be added, and never changed or removed. `docs/events.md` describes them.

use std::io::Write;

use gdextest_protocol::VERSION;
use gdextest_protocol::event::{Event, PlannedTest};
use gdextest_protocol::results::{Results, Run, TestResult, Totals};
use serde::Serialize;

use crate::reporter::Reporter;

const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Line<'a> {
    format: u32,
    #[serde(flatten)]
    message: Message<'a>,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Message<'a> {
    RunStarted {
        version: &'a str,
    },
    Planned {
        #[serde(flatten)]
        folders: &'a SourceFolders,
        tests: Vec<Planned<'a>>,
    },
    TestStarted {
        id: String,
    },
    TestSlow {
        id: String,
        elapsed_ms: u64,
    },
    TestFinished(Entry<'a>),
    TestAmended(Entry<'a>),
    RunFailed(Entry<'a>),
    Error {
        message: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        hint: Option<&'a str>,
    },
    RunFinished {
        exit_code: u8,
        #[serde(flatten)]
        summary: Option<&'a Summary>,
    },
}

/// What the files that events name are counted from.
#[derive(Default, Serialize)]
pub struct SourceFolders {
    pub root: String,
    /// Where `res://` leads.
    pub godot_project: Option<String>,
}

#[derive(Serialize)]
struct Planned<'a> {
    id: String,
    suite: &'a str,
    name: &'a str,
    file: &'a str,
    line: u32,
    tags: &'a [String],
}

#[derive(Serialize)]
struct Entry<'a> {
    id: String,
    result: &'a TestResult,
}

impl<'a> Entry<'a> {
    fn of(result: &'a TestResult) -> Self {
        let id = result.id();
        Self { id, result }
    }
}

#[derive(Serialize)]
struct Summary {
    totals: Totals,
    run: Option<Run>,
}

/// The events of one run, from `start` to `finish`.
pub struct JsonEvents<W: Write> {
    out: W,
    pub folders: SourceFolders,
    /// By position, each test's id and the last result that was sent for it.
    tests: Vec<(String, Option<TestResult>)>,
    summary: Option<Summary>,
}

impl<W: Write> JsonEvents<W> {
    pub fn start(mut out: W) -> Self {
        send(&mut out, Message::RunStarted { version: VERSION });
        Self {
            out,
            folders: SourceFolders::default(),
            tests: Vec::new(),
            summary: None,
        }
    }

    pub fn error(&mut self, message: &str, hint: Option<&str>) {
        send(&mut self.out, Message::Error { message, hint });
    }

    /// Comes after the report files, since writing those can still change the exit code.
    pub fn finish(mut self, exit_code: u8) {
        let summary = self.summary.as_ref();
        send(&mut self.out, Message::RunFinished { exit_code, summary });
    }

    fn plan(&mut self, tests: &[PlannedTest]) {
        self.tests = tests.iter().map(|test| (test.id(), None)).collect();
        let tests = tests.iter().map(|test| Planned {
            id: test.id(),
            suite: &test.suite,
            name: &test.name,
            file: &test.file,
            line: test.line,
            tags: &test.tags,
        });
        let (folders, tests) = (&self.folders, tests.collect());
        send(&mut self.out, Message::Planned { folders, tests });
    }

    fn result(&mut self, position: usize, result: &TestResult) {
        let message = match self.tests[position].1.replace(result.clone()) {
            None => Message::TestFinished(Entry::of(result)),
            Some(sent) if sent != *result => Message::TestAmended(Entry::of(result)),
            Some(_) => return,
        };
        send(&mut self.out, message);
    }

    /// Sends what is still news, so that a reader ends up with exactly the entries of the result file.
    fn close(&mut self, results: &Results) {
        for (position, result) in results.results.iter().enumerate() {
            if position < self.tests.len() {
                self.result(position, result);
            } else {
                send(&mut self.out, Message::RunFailed(Entry::of(result)));
            }
        }
        self.summary = Some(Summary {
            totals: results.totals,
            run: results.run.clone(),
        });
    }
}

impl<W: Write> Reporter for JsonEvents<W> {
    fn event(&mut self, event: &Event) {
        match *event {
            Event::Planned { ref tests, .. } => self.plan(tests),
            Event::Started { position } => {
                let id = self.tests[position].0.clone();
                send(&mut self.out, Message::TestStarted { id });
            }
            Event::Slow {
                position,
                elapsed_ms,
            } => {
                let id = self.tests[position].0.clone();
                send(&mut self.out, Message::TestSlow { id, elapsed_ms });
            }
            Event::Finished {
                position,
                ref result,
            } => self.result(position, result),
            Event::Ended { ref results } => self.close(results),
            // The others come as the run closes, and the results hold all that they say.
            _ => {}
        }
    }
}

/// A closed pipe ends the events, and neither the run nor its exit code.
fn send(out: &mut impl Write, message: Message) {
    let format = FORMAT;
    if let Ok(mut line) = serde_json::to_vec(&Line { format, message }) {
        line.push(b'\n');
        let _ = out.write_all(&line).and_then(|()| out.flush());
    }
}
