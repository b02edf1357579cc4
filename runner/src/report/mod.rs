//! Reports. The console follows the stream of events; files are written from the results at its end.

mod console;
mod github;
mod junit;
pub mod merge;
mod reproducible;

use std::path::PathBuf;

pub use console::{Console, ConsoleStyle};
use gdextest_protocol::event::Event;
use gdextest_protocol::results::{Results, Run, TestResult};
pub use github::Annotations;
pub use reproducible::Scrubber;

use crate::Result;
use crate::files::{clear_report, digest_of_set, write_atomically};

/// The reason of a test that was planned and never reached.
pub const NOT_RUN: &str = "not run: the run stopped early";

pub trait Reporter {
    fn event(&mut self, event: Event);
}

impl Reporter for Vec<Box<dyn Reporter + '_>> {
    fn event(&mut self, event: Event) {
        self.iter_mut().for_each(|reporter| reporter.event(event));
    }
}

#[derive(Clone, Debug, Default)]
pub struct ReportFiles {
    pub json: Vec<PathBuf>,
    pub junit: Option<PathBuf>,
}

impl ReportFiles {
    /// Called before anything can fail, so that an earlier run's file never passes for this one's.
    pub fn clear(&self) -> Result<()> {
        Ok(self
            .json
            .iter()
            .chain(&self.junit)
            .try_for_each(|path| clear_report(path))?)
    }

    pub fn write(&self, results: &Results, indented: bool) -> Result<()> {
        for path in &self.json {
            write_atomically(path, &json(results, indented)?)?;
        }
        if let Some(path) = &self.junit {
            write_atomically(path, &junit::write(results)?)?;
        }
        Ok(())
    }
}

pub fn json(results: &Results, indented: bool) -> std::io::Result<Vec<u8>> {
    let mut json = if indented {
        serde_json::to_vec_pretty(results)?
    } else {
        serde_json::to_vec(results)?
    };
    json.push(b'\n');
    Ok(json)
}

pub(crate) fn with_digest(results: Vec<TestResult>, run: Option<Run>) -> Results {
    let digest = digest_of_set(
        results
            .iter()
            .map(|result| format!("{} {}", result.id(), result.status)),
    );
    Results {
        run,
        digest: Some(digest),
        ..Results::new(results)
    }
}

/// The last lines that are not blank.
pub(crate) fn tail(output: &str) -> String {
    let lines: Vec<&str> = output
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    lines[lines.len().saturating_sub(20)..].join("\n")
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
