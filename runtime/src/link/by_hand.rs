//! A run in an engine that was started by hand with `--gdextest-run`. Nothing supervises it: a crash
//! ends the run, and leaks that show only at exit are left to the engine's own warning.

use std::collections::VecDeque;
use std::io::Write;
use std::mem::take;

use gdextest_protocol::flags::{RunnerFlags, TRIGGER};
use gdextest_protocol::results::{Failure, Phase, Results, Status, TestResult};
use gdextest_protocol::settings::Settings;
use gdextest_protocol::tally::{Attempt, Tally};
use gdextest_protocol::test::{EDITOR_TAG, Test, check_unique};
use gdextest_protocol::wire::{Job, Message};
use godot::builtin::PackedStringArray;
use godot::classes::Os;
use godot::obj::Singleton;

use super::Link;

#[derive(Default)]
struct ByHand {
    flags: RunnerFlags,
    settings: Settings,
    tests: Vec<Test>,
    jobs: VecDeque<Job>,
    running: Option<Job>,
    attempt: Attempt,
    tally: Option<Tally>,
    results: Vec<TestResult>,
    exit_code: i32,
}

pub fn connect() -> Option<Box<dyn Link>> {
    let strings = |list: PackedStringArray| -> Vec<String> {
        list.as_slice().iter().map(ToString::to_string).collect()
    };
    let engine_arguments = strings(Os::singleton().get_cmdline_args());
    let arguments = strings(Os::singleton().get_cmdline_user_args());
    let triggered = std::env::var_os("GDX_RUN_TESTS").is_some()
        || engine_arguments
            .iter()
            .chain(&arguments)
            .any(|argument| argument == TRIGGER);
    if !triggered {
        return None;
    }
    let mut link = ByHand::default();
    match RunnerFlags::parse(arguments.iter().map(String::as_str)) {
        Ok(flags) => link.flags = flags,
        Err(reason) => link.give_up(&format!("usage error: {reason}")),
    }
    link.flags.override_settings(&mut link.settings);
    for path in link.json_paths() {
        // An earlier run's file must not outlive a crash of this one.
        let _ = std::fs::remove_file(path);
    }
    Some(Box::new(link))
}

fn print(text: &str) {
    for line in text.lines() {
        let _ = writeln!(std::io::stdout(), "GDX_TEST_OUTPUT: {line}");
    }
}

impl ByHand {
    fn json_paths(&self) -> impl Iterator<Item = String> + use<> {
        self.flags
            .json
            .clone()
            .into_iter()
            .chain(self.flags.report_path.clone())
    }

    fn give_up(&mut self, reason: &str) {
        let _ = writeln!(std::io::stderr(), "gdextest: {reason}");
        self.jobs.clear();
        self.exit_code = 2;
    }

    fn plan(&mut self, tests: Vec<Test>) {
        let selected = self.flags.selection.apply(&tests);
        if let Err(duplicate) = check_unique(&tests) {
            self.give_up(&format!("error: {duplicate}"));
        } else if selected.matching.is_empty() {
            self.give_up("error: the filter selects no test");
        } else if self.flags.list {
            print(&format!(
                "# gdextest list: {} tests selected",
                selected.order.len()
            ));
            selected
                .order
                .iter()
                .for_each(|&index| print(&tests[index].id()));
        } else {
            self.jobs.push_back(Job::BeforeRun);
            self.jobs.extend(selected.order.into_iter().map(Job::Test));
            self.jobs.push_back(Job::AfterRun);
        }
        self.tests = tests;
    }

