//! The supervisor. It trusts nothing: a run passes only with a result for every planned test and a
//! clean end of every engine process.

mod connection;
mod dispatch;
mod launch;
mod leaks;
mod ledger;
mod plan;
mod session;
mod startup;
mod worker;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gdextest_protocol::VERSION;
use gdextest_protocol::event::Event;
use gdextest_protocol::results::{EngineInfo, Failure, Phase, Results, Run};
use gdextest_protocol::select::Selection;
use gdextest_protocol::settings::{Level, Settings};
use gdextest_protocol::test::Test;
pub use launch::Debugger;

use self::dispatch::Dispatch;
use self::launch::Launcher;
use self::ledger::{Ledger, PASSING_OUTPUT_BYTES};
use self::plan::Plan;
use self::session::Session;
use self::worker::Update;
use crate::config::Config;
use crate::files::{read_note, write_note};
use crate::process::output::Tee;
use crate::report::{NOT_RUN, Reporter, tail};
use crate::stage::{Stage, Tools};
use crate::{Error, Project, Result, Ui, interrupt};

#[derive(Clone, Debug)]
pub struct RunOptions {
    pub selection: Selection,
    /// Ids that run before the others.
    pub first: HashSet<String>,
    pub run_ignored: bool,
    pub settings: Settings,
    pub jobs: usize,
    pub isolate: bool,
    pub fail_fast: bool,
    pub retries: u32,
    pub repeat: u32,
    pub slow: Duration,
    pub debugger: Option<Debugger>,
    /// Copies the engine's output to stderr.
    pub verbose: bool,
    pub raw_log: Option<PathBuf>,
    /// Hashing takes time, so only a report that shows the hashes asks for them.
    pub hash_libraries: bool,
    pub(crate) passing_output_bytes: usize,
    pub(crate) reverse: bool,
}

impl RunOptions {
    pub fn from_config(config: &Config) -> Self {
        Self {
            selection: Selection::default(),
            first: HashSet::new(),
            run_ignored: false,
            settings: config.settings.clone(),
            jobs: config.test.jobs.map_or(1, |jobs| jobs.0),
            isolate: false,
            fail_fast: false,
            retries: config.test.retries,
            repeat: 1,
            slow: Duration::from_millis(config.test.slow_ms),
            debugger: None,
            verbose: false,
            raw_log: config.test.raw_log.clone(),
            hash_libraries: false,
            passing_output_bytes: PASSING_OUTPUT_BYTES,
            reverse: false,
        }
    }

    fn tee(&self) -> Result<Tee> {
        let create = |path: &PathBuf| {
            path.parent().map_or(Ok(()), fs_err::create_dir_all)?;
            fs_err::File::create(path).map(|file| Arc::new(Mutex::new(file)))
        };
        Ok(Tee {
            file: self.raw_log.as_ref().map(create).transpose()?,
            stderr: self.verbose,
        })
    }
}

/// The first engine process, on its way to listing the tests.
pub(crate) struct Launched(Session, Launcher);

pub(crate) fn launch(
    tools: &Tools,
    stage: &Stage,
    options: &RunOptions,
    tee: &Tee,
) -> Result<Launched> {
    let (config, mut settings) = (&stage.project.config, options.settings.clone());
    let host = &config.host;
    settings.scan_timeout_ms = config.settings.scan_timeout_ms;
    let launcher = |debugger| {
        Launcher::new(
            &tools.engine.executable,
            stage,
            host,
            settings.clone(),
            tee.clone(),
            debugger,
        )
    };
    // A debugger's process starts only once the list has said which host it needs.
    Ok(Launched(
        Session::launch(&launcher(None), host.mode)?,
        launcher(options.debugger),
    ))
}

