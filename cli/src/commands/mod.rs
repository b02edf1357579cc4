//! One function for each command.

mod coverage;
mod events;
mod godot;
mod html;
mod man;
mod options;
mod report;
mod test;
mod web;

use std::io::Write;
use std::path::Path;

use clap::CommandFactory;
use gdextest_protocol::flags::RunnerFlags;
use gdextest_protocol::text::count;
use gdextest_runner::Project;
use gdextest_runner::build::cpp::scons;
use gdextest_runner::pipeline::prepare::{self, Tools};
use gdextest_runner::pipeline::{targets, verify};
use gdextest_runner::setup::clean;
use gdextest_runner::setup::doctor::{self, Finding};
use gdextest_runner::setup::init::{self, InitOptions};
use gdextest_verdict::Exit;

use crate::args::{Cli, Command, EngineArgs, FixtureArgs, InitArgs, SconsAction, VerifyArgs};
use crate::error::Result;
use crate::runtime::RUNTIME;
use crate::terminal::{Terminal, note, print};

pub fn run(cli: Cli) -> Result<Exit> {
    let (root, flags) = (&cli.project_root, &cli.runner_flags);
    match cli.command {
        Command::Test(args) if flags.list => {
            test::list(root, &args.prepare, &args.selection, flags, None)
        }
        Command::Test(args) => test::test(root, &args, flags),
        Command::List(args) => test::list(root, &args.prepare, &args.selection, flags, args.json),
        Command::Init(args) => init(root, args),
        Command::Doctor(args) => Ok(doctor(root, &args)),
        Command::Scaffold(args) => {
            init::scaffold(
                &Project::open(root)?,
                args.apply,
                args.force,
                &mut Terminal::default(),
            )?;
            Ok(doctor(root, &args.engine))
        }
        Command::Scons { action } => scons(&Project::open(root)?, action),
        Command::Compiler => coverage::run_compiler(),
        Command::Report(args) => report::run(root, args),
        Command::Verify(args) => verify(root, &args),
        Command::Fixture(args) => fixture(root, &args),
        Command::Godot(command) => godot::run(&Project::open(root)?, command),
        Command::Web(args) => web::run(root, args),
        Command::Clean => clean(root),
        Command::Man { folder } => man::write(&folder),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "gdextest", &mut script);
            let _ = std::io::stdout().write_all(&script);
            Ok(Exit::Passed)
        }
    }
}

fn init(root: &Path, args: InitArgs) -> Result<Exit> {
    let InitArgs {
        package,
        features,
        godot_version: version,
        godot_project,
        no_godot_project,
        gut_config,
        gdscript,
        native,
        ci,
        force,
    } = args;
    init::init(
        root,
        &InitOptions {
            package,
            features,
            version,
            godot_project,
            no_godot_project,
            gut_config,
            gdscript,
            native,
            ci,
            force,
        },
        &mut Terminal::default(),
    )?;
    note("ready: run `gdextest test`");
    Ok(Exit::Passed)
}

fn doctor(root: &Path, args: &EngineArgs) -> Exit {
    let mut exit = Exit::Passed;
    for doctor::Check { label, finding } in doctor::examine(root, &args.options()) {
        match finding {
            Finding::Good(text) => print(format_args!("[ok] {label}: {text}")),
            Finding::Note(text) => print(format_args!("[..] {label}: {text}")),
            Finding::Bad { what, mend } => {
                print(format_args!("[!!] {label}: {what}\n     hint: {mend}"));
                exit = Exit::Error;
            }
        }
    }
    exit
}

fn scons(project: &Project, action: SconsAction) -> Result<Exit> {
    match action {
        SconsAction::Variables => print(serde_json::json!(scons::variables(project)?)),
        SconsAction::Fixture => note(format_args!(
            "wrote the fixture to {}",
            prepare::write_scons_fixture(project, RUNTIME)?.display()
        )),
    }
    Ok(Exit::Passed)
}

fn verify(root: &Path, args: &VerifyArgs) -> Result<Exit> {
    let (project, ui, prepare) = (
        Project::open(root)?,
        &mut Terminal::default(),
        args.prepare.options(false),
    );
    let mut options = args.selection.options(&project, &RunnerFlags::default())?;
    let tools = Tools::gather(&project, &prepare, ui)?;
    targets::find(&mut options.tests.selection, &tools)?;
    let outcome = verify::verify(&tools, &options, ui)?;
    for verify::Difference {
        id,
        what,
        lines: [first, second],
    } in &outcome.differences
    {
        print(format_args!(
            "[ DIFFERS  ] {id}: {what}\n     first: {}\n    second: {}",
            first.escape_debug(),
            second.escape_debug()
        ));
    }
    let failed: Vec<_> = outcome
        .first
        .results
        .iter()
        .filter(|result| result.status.failed())
        .map(|result| result.id())
        .collect();
    failed
        .iter()
        .for_each(|id| print(format_args!("[  FAILED  ] {id}")));
    let tests = outcome
        .first
        .results
        .iter()
        .filter(|result| result.is_test())
        .count();
    print(format_args!(
        "[==========] {} ran twice: {} differed, {} failed.",
        count(tests, "test"),
        outcome.differences.len(),
        failed.len()
    ));
    Ok(match Exit::of(&outcome.first) {
        Exit::Passed if !outcome.differences.is_empty() => Exit::Failed,
        exit => exit,
    })
}

fn fixture(root: &Path, args: &FixtureArgs) -> Result<Exit> {
    let (project, prepare) = (Project::open(root)?, args.prepare.options(false));
    let (libraries, digest) = Tools::gather(&project, &prepare, &mut Terminal::default())?
        .write_fixture(&std::path::absolute(&args.out)?)?;
    libraries
        .iter()
        .for_each(|(path, hash)| print(format_args!("library {hash}  {path}")));
    print(digest);
    Ok(Exit::Passed)
}

fn clean(root: &Path) -> Result<Exit> {
    let cleaned = clean::clean(&Project::open(root)?)?;
    cleaned
        .removed
        .iter()
        .for_each(|path| note(format_args!("removed {}", path.display())));
    cleaned.kept.iter().for_each(|path| {
        note(format_args!(
            "kept {}, which gdextest did not make",
            path.display()
        ))
    });
    Ok(Exit::Passed)
}
