//! The `gdextest` command: arguments, messages and exit codes. The work is the runner's.

mod args;
mod commands;
mod error;
mod runtime;
mod terminal;

use std::process::ExitCode;

use gdextest_supervisor::interrupt;
use gdextest_verdict::Exit;

fn main() -> ExitCode {
    // Without a handler Ctrl-C still ends us, and the engines with us; only the reports are lost.
    let _ = ctrlc::set_handler(|| {
        if !interrupt::request() {
            std::process::exit(Exit::Interrupted as i32);
        }
    });
    let exit = args::parse()
        .and_then(commands::run)
        .unwrap_or_else(error::Error::report);
    let interrupted = interrupt::requested();
    ExitCode::from(if interrupted { Exit::Interrupted } else { exit } as u8)
}
