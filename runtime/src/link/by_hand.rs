//! A run in an engine that was started by hand with `--gdextest-run`. Nothing supervises it, so the
//! verdict runs in here, and a crash ends the run.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::Write;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use gdextest_protocol::VERSION;
use gdextest_protocol::flags::{RunnerFlags, TRIGGER};
use gdextest_protocol::results::{Results, Run, Status};
use gdextest_protocol::settings::{HostKind, Settings};
use gdextest_protocol::wire::{Job, Message};
use gdextest_verdict::{Ending, Exit, Mode, Observation, Options, Order, Verdict};
use godot::builtin::PackedStringArray;
use godot::classes::{Engine, Os};
use godot::obj::Singleton;

use crate::engine_abi::exit;

pub struct ByHand {
    pub settings: Settings,
    flags: RunnerFlags,
    /// With the jobs that it has ordered. `None` once the run is over.
    verdict: Mutex<Option<(Verdict, VecDeque<Job>)>>,
}

impl ByHand {
    pub fn connect() -> Option<Self> {
        let strings = |list: PackedStringArray| -> Vec<String> {
            list.as_slice().iter().map(ToString::to_string).collect()
        };
        let engine_arguments = strings(Os::singleton().get_cmdline_args());
        let arguments = strings(Os::singleton().get_cmdline_user_args());
        let mut all = engine_arguments.iter().chain(&arguments);
        if std::env::var_os("GDX_RUN_TESTS").is_none() && !all.any(|word| word == TRIGGER) {
            return None;
        }
        let flags = RunnerFlags::parse(arguments.iter().map(String::as_str))
            .unwrap_or_else(|reason| exit::now(refuse(format!("usage error: {reason}")) as i32));
        let mut settings = Settings::default();
        flags.override_settings(&mut settings);
        let link = Self {
            verdict: Mutex::new(Some((new_verdict(&flags, &settings), VecDeque::new()))),
            settings,
            flags,
        };
        for path in link.json_paths() {
            let old = std::fs::metadata(path).is_ok_and(|old| old.is_file() && old.len() > 0);
            let is_results = |text: String| Results::from_json(&text).is_ok();
            if old && !std::fs::read_to_string(path).is_ok_and(is_results) {
                exit::now(refuse(format!("error: {path} exists, and is not a result file")) as i32);
            }
        }
        for path in link
            .json_paths()
            .filter(|path| std::path::Path::new(path).is_file())
        {
            // An earlier run's file must not outlive a crash of this one.
            let _ = std::fs::remove_file(path);
        }
        link.send(Message::Hello {
            token: String::new(),
        });
        Some(link)
    }

    fn json_paths(&self) -> impl Iterator<Item = &String> {
        self.flags.json.iter().chain(&self.flags.report_path)
    }

    pub fn send(&self, message: Message) {
        let mut run = self.verdict.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((verdict, jobs)) = &mut *run else {
            return;
        };
        let is_last = matches!(message, Message::LastLook(_) | Message::RuntimePanicked(_));
        if let Message::Unsettled(_, panic) = &message
            && panic.kind == gdextest_protocol::failure::Kind::Panic
        {
            // If the process does not survive it, nothing else will say so.
            print(&format!("{panic}"));
        }
        verdict.observe(0, Observation::Message(message));
        while let Some(order) = verdict.next_order() {
            if let Order::Send { jobs: more, .. } = order {
                jobs.extend(more);
            }
        }
        drop(run);
        if is_last {
            self.end();
        }
    }

    /// Reports the results, unless that has been done.
    pub fn end(&self) {
        let run = self
            .verdict
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        if let Some((verdict, _)) = run {
            let exit = self.conclude(verdict).unwrap_or_else(refuse);
            if exit != Exit::Passed {
                exit::force_code(exit as i32);
            }
        }
    }

    pub fn next_job(&self) -> Job {
        let mut run = self.verdict.lock().unwrap_or_else(PoisonError::into_inner);
        let job = run.as_mut().and_then(|(_, jobs)| jobs.pop_front());
        job.unwrap_or(Job::Quit)
    }

    pub fn drop_jobs(&self) {
        let mut run = self.verdict.lock().unwrap_or_else(PoisonError::into_inner);
        run.iter_mut().for_each(|(_, jobs)| jobs.clear());
    }

    fn conclude(&self, mut verdict: Verdict) -> Result<Exit, String> {
        let end = Observation::Ended {
            ending: Ending::Exited(0),
            elapsed: Duration::ZERO,
            lifetime: Duration::ZERO,
        };
        verdict.observe(0, end);
        let refused = |refusal| format!("error: {refusal}");
        if self.flags.list {
            let tests = verdict.into_list().map_err(refused)?;
            print(&format!("# gdextest list: {} tests selected", tests.len()));
            tests.iter().for_each(|test| print(&test.id()));
            return Ok(Exit::Passed);
        }
        let results = verdict.finish(drop).map_err(refused)?;
        print_report(&results);
        for path in self.json_paths() {
            let json = serde_json::to_vec(&results).map_err(std::io::Error::from);
            json.and_then(|json| std::fs::write(path, json))
                .map_err(|error| format!("error: cannot write {path}: {error}"))?;
        }
        Ok(Exit::of(&results))
    }
}

fn new_verdict(flags: &RunnerFlags, settings: &Settings) -> Verdict {
    let mode = if flags.list { Mode::List } else { Mode::ByHand };
    let host = if Engine::singleton().is_editor_hint() {
        HostKind::Editor.headless()
    } else {
        HostKind::Runtime.headless()
    };
    let options = Options {
        selection: flags.selection.clone(),
        ..Options::new(mode, host, settings.clone())
    };
    let run = Run {
        runtime: VERSION.to_owned(),
        shuffle: flags.selection.shuffle,
        shard: flags.selection.shard,
        ..Run::default()
    };
    Verdict::new(options, run)
}

fn refuse(reason: impl Display) -> Exit {
    let _ = writeln!(std::io::stderr(), "gdextest: {reason}");
    Exit::Error
}

fn print(text: &str) {
    for line in text.lines() {
        let _ = writeln!(std::io::stdout(), "GDX_TEST_OUTPUT: {line}");
    }
}

fn print_report(results: &Results) {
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
        let (id, ms) = (result.id(), result.duration_ms);
        print(&format!("[{label}] {id}  ({ms} ms){retries}"));
        for failure in &result.failures {
            print(&format!("    {failure}"));
        }
        for warning in &result.warnings {
            print(&format!("    warning: {warning}"));
        }
    }
    for warning in results.run.iter().flat_map(|run| &run.warnings) {
        print(&format!("warning: {warning}"));
    }
}
