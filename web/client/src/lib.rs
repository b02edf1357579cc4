//! `gd-playwright-cli`, which is also `gdextest web get`, `wait` and the other queries.
//!
//! It reads what a game publishes, over the Chrome DevTools Protocol, and sends no input. It knows
//! nothing of projects, engines or exports.

mod arguments;
mod cdp;
mod discovery;
mod elements;
mod error;
mod events;
mod game;
mod output;
mod processes;
mod script;

use serde_json::json;

use arguments::{Arguments, Command};
use error::{Error, Result};
use output::Output;

pub const HELP: &str = include_str!("help.txt");

/// Whether the answer is to be one JSON document.
pub fn wants_json(words: &[String]) -> bool {
    arguments::wants_json(words)
}

/// Runs the command that `words` spell, and says whether it succeeded.
pub fn run(program: &str, words: &[String]) -> bool {
    let mut out = Output::new(wants_json(words));
    let result =
        Arguments::parse(words).and_then(|arguments| answer(program, &arguments, &mut out));
    result.inspect_err(|error| out.fail(error)).is_ok()
}

fn answer(program: &str, arguments: &Arguments, out: &mut Output) -> Result<()> {
    let version = env!("CARGO_PKG_VERSION");
    match arguments.command {
        Command::Help => {
            let help = format!(
                "Usage: {program} [--json] COMMAND [FLAGS]\n\n{}",
                HELP.trim_end()
            );
            out.either(&json!({ "help": help }), &help)
        }
        Command::Version if !out.is_json => out.line(format_args!("{program} version {version}")),
        Command::Version | Command::BuildInfo => {
            let commit = option_env!("GDEXTEST_COMMIT").unwrap_or("unknown");
            out.line(json!({ "version": version, "commit": commit }))
        }
        Command::Get if arguments.is_set("script") && !out.is_json => {
            script::clicks(arguments, out)
        }
        Command::Get => elements::get(arguments, out),
        Command::List => elements::list(arguments, out),
        Command::Status => elements::status(arguments, out),
        Command::State => elements::state(arguments, out),
        Command::Events => events::recent(arguments, out),
        Command::Wait => events::wait(arguments, out),
        Command::Watch => events::watch(arguments, out),
        Command::Click | Command::Drag => script::action(arguments, out),
    }
}
