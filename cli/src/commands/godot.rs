//! `gdextest godot ...`

use std::process::Command;

use gdextest_protocol::text::count;
use gdextest_runner::Project;
use gdextest_runner::engine::{self, Choice};
use gdextest_supervisor::CannotStart;
use gdextest_verdict::Exit;
use godot_fetch::{CacheEntry, Fetcher, releases};
use indicatif::HumanBytes;

use crate::args::{EngineArgs, GodotCommand};
use crate::error::{Error, Result};
use crate::terminal::{Terminal, note, print};

pub fn run(project: &Project, command: GodotCommand) -> Result<Exit> {
    let ui = &mut Terminal::default();
    let choose = |args: &EngineArgs| {
        engine::choose(project, &args.options(), None, &mut Terminal::default())
    };
    match command {
        GodotCommand::Pin {
            version,
            refresh,
            offline,
        } => engine::pin(project, version, refresh, offline, ui)?,
        GodotCommand::Fetch {
            templates,
            engine: args,
        } => {
            let choice = choose(&args)?;
            let Choice::Pinned(lock) = &choice else {
                return Err(Error::usage(
                    "the engine in use is unpinned, so there is nothing to fetch",
                ));
            };
            print(choice.executable(args.offline, ui)?.display());
            if templates {
                print(
                    Fetcher::from_env(args.offline)?
                        .templates(lock, ui)?
                        .display(),
                );
            }
        }
        GodotCommand::List { known: true } => releases::known().for_each(print),
        GodotCommand::List { known: false } => Fetcher::from_env(true)?
            .list()?
            .iter()
            .for_each(|entry| print(describe(entry))),
        GodotCommand::Path(args) => print(choose(&args)?.executable(args.offline, ui)?.display()),
        GodotCommand::Verify => {
            let lock = engine::current_lock(project)?.ok_or(engine::Error::NoPin)?;
            Fetcher::from_env(true)?
                .verify(&lock)?
                .iter()
                .for_each(|entry| print(format_args!("verified {}", describe(entry))));
        }
        GodotCommand::Prune { all } => {
            let keep = if all {
                None
            } else {
                Some(engine::current_lock(project)?.ok_or_else(nothing_to_keep)?)
            };
            let pruned = engine::prune(keep.as_ref())?;
            pruned
                .removed
                .iter()
                .for_each(|entry| print(format_args!("removed {}", describe(entry))));
            if pruned.leftovers > 0 {
                print(format_args!(
                    "removed {}",
                    count(pruned.leftovers, "leftover")
                ));
            }
            if pruned.busy > 0 {
                note(format_args!(
                    "left {} in progress",
                    count(pruned.busy, "install")
                ));
            }
        }
        GodotCommand::Run {
            engine: args,
            arguments,
        } => {
            let program = choose(&args)?.executable(args.offline, ui)?;
            let error = hand_over(Command::new(&program).args(arguments));
            return Err(CannotStart {
                program,
                reason: error.to_string(),
            }
            .into());
        }
    }
    Ok(Exit::Passed)
}

fn nothing_to_keep() -> Error {
    Error::usage("this project has no current gdextest.lock to keep; --all removes every engine")
}

fn describe(entry: &CacheEntry) -> String {
    format!(
        "{}  {}  {}",
        entry.name,
        HumanBytes(entry.bytes),
        entry.folder.display()
    )
}

/// The engine's signals and exit code become ours. Returns only if it cannot start.
#[cfg(unix)]
fn hand_over(engine: &mut Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(engine)
}

#[cfg(windows)]
fn hand_over(engine: &mut Command) -> std::io::Error {
    match engine.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(Exit::Error as i32)),
        Err(error) => error,
    }
}
