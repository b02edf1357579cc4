//! What a run was asked to do.

use std::collections::HashSet;
use std::time::Duration;

use gdextest_protocol::program::Program;
use gdextest_protocol::select::Selection;
use gdextest_protocol::settings::{Checks, Host, HostKind, Settings};
use gdextest_protocol::test::{EDITOR_TAG, RENDER_TAG, Runner, Test};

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
    /// Of every test of our SDKs whose tags ask for no other. If it renders, all hosts do.
    pub host: Host,
    /// A process of each lists tests. The first is engine 0.
    pub listers: Vec<Host>,
    pub programs: Vec<Program>,
    /// In place of those in `settings`, for the processes of other frameworks.
    pub framework_checks: Checks,
    /// Patterns of suites that run with no other.
    pub alone: Vec<String>,
    pub jobs: usize,
    /// In place of `jobs` for programs and other frameworks, where it is more. Those mostly sleep.
    pub real_time_jobs: usize,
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
            framework_checks: settings.checks,
            settings,
            host,
            listers: vec![host],
            programs: Vec::new(),
            alone: Vec::new(),
            jobs: 1,
            real_time_jobs: 1,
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

    pub(crate) fn host_of(&self, test: &Test) -> Host {
        // The one process of a run by hand is what the user has started.
        let asks_for = |tag| self.mode != Mode::ByHand && test.has_tag(tag);
        let kind = match test.runner {
            Runner::Sdk if asks_for(EDITOR_TAG) => HostKind::Editor,
            Runner::Sdk => self.host.kind,
            Runner::Gut => HostKind::Gut,
            Runner::GdUnit4 => HostKind::GdUnit4,
            Runner::Program => HostKind::Program,
        };
        let renders = self.host.renders || asks_for(RENDER_TAG);
        Host { renders, kind }
    }

    pub(crate) fn checks_in(&self, host: Host) -> Checks {
        if host.is_framework() {
            self.framework_checks
        } else {
            self.settings.checks
        }
    }

    pub(crate) fn checks_of(&self, test: &Test) -> Checks {
        self.checks_in(self.host_of(test)).for_test(test)
    }

    pub(crate) fn jobs_in(&self, host: Host) -> usize {
        // A software renderer keeps a core busy.
        if host.is_for_sdks() || host.renders {
            self.jobs
        } else {
            self.jobs.max(self.real_time_jobs)
        }
    }
}
