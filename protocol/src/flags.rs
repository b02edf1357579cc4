//! The `--gdextest-*` flags, read alike by the CLI and by a runtime that was started by hand.

use std::num::NonZeroU64;
use std::str::FromStr;

use crate::select::{Selection, parse_shuffle_seed};
use crate::settings::{Checks, Level, Settings};

pub const PREFIX: &str = "--gdextest-";
pub const TRIGGER: &str = "--gdextest-run";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunnerFlags {
    pub list: bool,
    pub selection: Selection,
    pub json: Option<String>,
    /// A second copy of the JSON.
    pub report_path: Option<String>,
    pub quiet: Option<bool>,
    pub timeout_ms: Option<NonZeroU64>,
    pub isolate_timeout_sec: Option<NonZeroU64>,
    pub flaky_retries: Option<u32>,
    /// Levels for checks, by their names in the config.
    pub checks: Vec<(String, Level)>,
}

impl RunnerFlags {
    /// Filters add up; otherwise the last of a flag wins.
    pub fn parse<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let mut flags = Self::default();
        for argument in arguments {
            if let Some(flag) = argument.strip_prefix(PREFIX) {
                flags
                    .read(flag)
                    .map_err(|reason| format!("{argument}: {reason}"))?;
            }
        }
        Ok(flags)
    }

    fn read(&mut self, flag: &str) -> Result<(), String> {
        let (name, value) = flag
            .split_once('=')
            .map_or((flag, None), |(name, value)| (name, Some(value)));
        match (name, value) {
            ("run", None) => {}
            ("list", None) => self.list = true,
            ("filter", Some(patterns)) => self.selection.filter.add(patterns),
            ("shard", Some(shard)) => self.selection.shard = Some(shard.parse()?),
            ("shuffle", seed) => {
                self.selection.shuffle = Some(seed.map_or(Ok(1), parse_shuffle_seed)?);
            }
            ("json", Some(path)) if !path.is_empty() => self.json = Some(path.to_owned()),
            ("report-path", Some(path)) if !path.is_empty() => {
                self.report_path = Some(path.to_owned());
            }
            ("report", Some(style @ ("quiet" | "pretty"))) => self.quiet = Some(style == "quiet"),
            ("timeout-ms", Some(ms)) => self.timeout_ms = Some(number(ms, "above 0")?),
            ("isolate-timeout-sec", Some(seconds)) => {
                self.isolate_timeout_sec = Some(number(seconds, "above 0")?);
            }
            ("flaky-retries", Some(count)) => self.flaky_retries = Some(number(count, "from 0")?),
            ("check", Some(setting)) => self.checks.push(check(setting)?),
            _ => {
                return Err(format!(
                    "expected {PREFIX} and one of run, list, filter=PATTERNS, shard=k/n, \
                     shuffle[=SEED], json=PATH, report-path=PATH, report=quiet|pretty, \
                     timeout-ms=N, isolate-timeout-sec=N, flaky-retries=N, check=NAME=LEVEL"
                ));
            }
        }
        Ok(())
    }

    pub fn override_settings(&self, settings: &mut Settings) {
        if let Some(ms) = self.timeout_ms {
            settings.wait_timeout_ms = ms.get();
        }
        if let Some(seconds) = self.isolate_timeout_sec {
            settings.test_timeout_ms = seconds.get().saturating_mul(1000);
        }
        if let Some(retries) = self.flaky_retries {
            settings.flaky_retries = retries;
        }
        self.override_checks(&mut settings.checks);
    }

    pub fn override_checks(&self, checks: &mut Checks) {
        for (name, level) in &self.checks {
            if let Some(check) = checks.named(name) {
                *check = *level;
            }
        }
    }
}

fn check(setting: &str) -> Result<(String, Level), String> {
    let (name, level) = setting.split_once('=').unwrap_or((setting, ""));
    let level = Level::NAMES.iter().find(|(known, _)| *known == level);
    let level = level.filter(|_| Checks::default().named(name).is_some());
    let wanted = "write errors, panics, leaks, startup or shutdown, then =fail, =warn or =ignore";
    Ok((name.to_owned(), level.ok_or(wanted)?.1))
}

fn number<T: FromStr>(text: &str, range: &str) -> Result<T, String> {
    text.parse()
        .map_err(|_| format!("`{text}` is not a whole number {range}"))
}
