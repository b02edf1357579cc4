//! The `gdextest` command: arguments, messages and exit codes. The work is the runner's.

mod args;
mod commands;
mod terminal;
mod web;

use std::process::ExitCode;

/// The runtime that `build.rs` built or was given.
const RUNTIME: gdextest_fixture::Runtime = gdextest_fixture::Runtime {
    bytes: include_bytes!(concat!(env!("OUT_DIR"), "/runtime")),
    sha256: env!("RUNTIME_SHA256"),
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Passed = 0,
    Failed = 1,
    /// Usage, config, build or environment.
    Error = 2,
    Interrupted = 130,
}

fn main() -> ExitCode {
    // Without a handler Ctrl-C still ends us, and the engines with us; only the reports are lost.
    let _ = ctrlc::set_handler(|| {
        if !gdextest_runner::interrupt::request() {
            std::process::exit(Exit::Interrupted as i32);
        }
    });
    let exit = args::parse()
        .and_then(commands::run)
        .unwrap_or_else(|error| terminal::report_error(&error));
    let interrupted = gdextest_runner::interrupt::requested();
    ExitCode::from(if interrupted { Exit::Interrupted } else { exit } as u8)
}