    fn finish(&mut self, job: Job) {
        let attempt = take(&mut self.attempt);
        if let Job::Test(index) = job {
            let test = &self.tests[index];
            let mut tally = self
                .tally
                .take()
                .unwrap_or_else(|| Tally::new(test, &self.settings, 0, 1));
            match tally.add(test, attempt) {
                Some(result) => self.results.push(result),
                None => {
                    self.tally = Some(tally);
                    self.jobs.push_front(job);
                }
            }
            return;
        }
        let phase = if job == Job::BeforeRun {
            Phase::Startup
        } else {
            Phase::Shutdown
        };
        if attempt.status().failed() {
            self.results
                .push(TestResult::of_phase(phase, attempt.failures));
        }
        if job == Job::AfterRun {
            self.report();
        }
    }

    fn report(&mut self) {
        let results = Results::new(take(&mut self.results));
        self.exit_code = i32::from(results.failed());
        for path in self.json_paths() {
            let json = serde_json::to_vec(&results).map_err(std::io::Error::from);
            if let Err(error) = json.and_then(|json| std::fs::write(&path, json)) {
                self.give_up(&format!("error: cannot write {path}: {error}"));
            }
        }
        let totals = results.totals;
        print(&format!(
            "== gdextest: {} passed, {} failed, {} skipped ==",
            totals.pass, totals.fail, totals.skip
        ));
        for result in &results.results {
            let label = match result.status {
                Status::Pass => "PASS",
                Status::Skipped => "SKIP",
                Status::Fail | Status::Crashed => "FAIL",
            };
            let retries = match result.retries {
                0 => String::new(),
                count => format!("  (retries: {count})"),
            };
            print(&format!(
                "[{label}] {}  ({} ms){retries}",
                result.id(),
                result.duration_ms
            ));
            result
                .failures
                .iter()
                .for_each(|failure| print(&format!("    {failure}")));
        }
    }

    /// The engine is leaving in the middle of a test, perhaps with exit code 0.
    fn cut_short(&mut self, job: Job) {
        let failure = Failure::nowhere("the engine quit before the run had ended");
        self.results.push(match job {
            Job::Test(index) => TestResult {
                failures: vec![failure],
                ..TestResult::of(&self.tests[index], Status::Crashed)
            },
            _ => TestResult::of_phase(Phase::Interrupted, vec![failure]),
        });
        self.report();
    }

    fn skipped(&self, job: Job) -> Option<TestResult> {
        let Job::Test(index) = job else { return None };
        let test = &self.tests[index];
        TestResult::ignored(test).or_else(|| {
            (test.has_tag(EDITOR_TAG) && !godot::init::is_editor_hint())
                .then(|| TestResult::skipped(test, "needs the editor: add --editor".to_owned()))
        })
    }
}

impl Link for ByHand {
    fn settings(&self) -> Settings {
        self.settings.clone()
    }

    fn manifest(&self) -> Option<String> {
        None
    }

    fn send(&mut self, message: Message) {
        match message {
            _ if self.exit_code != 0 => {}
            Message::Listed { tests, .. } => self.plan(tests),
            Message::Unusable(reason) => self.give_up(&format!("error: {reason}")),
            Message::Started(job) => self.running = Some(job),
            Message::Failure(failure) => self.attempt.failures.push(failure),
            Message::Warning(warning) => self.attempt.warnings.push(warning),
            Message::Finished(finish) => {
                self.attempt.finish = finish;
                if let Some(job) = self.running.take() {
                    self.finish(job);
                }
            }
            Message::Unloaded(_) | Message::ExitCalled => {
                if let Some(job) = self.running.take() {
                    self.cut_short(job);
                    if matches!(message, Message::Unloaded(_)) {
                        std::process::exit(self.exit_code);
                    }
                }
            }
            Message::Panicking(panic) => print(&format!("panic at {panic}")),
            Message::Hello { .. } => {}
        }
    }

    fn flush(&mut self) {}

    fn next_job(&mut self) -> Job {
        while let Some(job) = self.jobs.pop_front() {
            match self.skipped(job) {
                Some(result) => self.results.push(result),
                None => return job,
            }
        }
        Job::Quit
    }

    fn exit_code(&self) -> i32 {
        self.exit_code
    }
}
