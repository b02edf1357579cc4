//! Messages, the download bar and the rules for colour. Data goes to stdout and the rest to stderr.

use std::env;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use gdextest_report::{Console, ConsoleStyle};
use gdextest_runner::Ui;
use godot_fetch::Progress;
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::Color;

static STDOUT_HAS_EVENTS: AtomicBool = AtomicBool::new(false);

/// From now on, what `out` would write to stdout goes to stderr.
pub fn leave_stdout_to_events() {
    STDOUT_HAS_EVENTS.store(true, Ordering::Relaxed);
}

/// Where reports for people go.
pub fn out() -> Box<dyn Write> {
    match STDOUT_HAS_EVENTS.load(Ordering::Relaxed) {
        true => Box::new(io::stderr()),
        false => Box::new(io::stdout()),
    }
}

fn out_is_terminal() -> bool {
    match STDOUT_HAS_EVENTS.load(Ordering::Relaxed) {
        true => io::stderr().is_terminal(),
        false => io::stdout().is_terminal(),
    }
}

/// A closed pipe is the reader's choice, and no error.
pub fn print(line: impl Display) {
    let _ = writeln!(out(), "{line}");
}

pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "gdextest: {text}");
}

#[derive(Default)]
pub struct Terminal {
    bar: Option<ProgressBar>,
}

impl Ui for Terminal {
    fn note(&mut self, text: &str) {
        note(text);
    }
}

impl Progress for Terminal {
    fn waiting(&mut self, name: &str) {
        note(format_args!("waiting for another process to fetch {name}"));
    }

    fn start(&mut self, name: &str, total: Option<u64>) {
        if self.bar.is_none() {
            note(format_args!("downloading {name}"));
        }
        let (bar, template) = match total {
            Some(total) => (
                ProgressBar::new(total),
                "{wide_bar} {bytes}/{total_bytes}, {bytes_per_sec}",
            ),
            None => (ProgressBar::no_length(), "{bytes}, {bytes_per_sec}"),
        };
        self.bar = Some(bar.with_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        ));
    }

    fn position(&mut self, bytes: u64) {
        if let Some(bar) = &self.bar {
            bar.set_position(bytes);
        }
    }

    fn finish(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

fn is_set(name: &str) -> bool {
    env::var_os(name).is_some_and(|value| !value.is_empty())
}

/// Whether `out` is a terminal that someone watches.
fn is_interactive() -> bool {
    const CI: [&str; 8] = [
        "CI",
        "GITHUB_ACTIONS",
        "GITLAB_CI",
        "CIRCLECI",
        "TRAVIS",
        "APPVEYOR",
        "TEAMCITY_VERSION",
        "BUILD_NUMBER",
    ];
    let reads_escapes = !cfg!(windows)
        || ["WT_SESSION", "ANSICON", "ConEmuANSI"]
            .into_iter()
            .any(is_set);
    let is_dumb = env::var_os("TERM").is_some_and(|name| name == "dumb");
    !CI.into_iter().any(is_set) && reads_escapes && !is_dumb && out_is_terminal()
}

fn wants_color(flag: Color, config: Option<bool>) -> bool {
    let forced =
        env::var_os("CLICOLOR_FORCE").is_some_and(|value| !value.is_empty() && value != "0");
    match flag {
        Color::Always => true,
        Color::Never => false,
        Color::Auto => config
            .unwrap_or_else(|| forced || (env::var_os("NO_COLOR").is_none() && is_interactive())),
    }
}

/// `style.progress` holds only on a terminal.
pub fn console(
    flag: Color,
    config: Option<bool>,
    style: ConsoleStyle,
) -> Console<impl Write + use<>> {
    Console::new(
        out(),
        ConsoleStyle {
            color: wants_color(flag, config),
            progress: style.progress && is_interactive(),
            ..style
        },
    )
}
