//! `gdextest verify`: runs the suite twice, in ways that should make no difference.

use std::collections::BTreeMap;

use gdextest_protocol::ids::IdLimits;
use gdextest_protocol::results::{Results, TestResult};
use gdextest_supervisor::Tee;

use super::error::Result;
use super::prepare::Tools;
use super::proof;
use super::report_files::scrubber;
use super::run::{self, RunOptions};
use crate::Ui;
use crate::config::Jobs;

pub struct Comparison {
    pub first: Results,
    pub differences: Vec<Difference>,
}

pub struct Difference {
    pub id: String,
    /// `outcome`, `failures` or `output`.
    pub what: &'static str,
    /// From each run, the first line that differs.
    pub lines: [String; 2],
}

pub fn verify(tools: &Tools, options: &RunOptions, ui: &mut dyn Ui) -> Result<Comparison> {
    let built = proof::beside(tools, &options.tests, || tools.build())?;
    let mut options = options.clone();
    options.set_jobs(Jobs::Exactly(1));
    options.tests.limits.passing_output_bytes = usize::MAX;
    let mut prepared = tools.prepare_build(&built, ui)?;
    let mut silence = Vec::new();
    ui.note("first run: one worker, in order, en_US, UTC");
    let supervisor = run::launch(tools, &prepared, &options, Tee::default())?;
    let first = run::supervise(tools, &mut prepared, supervisor, &options, &mut silence, ui)?;

    // The first fixture still holds its slot, so this one is elsewhere.
    let mut other = tools.prepare_build(&built, ui)?;
    ui.note("second run: another folder, two workers, in reverse, de_DE, UTC+5:45");
    (other.environment.language, other.environment.time_zone) = ("de_DE.UTF-8", "NPT-5:45");
    options.set_jobs(Jobs::Exactly(2));
    options.tests.reverse = true;
    let supervisor = run::launch(tools, &other, &options, Tee::default())?;
    let second = run::supervise(tools, &mut other, supervisor, &options, &mut silence, ui)?;

    let scrubber = scrubber(
        tools.project,
        &[prepared.fixture_dir.folder(), other.fixture_dir.folder()],
    );
    let mut ids = IdLimits::default();
    for run in [&first.run, &second.run].into_iter().flatten() {
        ids.include(run.ids);
    }
    let scrub = |text: &str| scrubber.text(text, ids);
    let mut pairs: BTreeMap<String, [Option<&TestResult>; 2]> = BTreeMap::new();
    for (side, results) in [&first, &second].into_iter().enumerate() {
        results
            .results
            .iter()
            .for_each(|result| pairs.entry(result.id()).or_default()[side] = Some(result));
    }
    let differences = pairs
        .into_iter()
        .filter_map(|(id, pair)| compare(id, pair, scrub))
        .collect();
    Ok(Comparison { first, differences })
}

fn compare(
    id: String,
    pair: [Option<&TestResult>; 2],
    scrub: impl Fn(&str) -> String,
) -> Option<Difference> {
    type Aspect = (&'static str, fn(&TestResult) -> String);
    let aspects: [Aspect; 3] = [
        ("outcome", |result| {
            format!(
                "{}{}",
                result.status,
                if result.flaky { ", after a retry" } else { "" }
            )
        }),
        ("failures", |result| {
            result
                .failures
                .iter()
                .map(|failure| format!("{failure}\n"))
                .collect()
        }),
        ("output", |result| {
            if result.is_test() {
                result.output.clone()
            } else {
                String::new()
            }
        }),
    ];
    aspects.into_iter().find_map(|(what, read)| {
        let texts = pair.map(|result| result.map_or_else(|| "absent".to_owned(), read));
        let [a, b] = if texts[0] == texts[1] {
            return None;
        } else {
            texts.map(|text| scrub(&text))
        };
        let same = a.lines().zip(b.lines()).take_while(|(a, b)| a == b).count();
        let lines = [&a, &b].map(|text| {
            text.lines()
                .nth(same)
                .unwrap_or("(nothing more)")
                .to_owned()
        });
        (a != b).then(|| Difference {
            id: id.clone(),
            what,
            lines,
        })
    })
}
