//! Takes a prepared fixture through supervised engines to its results.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gdextest_protocol::VERSION;
use gdextest_protocol::program::Program;
use gdextest_protocol::results::{EngineInfo, Results, Run, TestResult};
use gdextest_protocol::settings::{Host, Settings};
use gdextest_protocol::test::Test;
use gdextest_protocol::wire::Tests;
use gdextest_report::Reporter;
use gdextest_supervisor::{EngineSetup, Listener, Supervisor, Tee, interrupt};
use gdextest_verdict::{Limits, Mode, Options, Task, Verdict};

use super::debugger::Debugger;
use super::error::{Error, Result};
use super::failed::remember_failures;
use super::launch::{Launcher, Rendering};
use super::listener::ProjectListener;
use super::prepare::{Prepared, Tools};
use super::proof;
use super::render_note::RenderNote;
use super::report_files::source_path;
use crate::Ui;
use crate::config::{Config, Jobs};

#[derive(Clone, Debug)]
pub struct RunOptions {
    /// A build may have its own host and scan timeout, which then replace those in here.
    pub tests: Options,
    /// Whether frames keep real time under GUT and gdUnit4.
    pub frameworks_in_real_time: bool,
    pub debugger: Option<Debugger>,
    /// Copies the engine's output to stderr.
    pub verbose: bool,
    pub raw_log: Option<PathBuf>,
    /// Hashing takes time, so only a report that shows the hashes asks for them.
    pub hash_libraries: bool,
    pub update_snapshots: bool,
}

impl RunOptions {
    pub fn from_config(config: &Config) -> Self {
        let defaults = Options::new(Mode::Supervised, config.host.mode, config.settings.clone());
        let mut options = Self {
            frameworks_in_real_time: config.suites.real_time,
            tests: Options {
                alone: config.test.alone.clone(),
                framework_checks: config.suites.checks,
                retries: config.test.retries,
                limits: Limits {
                    startup: Duration::from_millis(config.host.startup_timeout_ms),
                    shutdown: Duration::from_millis(config.host.shutdown_timeout_ms),
                    slow: Duration::from_millis(config.test.slow_ms),
                    ..defaults.limits
                },
                ..defaults
            },
            debugger: None,
            verbose: false,
            raw_log: config.test.raw_log.clone(),
            hash_libraries: false,
            update_snapshots: false,
        };
        options.set_jobs(config.test.jobs.unwrap_or(Jobs::Exactly(1)));
        options
    }

    pub fn set_jobs(&mut self, jobs: Jobs) {
        self.tests.jobs = jobs.count();
        self.tests.real_time_jobs = match self.frameworks_in_real_time {
            true => jobs.in_real_time(),
            false => jobs.count(),
        };
    }

    fn tee(&self) -> Result<Tee> {
        let create = |path: &PathBuf| -> Result<Arc<Mutex<dyn Write + Send>>> {
            path.parent().map_or(Ok(()), fs_err::create_dir_all)?;
            Ok(Arc::new(Mutex::new(fs_err::File::create(path)?)))
        };
        Ok(Tee {
            file: self.raw_log.as_ref().map(create).transpose()?,
            stderr: self.verbose,
        })
    }

    fn for_verdict(&self, prepared: &Prepared) -> Options {
        let (suites, host) = (&prepared.suites, prepared.settings.host.mode);
        let has_sdk_tests =
            prepared.fixture.test_manifest.is_some() || !suites.suites.scripts.is_empty();
        let program = |program: &Program| Program {
            real_time: program.real_time || self.tests.settings.real_time,
            ..program.clone()
        };
        let listers = suites
            .listers(has_sdk_tests.then_some(host.kind))
            .into_iter();
        Options {
            listers: listers.map(|kind| Host { kind, ..host }).collect(),
            programs: suites.programs.iter().map(program).collect(),
            mode: self.debugger.map_or(self.tests.mode, |_| Mode::Debugged),
            host,
            settings: Settings {
                scan_timeout_ms: prepared.settings.scan_timeout_ms,
                fixed_step: true,
                ..self.tests.settings.clone()
            },
            ..self.tests.clone()
        }
    }
}

