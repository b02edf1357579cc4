//! Messages, the download bar and the rules for colour. Data goes to stdout and the rest to stderr.

use std::env;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use gdextest_report::{Console, ConsoleStyle};
use gdextest_runner::Ui;
use godot_fetch::Progress;
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::Color;

/// A closed pipe is the reader's choice, and no error.
pub fn print(line: impl Display) {
    let _ = writeln!(io::stdout(), "{line}");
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

/// Whether stdout is a terminal that someone watches.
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
    !CI.into_iter().any(is_set) && reads_escapes && !is_dumb && io::stdout().is_terminal()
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
pub fn console(flag: Color, config: Option<bool>, style: ConsoleStyle) -> Console<io::Stdout> {
    Console::new(
        io::stdout(),
        ConsoleStyle {
            color: wants_color(flag, config),
            progress: style.progress && is_interactive(),
            ..style
        },
    )
}
