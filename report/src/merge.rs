//! Joins the result files of shards, and checks that together they are one whole run.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::{FORMAT, Phase, Results, Run, TestResult, Totals, digest_of_set};
use gdextest_protocol::select::Shard;
use gdextest_protocol::text::count;

#[derive(Debug, thiserror::Error)]
#[error("{} is not a whole result file: {reason}", path.display())]
pub struct BadResults {
    path: PathBuf,
    reason: String,
}

pub struct Merged {
    pub results: Results,
    /// Why the files are not one whole run.
    pub problems: Vec<String>,
    /// Files that do not say which run they belong to.
    pub unchecked: Vec<PathBuf>,
}

/// `text` is the content of the file at `path`.
pub fn parse(path: &Path, text: &str) -> Result<Results, BadResults> {
    let bad = |reason: String| BadResults {
        path: path.to_owned(),
        reason,
    };
    let results = Results::from_json(text).map_err(|error| bad(error.to_string()))?;
    if let Some(format) = results.format.filter(|&format| format > FORMAT) {
        return Err(bad(format!(
            "it has format {format}, which needs a newer gdextest"
        )));
    }
    if results.totals.fail > Totals::of(&results.results).fail {
        return Err(bad(
            "its totals count failures that its results lack".to_owned()
        ));
    }
    Ok(results)
}

pub fn merge(files: Vec<(&Path, Results)>) -> Merged {
    let mut merged: Vec<TestResult> = Vec::new();
    let (mut runs, mut unchecked, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    let mut seen: HashMap<String, &Path> = HashMap::new();
    for (path, file) in files {
        let ids = file
            .results
            .iter()
            .filter(|result| result.is_test())
            .map(TestResult::id);
        let repeated: Vec<_> = ids
            .filter_map(|id| Some((seen.insert(id.clone(), path)?, id)))
            .collect();
        if let Some((other, id)) = repeated.first() {
            problems.push(format!(
                "{} repeats {} of {}, such as {id}",
                path.display(),
                count(repeated.len(), "test"),
                other.display()
            ));
        }
        merged.extend(file.results);
        match file.run {
            Some(run) => runs.push((path, run)),
            None => unchecked.push(path.to_owned()),
        }
    }
    let shard_problems = check_shards(&runs);
    if !shard_problems.is_empty() {
        problems = shard_problems;
    }
    let whole = runs
        .first()
        .filter(|_| unchecked.is_empty())
        .map(|(_, first)| {
            if problems.is_empty() && digest_of_set(seen.into_keys()) != first.plan.digest {
                problems.push(format!(
                    "the files do not hold the {} of their plan",
                    count(first.plan.tests, "test")
                ));
            }
            let warnings = runs
                .iter()
                .flat_map(|(_, run)| run.warnings.clone())
                .collect();
            Run {
                shard: None,
                complete: problems.is_empty(),
                warnings,
                renderer: renderers(&runs),
                ..first.clone()
            }
        });
    if merged.is_empty() && problems.is_empty() {
        problems.push("the files hold no test".to_owned());
    }
    // So that whoever reads only the merged file cannot take it for a pass.
    if !problems.is_empty() {
        let failures = problems
            .iter()
            .map(|problem| Failure::nowhere(Kind::Merge, problem))
            .collect();
        merged.push(TestResult::of_phase(Phase::Merge, failures));
    }
    Merged {
        results: Results::new(merged, whole),
        problems,
        unchecked,
    }
}

/// A shard with no test that renders names none, and shards may have run on different machines.
fn renderers(runs: &[(&Path, Run)]) -> Option<String> {
    let named = runs.iter().filter_map(|(_, run)| run.renderer.as_deref());
    let distinct = Vec::from_iter(named.collect::<BTreeSet<_>>());
    (!distinct.is_empty()).then(|| distinct.join("; "))
}

fn have_same_fixture(one: &Run, other: &Run) -> bool {
    let portable = |run: &Run| {
        run.portable_fixture_digest
            .clone()
            .unwrap_or_else(|| run.fixture_digest.clone())
    };
    one.fixture_digest == other.fixture_digest || portable(one) == portable(other)
}

fn check_shards(runs: &[(&Path, Run)]) -> Vec<String> {
    let shard = |run: &Run| run.shard.unwrap_or(Shard { index: 0, count: 1 });
    let cut_off = runs.iter().filter(|(_, run)| !run.complete);
    let mut problems: Vec<String> = cut_off
        .map(|(path, _)| format!("{} is cut off: its run stopped early", path.display()))
        .collect();
    let Some((first_path, first)) = runs.iter().find(|(_, run)| run.complete) else {
        return problems;
    };
    let mut files: BTreeMap<u32, &Path> = BTreeMap::new();
    for (path, run) in runs {
        // Older files lack some keys, so each is compared with the first file that has it.
        let first_with = |has: fn(&Run) -> bool| {
            let found = runs.iter().find(|(_, other)| other.complete && has(other));
            found
                .filter(|_| has(run))
                .map_or((path, run), |(path, other)| (path, other))
        };
        let sourced = first_with(|run| run.source_digest.is_some());
        let checked = first_with(|run| !run.checks.is_empty());
        let differences = [
            (run.plan != first.plan, first_path, "other tests"),
            (
                shard(run).count != shard(first).count,
                first_path,
                "another number of shards",
            ),
            (
                run.engine.version != first.engine.version,
                first_path,
                "another engine",
            ),
            (run.seed != first.seed, first_path, "another seed"),
            (
                run.source_digest != sourced.1.source_digest,
                sourced.0,
                "other sources or build flags",
            ),
            (
                !have_same_fixture(run, first),
                first_path,
                "another fixture",
            ),
            (run.checks != checked.1.checks, checked.0, "other `checks`"),
        ];
        if let Some((_, other_path, what)) = differences
            .iter()
            .find(|(differs, ..)| *differs && run.complete)
        {
            problems.push(format!(
                "{} is of a different plan than {}: it has {what}",
                path.display(),
                other_path.display()
            ));
            files.entry(shard(run).index).or_insert(path);
        } else if let Some(other) = files.insert(shard(run).index, path) {
            problems.push(format!(
                "shard {} is repeated, in {} and {}",
                shard(run),
                other.display(),
                path.display()
            ));
        }
    }
    let count = shard(first).count;
    let missing = (0..count)
        .filter(|index| !files.contains_key(index))
        .take(20);
    problems.extend(missing.map(|index| format!("shard {} is missing", Shard { index, count })));
    problems
}
