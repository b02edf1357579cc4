//! Proves the checks on an engine build the first time that it is used. They read the engine's
//! wording and its ids, and on a build where those differ every leak would pass.

use gdextest_fixture::{FixtureDir, plan_runtime_alone};
use gdextest_protocol::event::Event;
use gdextest_protocol::results::Run;
use gdextest_protocol::settings::{HostKind, Settings};
use gdextest_protocol::text::tail;
use gdextest_protocol::wire::{Planted, Tests};
use gdextest_supervisor::{EngineSetup, Listener, Supervisor, Tee};
use gdextest_verdict::{Mode, Options, Task, Verdict, proof};

use super::error::{Error, Result};
use super::launch::{Launcher, Rendering};
use super::prepare::Tools;
use crate::engine::{Environment, ProofNote};

/// Does the work, and meanwhile the proof if the cache does not have its answer.
pub fn beside<T>(tools: &Tools, options: &Options, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let needed =
        |fault: &Planted| Some((*fault, proof::check_for(*fault, options.settings.checks)?));
    if !Planted::ALL.iter().any(|fault| needed(fault).is_some()) {
        return work();
    }
    let note = ProofNote::of(&tools.engine.executable, tools.runtime())?;
    let refuse = |unseen: &[Planted], output: &str| match unseen.iter().find_map(needed) {
        None => Ok(()),
        Some((fault, check)) => Err(Error::Unproven {
            fault,
            check,
            output: tail(output),
        }),
    };
    if let Some(unseen) = note.read() {
        return refuse(&unseen, "").and_then(|()| work());
    }
    let (done, proven) = std::thread::scope(|scope| {
        let proving = scope.spawn(|| prove(tools, options, &note));
        (work(), proving.join())
    });
    let done = done?;
    let (unseen, output) = proven.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    refuse(&unseen, &output).map(|()| done)
}

/// Gives the faults that were missed, and what else went wrong in the process, if anything did.
fn prove(tools: &Tools, options: &Options, note: &ProofNote) -> Result<(Vec<Planted>, String)> {
    let project = tools.project;
    project.claim_build_dir()?;
    fs_err::create_dir_all(project.slots_dir())?;
    let folder = tempfile::tempdir_in(project.slots_dir())?;
    let fixture = plan_runtime_alone(tools.runtime())?;
    let mut fixture_dir = FixtureDir::open(&folder.path().join("project"), folder.path())?;
    fixture_dir.sync(&fixture, "")?;
    let environment = Environment::new(folder.path(), &project.config.test.pass_env);
    let launcher = Launcher {
        executable: tools.engine.executable.clone(),
        folders: fixture_dir.pool(),
        physics_ticks: fixture.physics_ticks,
        rendering: Rendering::new(fixture.window.clone(), &environment),
        environment,
        verbose: false,
        tests: Tests::Planted,
        programs: Vec::new(),
        frameworks_in_real_time: false,
    };
    let settings = Settings {
        checks: proof::checks(),
        ..Settings::default()
    };
    let options = Options {
        limits: options.limits,
        ..Options::new(
            Mode::Supervised,
            HostKind::Runtime.headless(),
            settings.clone(),
        )
    };
    let setup = EngineSetup {
        settings,
        tee: Tee::default(),
    };
    let first = launcher.command(Task::List(HostKind::Runtime.headless()), None)?;
    let supervisor = Supervisor::start(setup, Some(first), move |task| {
        launcher.command(task, None).map_err(Error::into_failure)
    })?;
    let mut verdict = Verdict::new(options, Run::default());
    supervisor.run(&mut verdict, &mut Nobody);
    let results = verdict.finish(drop)?;
    let unseen = proof::unseen(&results);
    let outside = results.results.iter().filter(|entry| !entry.is_test());
    let trouble: String = (outside.flat_map(|entry| &entry.failures))
        .map(|failure| format!("{failure}\n"))
        .collect();
    // A process that went wrong, perhaps for lack of memory, says nothing lasting against the engine.
    if unseen.is_empty() || trouble.is_empty() {
        note.write(&unseen);
    }
    Ok((unseen, trouble))
}

struct Nobody;

impl Listener for Nobody {
    fn event(&mut self, _: Event) {}

    fn pause(&mut self) {}
}