/// Starts the first engine process, which lists the tests.
pub(super) fn launch(
    tools: &Tools,
    prepared: &Prepared,
    options: &RunOptions,
    tee: Tee,
) -> Result<Supervisor> {
    let Options {
        listers,
        programs,
        settings,
        host,
        mode,
        selection,
        ..
    } = options.for_verdict(prepared);
    let mut window = prepared.fixture.window.clone();
    if let Some(method) = prepared.settings.host.rendering_method {
        method.clone_into(&mut window.rendering_method);
    }
    let launcher = Launcher {
        rendering: Rendering::new(window, &prepared.environment),
        tests: Tests::Sdk {
            library: prepared.fixture.test_manifest.clone(),
        },
        programs,
        frameworks_in_real_time: options.frameworks_in_real_time || settings.real_time,
        executable: tools.engine.executable.clone(),
        folders: prepared.fixture_dir.pool(),
        physics_ticks: prepared.fixture.physics_ticks,
        environment: prepared.environment.clone(),
        verbose: options.verbose,
    };
    let list = |&host| launcher.command(Task::List(host), None);
    let (first, debugger) = (listers.first().map(list).transpose()?, options.debugger);
    // A debugger's process starts only once the list has said which host it needs.
    let later = move |task| {
        let debugger = debugger.filter(|_| !matches!(task, Task::List(_)));
        launcher
            .command(task, debugger)
            .map_err(Error::into_failure)
    };
    let mut supervisor = Supervisor::start(EngineSetup { settings, tee }, first, later)?;
    let lists_headless = !host.renders && listers.contains(&host);
    if mode == Mode::Supervised
        && lists_headless
        && RenderNote::read(prepared).has_any_of(&selection)
    {
        supervisor.add_spare(Task::Run(Host {
            renders: true,
            ..host
        }));
    }
    Ok(supervisor)
}

/// The selected tests, in the order in which they would run.
pub fn list(tools: &Tools, options: &RunOptions, ui: &mut dyn Ui) -> Result<Vec<Test>> {
    let mut options = options.clone();
    (options.tests.mode, options.debugger) = (Mode::List, None);
    let (options, tee) = (&options, options.tee()?);
    let (prepared, supervisor) =
        tools.prepare(ui, |prepared| launch(tools, prepared, options, tee.clone()))?;
    let mut verdict = Verdict::new(options.for_verdict(&prepared), Run::default());
    let mut nobody = Vec::new();
    let mut listener = ProjectListener::new(tools.project, &prepared, false, &mut nobody);
    supervisor.run(&mut verdict, &mut listener);
    let mut tests = verdict.into_list()?;
    (tests.iter_mut()).for_each(|test| listener.stacks.rebase(&mut test.file));
    Ok(tests)
}

/// Gives the results and the fixture's folder. Until the scope is dropped, a first Ctrl-C does not exit.
pub fn test(
    tools: &Tools,
    options: &RunOptions,
    reporter: &mut dyn Reporter,
    ui: &mut dyn Ui,
) -> Result<(Results, PathBuf, interrupt::Scope)> {
    let tee = options.tee()?;
    let (mut prepared, supervisor) = proof::beside(tools, &options.tests, || {
        tools.prepare(ui, |prepared| launch(tools, prepared, options, tee.clone()))
    })?;
    let ctrl_c = if options.debugger.is_some() {
        interrupt::ignore()
    } else {
        interrupt::handle()
    };
    let results = supervise(tools, &mut prepared, supervisor, options, reporter, ui)?;
    remember_failures(tools.project, &results)?;
    Ok((results, prepared.fixture_dir.folder().to_owned(), ctrl_c))
}

pub(super) fn supervise(
    tools: &Tools,
    prepared: &mut Prepared,
    supervisor: Supervisor,
    options: &RunOptions,
    reporter: &mut dyn Reporter,
    ui: &mut dyn Ui,
) -> Result<Results> {
    let mut run = Run {
        engine: EngineInfo {
            // Until an engine says it in full. That of a program never does.
            version: tools.engine.version.to_string(),
            pinned: tools.engine.pinned,
        },
        runtime: VERSION.to_owned(),
        fixture_digest: prepared.digest.clone(),
        seed: options.tests.settings.seed,
        shuffle: options.tests.selection.shuffle,
        shard: options.tests.selection.shard,
        ..prepared.identity(&options.for_verdict(prepared))
    };
    if options.hash_libraries {
        run.libraries = prepared.fixture_dir.library_hashes(&prepared.fixture)?;
    }
    let mut verdict = Verdict::new(options.for_verdict(prepared), run);
    let project = tools.project;
    let mut listener = ProjectListener::new(project, prepared, options.update_snapshots, reporter);
    supervisor.run(&mut verdict, &mut listener);
    let mut results = verdict.finish(|event| listener.event(event))?;
    (results.results.iter_mut()).for_each(|result| listener.complete(result));
    let warnings = results.run.iter_mut().flat_map(|run| &mut run.warnings);
    warnings.for_each(|warning| listener.stacks.locate(warning, None));
    RenderNote::read(prepared).renew(&options.tests.selection, &listener.rendering);
    let update = listener.screenshots.update.take();
    let results = reporter.end(results);
    if let Some(update) = update {
        let ran_all = options.tests.selection.is_of_all();
        let file_of = |result: &TestResult| source_path(project, &result.file);
        update.finish(project, &results, ran_all, file_of, ui)?;
    }
    Ok(results)
}
