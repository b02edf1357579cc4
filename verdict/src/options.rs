//! What a run was asked to do.

use std::collections::HashSet;
use std::time::Duration;

use gdextest_protocol::select::Selection;
use gdextest_protocol::settings::{Host, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Supervised,
    /// The first process only lists the tests. The others run under a debugger, and their output is not read.
    Debugged,
    /// In the one process that the user started, which nothing watches from outside.
    ByHand,
    /// Only plans.
    List,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub mode: Mode,
    pub selection: Selection,
    /// Ids that run before the others.
    pub first: HashSet<String>,
    pub reverse: bool,
    pub run_ignored: bool,
    /// Ids that run even if they are marked `ignore`.
    pub insist_on: HashSet<String>,
    pub settings: Settings,
    /// Of the first process, and of every test that does not ask for the editor.
    pub host: Host,
    /// Patterns of suites that run with no other.
    pub alone: Vec<String>,
    pub jobs: usize,
    pub isolate: bool,
    pub fail_fast: bool,
    /// Looks for the earlier test that made a test fail. It has the words of the command that runs
    /// tests as this run does, up to its selection.
    pub diagnose: Option<Vec<String>>,
    pub retries: u32,
    pub repeat: u32,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The editor also gets the time for its first scan.
    pub startup: Duration,
    pub shutdown: Duration,
    /// When a running test first gets a notice.
    pub slow: Duration,
    /// Tests that pass keep their output only until there is this much of it in all.
    pub passing_output_bytes: usize,
}

impl Options {
    /// Every test once, in order, on one worker.
    pub fn new(mode: Mode, host: Host, settings: Settings) -> Self {
        Self {
            mode,
            selection: Selection::default(),
            first: HashSet::new(),
            reverse: false,
            run_ignored: false,
            insist_on: HashSet::new(),
            settings,
            host,
            alone: Vec::new(),
            jobs: 1,
            isolate: false,
            fail_fast: false,
            diagnose: None,
            retries: 0,
            repeat: 1,
            limits: Limits {
                startup: Duration::MAX,
                shutdown: Duration::MAX,
                slow: Duration::MAX,
                passing_output_bytes: 16 * 1024 * 1024,
            },
        }
    }
}
