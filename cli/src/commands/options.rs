//! From arguments to the runner's options. Flags beat the config.

use gdextest_protocol::flags::RunnerFlags;
use gdextest_protocol::select::Selection;
use gdextest_runner::Project;
use gdextest_runner::config::Jobs;
use gdextest_runner::engine::EngineOptions;
use gdextest_runner::pipeline::Debugger;
use gdextest_runner::pipeline::failed::LastFailures;
use gdextest_runner::pipeline::prepare::PrepareOptions;
use gdextest_runner::pipeline::run::RunOptions;
use gdextest_runner::project::{Instrumentation, Sanitizer};

use crate::args::{DebuggerName, EngineArgs, PrepareArgs, SanitizerName, SelectionArgs, TestArgs};
use crate::error::Result;
use crate::runtime::RUNTIME;

impl EngineArgs {
    pub fn options(&self) -> EngineOptions {
        EngineOptions {
            godot: self.godot.clone(),
            version: self.godot_version,
            locked: self.locked,
            offline: self.offline,
        }
    }
}

impl PrepareArgs {
    pub fn options(&self, quiet: bool) -> PrepareOptions {
        PrepareOptions {
            runtime: RUNTIME,
            engine: self.engine.options(),
            no_build: self.no_build,
            quiet,
        }
    }
}

impl SelectionArgs {
    pub fn options(&self, project: &Project, flags: &RunnerFlags) -> Result<RunOptions> {
        let mut options = RunOptions::from_config(&project.config);
        flags.override_settings(&mut options.tests.settings);
        flags.override_checks(&mut options.tests.framework_checks);
        let mut only = None;
        if self.failed {
            let last = LastFailures::read(project);
            options.tests.insist_on.clone_from(&last.tests);
            only = last.selection()?;
        }
        options.tests.run_ignored = self.ignored || self.include_ignored;
        options.tests.selection = Selection {
            filter: flags.selection.filter.clone(),
            fragments: self.fragments.clone(),
            tags: self.tag.clone(),
            skip_tags: self.skip_tag.clone(),
            only,
            only_ignored: self.ignored,
            shard: self.shard.or(flags.selection.shard),
            shuffle: self.shuffle.or(flags.selection.shuffle),
            ..Selection::default()
        };
        self.filter
            .iter()
            .for_each(|patterns| options.tests.selection.filter.add(patterns));
        Ok(options)
    }
}

impl TestArgs {
    pub fn instrumentation(&self) -> Instrumentation {
        let sanitizers = self.sanitize.iter().map(|name| match name {
            SanitizerName::Address => Sanitizer::Address,
            SanitizerName::Undefined => Sanitizer::Undefined,
        });
        Instrumentation {
            coverage: self.coverage,
            sanitizers: sanitizers.collect(),
        }
    }

    pub fn options(&self, project: &Project, flags: &RunnerFlags) -> Result<RunOptions> {
        let mut options = self.selection.options(project, flags)?;
        options.debugger = self.debugger.map(|name| match name {
            DebuggerName::Gdb => Debugger::Gdb,
            DebuggerName::Lldb => Debugger::Lldb,
        });
        // Debuggers cannot share a terminal.
        if let Some(jobs) = self.debugger.map(|_| Jobs::Exactly(1)).or(self.jobs) {
            options.set_jobs(jobs);
        }
        options.tests.retries = self.retries.unwrap_or(options.tests.retries);
        options.tests.settings.seed = self.seed.unwrap_or(options.tests.settings.seed);
        options.tests.settings.real_time |= self.real_time;
        options.raw_log = self.output.raw_log.clone().or(options.raw_log);
        (options.tests.isolate, options.tests.fail_fast) = (self.isolate, self.fail_fast);
        (options.tests.repeat, options.verbose) = (self.repeat, self.output.verbose);
        options.update_snapshots = self.update_snapshots;
        Ok(options)
    }

    /// The command that runs tests again as this run did, up to its selection.
    pub fn rerun_words(&self, root: &std::path::Path, flags: &RunnerFlags) -> Vec<String> {
        let engine = &self.prepare.engine;
        let sanitizers = self.instrumentation().sanitizers.into_iter();
        let sanitizers: Vec<&str> = sanitizers.map(Sanitizer::name).collect();
        let valued = [
            (
                "--project-root",
                Some(root.display().to_string()).filter(|root| root != "."),
            ),
            (
                "--godot",
                engine.godot.as_ref().map(|path| path.display().to_string()),
            ),
            (
                "--godot-version",
                engine.godot_version.map(|version| version.to_string()),
            ),
            (
                "--sanitize",
                Some(sanitizers.join(",")).filter(|list| !list.is_empty()),
            ),
            ("--seed", self.seed.map(|seed| seed.to_string())),
            (
                "--repeat",
                Some(self.repeat.to_string()).filter(|_| self.repeat > 1),
            ),
        ];
        let switches = [
            ("--no-build", self.prepare.no_build),
            ("--real-time", self.real_time),
            (
                "--include-ignored",
                self.selection.ignored || self.selection.include_ignored || self.selection.failed,
            ),
        ];
        let budgets = [
            ("timeout-ms", flags.timeout_ms),
            ("isolate-timeout-sec", flags.isolate_timeout_sec),
        ];
        let mut words = vec!["gdextest".to_owned(), "test".to_owned()];
        words.extend(
            valued
                .into_iter()
                .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
                .flatten(),
        );
        words.extend(
            switches
                .into_iter()
                .filter(|(_, on)| *on)
                .map(|(flag, _)| flag.to_owned()),
        );
        words.extend(
            budgets
                .into_iter()
                .filter_map(|(name, value)| Some(format!("--gdextest-{name}={}", value?))),
        );
        words
    }
}