/// The selected tests, in the order in which they would run.
pub fn list(tools: &Tools, options: &RunOptions, ui: &mut dyn Ui) -> Result<Vec<Test>> {
    let tee = options.tee()?;
    let (stage, Launched(mut session, launcher)) =
        tools.stage(ui, |stage| launch(tools, stage, options, &tee))?;
    let (stretch, listing) = startup::listing(&mut session, &launcher)?;
    let listing = listing.map_err(|ending| Error::NotListed {
        reason: startup::died(ending).message,
        output: tail(&stretch.output.text),
    })?;
    let plan = Plan::new(listing.tests, &stage.project.config, options)?;
    let mut tests: Vec<Test> = (0..plan.order.len())
        .map(|slot| plan.test(slot).clone())
        .collect();
    tests
        .iter_mut()
        .for_each(|test| tools.library.rebase(&mut test.file));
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
    let (mut stage, launched) = tools.stage(ui, |stage| launch(tools, stage, options, &tee))?;
    let ctrl_c = if options.debugger.is_some() {
        interrupt::ignore()
    } else {
        interrupt::handle()
    };
    let results = supervise(tools, &mut stage, launched, options, reporter)?;
    remember_failures(tools.project, &results)?;
    Ok((results, stage.site.folder().to_owned(), ctrl_c))
}

pub(crate) fn supervise(
    tools: &Tools,
    stage: &mut Stage,
    launched: Launched,
    options: &RunOptions,
    reporter: &mut dyn Reporter,
) -> Result<Results> {
    let Launched(mut session, launcher) = launched;
    let mut run = Run {
        engine: EngineInfo {
            version: String::new(),
            pinned: tools.engine.pinned,
        },
        runtime: VERSION.to_owned(),
        fixture_digest: stage.digest.clone(),
        seed: options.settings.seed,
        shuffle: options.selection.shuffle,
        shard: options.selection.shard,
        ..Run::default()
    };
    if options.hash_libraries {
        run.libraries = stage.site.library_hashes(&stage.fixture)?;
    }
    let (stretch, listing) = startup::listing(&mut session, &launcher)?;
    let listing = match listing {
        Ok(listing) => listing,
        Err(ending) => {
            let mut ledger = Ledger::new(Vec::new(), &tools.library, 0, reporter);
            if !interrupt::requested() {
                let failures = [
                    stretch.failures,
                    stretch.output.findings.errors,
                    vec![startup::died(ending)],
                ]
                .concat();
                ledger.add(Update::Outside(
                    Phase::Startup,
                    Level::Fail,
                    failures,
                    tail(&stretch.output.text),
                ));
            }
            return Ok(ledger.close(run, interrupt::requested()));
        }
    };
    let plan = Plan::new(listing.tests, &stage.project.config, options)?;
    (run.engine.version, run.plan, run.complete) =
        (listing.engine_version, plan.info.clone(), true);
    let tests: Vec<&Test> = (0..plan.order.len()).map(|slot| plan.test(slot)).collect();
    reporter.event(Event::Planned {
        run: &run,
        tests: &tests,
    });
    let mut ledger = Ledger::new(
        tests,
        &tools.library,
        options.passing_output_bytes,
        reporter,
    );
    if let Err(error) = (Dispatch {
        launcher: &launcher,
        plan: &plan,
        options,
    })
    .run((session, stretch), &mut ledger)
    {
        // An engine that started once and then cannot must not cost the results so far.
        let failure = Failure::nowhere(error.to_string());
        ledger.add(Update::Outside(
            Phase::Startup,
            Level::Fail,
            vec![failure],
            String::new(),
        ));
    }
    Ok(ledger.close(run, interrupt::requested()))
}

const FAILED_NOTE: &str = "failed.json";

/// The ids that failed in the last run.
pub fn last_failures(project: &Project) -> HashSet<String> {
    read_note(&project.build_dir().join(FAILED_NOTE)).unwrap_or_default()
}

/// A failure that this run meant to try again, and never reached, still stands.
fn remember_failures(project: &Project, results: &Results) -> Result<()> {
    let before = last_failures(project);
    let tests = results.results.iter().filter(|result| result.is_test());
    let failed = tests.filter(|result| {
        result.status.failed() || (result.reason == NOT_RUN && before.contains(&result.id()))
    });
    let failed: HashSet<String> = failed.map(|result| result.id()).collect();
    let listed = results.run.as_ref().is_some_and(|run| run.plan.tests > 0);
    if listed && failed != before {
        write_note(&project.build_dir().join(FAILED_NOTE), &failed)?;
    }
    Ok(())
}
