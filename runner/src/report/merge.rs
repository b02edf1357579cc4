//! Joins the result files of shards, and checks that together they are one whole run.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use gdextest_protocol::results::{FORMAT, Failure, Phase, Results, Run, TestResult, Totals};
use gdextest_protocol::select::Shard;

use super::{count, with_digest};
use crate::files::{digest_of_set, resolve};
use crate::{Error, Result};

pub struct Merged {
    pub results: Results,
    /// Why the files are not one whole run.
    pub problems: Vec<String>,
    /// Files that do not say which run they belong to.
    pub unchecked: Vec<PathBuf>,
}

/// Outputs are cleared before the merge, which must not cost an input.
pub fn check_apart(arguments: &[PathBuf], outputs: &[PathBuf]) -> Result<()> {
    let inputs = arguments
        .iter()
        .flat_map(|argument| expand(std::slice::from_ref(argument)))
        .flatten();
    // An earlier merge's output may match the pattern, and is no loss.
    let mut clashes = inputs.filter(|input| {
        outputs
            .iter()
            .any(|output| input.exists() && resolve(input) == resolve(output))
    });
    match clashes.find(|input| {
        arguments.contains(input)
            || read(input).is_ok_and(|file| file.run.is_some_and(|run| run.shard.is_some()))
    }) {
        Some(file) => Err(Error::Usage(format!(
            "{} is both an input and an output",
            file.display()
        ))),
        None => Ok(()),
    }
}

/// Expands each pattern to its sorted matches.
pub fn expand(arguments: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for argument in arguments {
        let pattern = argument.to_string_lossy();
        if argument.exists() || !pattern.contains(['*', '?', '[']) {
            files.push(argument.clone());
            continue;
        }
        let matches = glob::glob(&pattern).map_err(|error| {
            Error::Usage(format!("`{pattern}` is not a pattern: {}", error.msg))
        })?;
        let before = files.len();
        files.extend(matches.flatten());
        if files.len() == before {
            return Err(Error::Usage(format!("no file matches `{pattern}`")));
        }
    }
    Ok(files)
}

pub fn read(path: &Path) -> Result<Results> {
    let bad = |reason: String| Error::BadResults {
        path: path.to_owned(),
        reason,
    };
    let text = fs_err::read_to_string(path)?;
    let results: Results = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| bad(error.to_string()))?;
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

pub fn merge(files: &[PathBuf]) -> Result<Merged> {
    let mut merged: Vec<TestResult> = Vec::new();
    let (mut runs, mut unchecked, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    let mut seen: HashMap<String, &Path> = HashMap::new();
    for path in files {
        let file = read(path)?;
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
            Some(run) => runs.push((path.as_path(), run)),
            None => unchecked.push(path.clone()),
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
                ..first.clone()
            }
        });
    if merged.is_empty() && problems.is_empty() {
        problems.push("the files hold no test".to_owned());
    }
    // So that whoever reads only the merged file cannot take it for a pass.
    if !problems.is_empty() {
        let failures = problems.iter().map(Failure::nowhere).collect();
        merged.push(TestResult::of_phase(Phase::Merge, failures));
    }
    Ok(Merged {
        results: with_digest(merged, whole),
        problems,
        unchecked,
    })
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
        let differences = [
            (run.plan != first.plan, "other tests"),
            (
                shard(run).count != shard(first).count,
                "another number of shards",
            ),
            (run.engine.version != first.engine.version, "another engine"),
            (run.seed != first.seed, "another seed"),
        ];
        if let Some((_, what)) = differences
            .iter()
            .find(|(differs, _)| *differs && run.complete)
        {
            problems.push(format!(
                "{} is of a different plan than {}: it has {what}",
                path.display(),
                first_path.display()
            ));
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
