//! Takes a prepared fixture through supervised engines to its results.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gdextest_protocol::VERSION;
use gdextest_protocol::event::Event;
use gdextest_protocol::results::{EngineInfo, Results, Run};
use gdextest_protocol::settings::Settings;
use gdextest_protocol::test::Test;
use gdextest_protocol::wire::Tests;
use gdextest_report::Reporter;
use gdextest_supervisor::{EngineSetup, Listener, Supervisor, Tee, interrupt};
use gdextest_verdict::{Limits, Mode, Options, Verdict};

use super::debugger::Debugger;
use super::error::Result;
use super::failed::remember_failures;
use super::launch::Launcher;
use super::prepare::{Prepared, Tools};
use super::proof;
use crate::Ui;
use crate::config::Config;
use crate::library::Library;

#[derive(Clone, Debug)]
pub struct RunOptions {
    /// A build may have its own host and scan timeout, which then replace those in here.
    pub tests: Options,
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
        Self {
            tests: Options {
                alone: config.test.alone.clone(),
                jobs: config.test.jobs.map_or(1, |jobs| jobs.0),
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
        }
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
        Options {
            mode: self.debugger.map_or(self.tests.mode, |_| Mode::Debugged),
            host: prepared.settings.host.mode,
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
    let launcher = Launcher {
        executable: tools.engine.executable.clone(),
        folders: prepared.fixture_dir.pool(),
        physics_ticks: prepared.fixture.physics_ticks,
        environment: prepared.environment.clone(),
        verbose: options.verbose,
    };
    let Options { host, settings, .. } = options.for_verdict(prepared);
    let setup = EngineSetup {
        tests: Tests::Library(prepared.fixture.test_manifest.clone()),
        settings,
        tee,
    };
    // A debugger's process starts only once the list has said which host it needs.
    let (first, debugger) = (launcher.command(host, None)?, options.debugger);
    let later = move |host| launcher.command(host, debugger);
    Ok(Supervisor::start(setup, first, later)?)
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
    let library = &tools.library;
    let reporter = &mut Vec::new();
    supervisor.run(&mut verdict, &mut FromProjectRoot { library, reporter });
    let mut tests = verdict.into_list()?;
    tests
        .iter_mut()
        .for_each(|test| library.rebase(&mut test.file));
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
            version: String::new(),
            pinned: tools.engine.pinned,
        },
        runtime: VERSION.to_owned(),
        fixture_digest: prepared.digest.clone(),
        seed: options.tests.settings.seed,
        shuffle: options.tests.selection.shuffle,
        shard: options.tests.selection.shard,
        ..prepared.identity(options.tests.settings.checks)
    };
    if options.hash_libraries {
        run.libraries = prepared.fixture_dir.library_hashes(&prepared.fixture)?;
    }
    let mut verdict = Verdict::new(options.for_verdict(prepared), run);
    let library = &tools.library;
    let mut listener = FromProjectRoot { library, reporter };
    supervisor.run(&mut verdict, &mut listener);
    let mut results = verdict.finish(|event| listener.event(event))?;
    results.files_mut().for_each(|file| library.rebase(file));
    Ok(reporter.end(results))
}

/// Passes events on, with the library's source files named from the project's root.
struct FromProjectRoot<'a> {
    library: &'a Library,
    reporter: &'a mut dyn Reporter,
}

impl Listener for FromProjectRoot<'_> {
    fn event(&mut self, mut event: Event) {
        if let Event::Finished { result, .. }
        | Event::Amended { result, .. }
        | Event::RunFailed { entry: result } = &mut event
        {
            result
                .files_mut()
                .for_each(|file| self.library.rebase(file));
        }
        self.reporter.event(&event);
    }

    fn pause(&mut self) {
        self.reporter.pause();
    }
}
