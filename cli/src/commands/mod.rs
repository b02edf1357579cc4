//! One function for each command.

mod godot;
mod man;
mod options;
mod test;

use std::io::Write;
use std::path::Path;

use clap::CommandFactory;
use gdextest_protocol::flags::RunnerFlags;
use gdextest_runner::cpp::scons;
use gdextest_runner::doctor::{self, Finding};
use gdextest_runner::init::{self, InitOptions};
use gdextest_runner::report::{self, ConsoleStyle, ReportFiles, count, merge};
use gdextest_runner::stage::Tools;
use gdextest_runner::{Project, Result, clean, verify};

use crate::Exit;
use crate::args::{
    Cli, Command, EngineArgs, FixtureArgs, InitArgs, ReportArgs, SconsAction, VerifyArgs,
};
use crate::terminal::{self, Terminal, note, print};

pub fn run(cli: Cli) -> Result<Exit> {
    let (root, flags) = (&cli.project_root, &cli.runner_flags);
    match cli.command {
        Command::Test(args) if flags.list => {
            test::list(root, &args.stage, &args.selection, flags, None)
        }
        Command::Test(args) => test::test(root, &args, flags),
        Command::List(args) => test::list(root, &args.stage, &args.selection, flags, args.json),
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
        Command::Report(args) => report(args),
        Command::Verify(args) => verify(root, &args),
        Command::Fixture(args) => fixture(root, &args),
        Command::Godot(command) => godot::run(&Project::open(root)?, command),
        Command::Web(args) => crate::web::run(root, args),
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

pub fn verdict(failed: bool) -> Exit {
    if failed { Exit::Failed } else { Exit::Passed }
}

fn init(root: &Path, args: InitArgs) -> Result<Exit> {
    let InitArgs {
        package,
        features,
        godot_version: version,
        ci,
        force,
    } = args;
    init::init(
        root,
        &InitOptions {
            package,
            features,
            version,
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
            scons::write_fixture(project, crate::RUNTIME)?.display()
        )),
    }
    Ok(Exit::Passed)
}

fn report(args: ReportArgs) -> Result<Exit> {
    let outputs: Vec<_> = args.json.iter().chain(&args.junit).cloned().collect();
    let files = ReportFiles {
        json: args.json.into_iter().collect(),
        junit: args.junit,
    };
    merge::check_apart(&args.files, &outputs)?;
    files.clear()?;
    let merged = merge::merge(&merge::expand(&args.files)?)?;
    files.write(&merged.results, true)?;
    if args.console {
        terminal::console(args.color, None, ConsoleStyle::default()).replay(&merged.results);
    }
    if files.json.is_empty() {
        let _ = std::io::stdout().write_all(&report::json(&merged.results, true)?);
    }
    for file in &merged.unchecked {
        note(format_args!(
            "{} does not say which run it is part of, so completeness is unchecked",
            file.display()
        ));
    }
    merged
        .problems
        .iter()
        .for_each(|problem| note(format_args!("error: {problem}")));
    Ok(if merged.problems.is_empty() {
        verdict(merged.results.failed())
    } else {
        Exit::Error
    })
}

fn verify(root: &Path, args: &VerifyArgs) -> Result<Exit> {
    let (project, ui, stage) = (
        Project::open(root)?,
        &mut Terminal::default(),
        args.stage.options(false),
    );
    let options = args.selection.options(&project, &RunnerFlags::default())?;
    let outcome = verify::verify(&Tools::gather(&project, &stage, ui)?, &options, ui)?;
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
    Ok(verdict(
        !outcome.differences.is_empty() || !failed.is_empty(),
    ))
}

fn fixture(root: &Path, args: &FixtureArgs) -> Result<Exit> {
    let (project, stage) = (Project::open(root)?, args.stage.options(false));
    let (libraries, digest) = Tools::gather(&project, &stage, &mut Terminal::default())?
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
