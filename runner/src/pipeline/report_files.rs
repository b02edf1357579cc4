//! The files that reports are written to, and those that `gdextest report` reads.

use std::io::Write;
use std::path::{Path, PathBuf};

use gdextest_fixture::Pattern;
use gdextest_protocol::results::Results;
use gdextest_report::merge::{self, Merged};
use gdextest_report::{Annotations, Folders, Outcome, Scrubber, html, json, junit};

use super::error::{Error, Result};
use super::named_files::NamedFiles;
use super::outputs::{self, Output};
use crate::Project;
use crate::files::{clear_report, is_special, relative, resolve, slashes, write_atomically};

#[derive(Clone, Debug, Default)]
pub struct ReportFiles {
    pub json: Vec<PathBuf>,
    pub junit: Option<PathBuf>,
    pub html: Option<PathBuf>,
}

impl ReportFiles {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.json.iter().chain(&self.junit).chain(&self.html)
    }

    /// Called before anything can fail, so that an earlier run's file never passes for this one's.
    /// Removes nothing unless all of these files, and the run's raw log, may be replaced.
    pub fn clear(&self, raw_log: Option<&PathBuf>, project: Option<&Project>) -> Result<()> {
        let json = self.json.iter().map(|path| (Output::Results, path));
        let junit = self.junit.iter().map(|path| (Output::Junit, path));
        let html = self.html.iter().map(|path| (Output::Html, path));
        let raw_log = raw_log.map(|path| (Output::RawLog, path));
        outputs::check(json.chain(junit).chain(html).chain(raw_log), project)?;
        Ok(self.paths().try_for_each(|path| clear_report(path))?)
    }

    /// Writes all but the page. `root` is the project's.
    pub fn write(&self, results: &Results, root: &Path, indented: bool) -> Result<()> {
        for path in &self.json {
            write_atomically(path, &json(results, indented)?)?;
        }
        if let Some(path) = &self.junit {
            write_atomically(path, &junit(results, &way_from_checkout(root))?)?;
        }
        Ok(())
    }

    pub fn write_html(
        &self,
        results: &Results,
        outcome: &Outcome,
        named: &NamedFiles,
    ) -> Result<()> {
        if let Some(path) = &self.html {
            write_atomically(path, &html(results, outcome, named)?)?;
        }
        Ok(())
    }

    /// Clears these files, merges those that `arguments` name, and writes all but the page.
    /// Tells `named` which file each entry came from.
    pub fn merge(&self, arguments: &[PathBuf], named: &mut NamedFiles) -> Result<Merged> {
        self.check_apart(arguments)?;
        if let Some(shard) = self.json.iter().find(|path| is_shard(path, arguments)) {
            return Err(Error::OutputIsShard(shard.clone()));
        }
        self.clear(None, None)?;
        let mut paths = Vec::new();
        for argument in arguments {
            paths.extend(expand(argument)?);
        }
        let files = paths.iter().map(|path| Ok((path.as_path(), read(path)?)));
        let files: Vec<_> = files.collect::<Result<_>>()?;
        for (path, file) in &files {
            named.add_result_file(path, file.results.len());
        }
        let merged = merge::merge(files);
        self.write(&merged.results, named.root(), true)?;
        Ok(merged)
    }

    /// Outputs are cleared before the merge, which must not cost an input.
    fn check_apart(&self, arguments: &[PathBuf]) -> Result<()> {
        let inputs = arguments.iter().flat_map(|argument| expand(argument));
        let mut clashes = inputs.flatten().filter(|input| {
            let mut outputs = self.paths();
            outputs.any(|output| input.exists() && resolve(input) == resolve(output))
        });
        // An earlier merge's output may match the pattern, and is no loss.
        let clash = clashes.find(|input| arguments.contains(input) || is_shard(input, &[]));
        clash.map_or(Ok(()), |file| Err(Error::InputIsOutput(file)))
    }
}

/// GitLab and Jenkins look for an attachment from the top of their checkout, which may be above the root.
fn way_from_checkout(root: &Path) -> String {
    let checkouts = ["CI_PROJECT_DIR", "WORKSPACE"].map(std::env::var_os);
    let way = checkouts.into_iter().flatten().find_map(|checkout| {
        let way = root.strip_prefix(resolve(Path::new(&checkout))).ok()?;
        way.is_relative().then(|| slashes(&way.join("")))
    });
    way.unwrap_or_default()
}

/// In `report --json shard-*.json`, the shell makes the first shard the output.
fn is_shard(path: &Path, inputs: &[PathBuf]) -> bool {
    if is_special(path) || !Output::Results.wrote(path).unwrap_or(false) {
        return false;
    }
    let unnumbered = |path: &Path| slashes(path).replace(char::is_numeric, "");
    let is_one_of_a_series = inputs
        .iter()
        .any(|input| unnumbered(input) == unnumbered(path));
    let text = std::fs::read_to_string(path).unwrap_or_default();
    is_one_of_a_series
        || match Results::from_json(&text).ok().and_then(|file| file.run) {
            Some(run) => run.shard.is_some(),
            // The C++ gdextest names no shard, but it too indents only what it has merged.
            None => text.trim().lines().count() == 1,
        }
}

/// A pattern's sorted matches, or the argument itself.
pub(super) fn expand(argument: &Path) -> Result<Vec<PathBuf>> {
    let pattern = slashes(argument);
    if argument.exists() || !Pattern::has_wildcard(&pattern) {
        return Ok(vec![argument.to_owned()]);
    }
    match Pattern::new(&pattern).map(|pattern| pattern.files(Path::new("."))) {
        Ok(files) if files.is_empty() => Err(Error::NoMatch(pattern)),
        Ok(files) => Ok(files),
        Err(error) => Err(Error::BadPattern {
            pattern,
            reason: error.to_string(),
        }),
    }
}

fn read(path: &Path) -> Result<Results> {
    Ok(merge::parse(path, &fs_err::read_to_string(path)?)?)
}

pub fn scrubber(project: &Project, fixtures: &[&Path]) -> Scrubber {
    Scrubber::new(&Folders {
        root: &project.root,
        slots: &project.slots_dir(),
        fixtures,
    })
}

/// Where a file is that results name, from the project's root or by `res://`.
pub(super) fn source_path(project: &Project, file: &str) -> PathBuf {
    match (file.strip_prefix("res://"), project.godot_project()) {
        (Some(inside), Some(game)) => game.join(inside),
        (inside, _) => project.root.join(inside.unwrap_or(file)),
    }
}

/// Gives `None` outside GitHub Actions.
pub fn annotations<W: Write>(
    out: W,
    project: &Project,
) -> Option<Annotations<W, impl Fn(&str) -> Option<String>>> {
    std::env::var_os("GITHUB_ACTIONS").filter(|value| value == "true")?;
    let repository = std::env::var_os("GITHUB_WORKSPACE")
        .map_or_else(|| project.root.clone(), |path| resolve(Path::new(&path)));
    Some(Annotations::new(out, move |file: &str| {
        let path = resolve(&source_path(project, file));
        (path.is_file() && path.starts_with(&repository))
            .then(|| slashes(&relative(&path, &repository)))
    }))
}
