//! Takes a prepared fixture through supervised engines to its results.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gdextest_protocol::VERSION;
use gdextest_protocol::event::Event;
use gdextest_protocol::program::Program;
use gdextest_protocol::results::{EngineInfo, Results, Run};
use gdextest_protocol::settings::Settings;
use gdextest_protocol::test::Test;
use gdextest_protocol::wire::Tests;
use gdextest_report::Reporter;
use gdextest_supervisor::{EngineSetup, Listener, Supervisor, Tee, interrupt};
use gdextest_verdict::{Limits, Mode, Options, Task, Verdict};

use super::debugger::Debugger;
use super::error::Result;
use super::failed::remember_failures;
use super::launch::Launcher;
use super::prepare::{Prepared, Tools};
use super::proof;
use crate::Ui;
use crate::config::{Config, Jobs};
use crate::stacks::Stacks;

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
        Options {
            listers: suites.listers(has_sdk_tests.then_some(host)),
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
        ..
    } = options.for_verdict(prepared);
    let launcher = Launcher {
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
    let later =
        move |task| launcher.command(task, debugger.filter(|_| !matches!(task, Task::List(_))));
    Ok(Supervisor::start(
        EngineSetup { settings, tee },
        first,
        later,
    )?)
}

/// The selected tests, in the order in which they would run.
pub fn list(tools: &Tools, options: &RunOptions, ui: &mut dyn Ui) -> Result<Vec<Test>> {
    let tee = options.tee()?;
    let (prepared, supervisor) =
        tools.prepare(ui, |prepared| launch(tools, prepared, options, tee.clone()))?;
    let options = Options {
        mode: Mode::List,
        ..options.for_verdict(&prepared)
    };
    let mut verdict = Verdict::new(options, Run::default());
    let mut nobody = Vec::new();
    let mut listener = Locating::new(tools, &prepared, &mut nobody);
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
    let results = supervise(tools, &mut prepared, supervisor, options, reporter)?;
    remember_failures(tools.project, &results)?;
    Ok((results, prepared.fixture_dir.folder().to_owned(), ctrl_c))
}

pub(super) fn supervise(
    tools: &Tools,
    prepared: &mut Prepared,
    supervisor: Supervisor,
    options: &RunOptions,
    reporter: &mut dyn Reporter,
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
    let mut listener = Locating::new(tools, prepared, reporter);
    supervisor.run(&mut verdict, &mut listener);
    let mut results = verdict.finish(|event| listener.event(event))?;
    let stacks = &mut listener.stacks;
    results
        .results
        .iter_mut()
        .for_each(|result| stacks.locate_in(result));
    let warnings = results.run.iter_mut().flat_map(|run| &mut run.warnings);
    warnings.for_each(|warning| stacks.locate(warning, None));
    Ok(reporter.end(results))
}

/// Passes events on, with each failure at the user's own line, and files named from the project's root.
struct Locating<'a> {
    stacks: Stacks,
    reporter: &'a mut dyn Reporter,
}

impl<'a> Locating<'a> {
    fn new(tools: &Tools, prepared: &Prepared, reporter: &'a mut dyn Reporter) -> Self {
        let fixture = prepared.fixture_dir.folder().to_owned();
        let stacks = Stacks::new(tools.project, &prepared.built, fixture);
        Self { stacks, reporter }
    }
}

impl Listener for Locating<'_> {
    fn event(&mut self, mut event: Event) {
        if let Event::Finished { result, .. }
        | Event::Amended { result, .. }
        | Event::RunFailed { entry: result } = &mut event
        {
            self.stacks.locate_in(result);
        } else if let Event::Planned { tests, .. } = &mut event {
            (tests.iter_mut()).for_each(|test| self.stacks.rebase(&mut test.file));
        }
        self.reporter.event(&event);
    }

    fn pause(&mut self) {
        self.reporter.pause();
    }
}
