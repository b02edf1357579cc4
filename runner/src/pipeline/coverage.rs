//! The last steps of a run under `--coverage`: its counts, their files, and merging those of shards.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gdextest_coverage::{Coverage, html, lcov};
use gdextest_fixture::owned;
use gdextest_protocol::failure::Kind;
use gdextest_protocol::results::{Results, Status, TestResult};
use gdextest_protocol::text::count;
use gdextest_supervisor::{Tee, interrupt};

use super::error::Result;
use super::prepare::Tools;
use super::report_files::expand;
use super::run::{self, RunOptions};
use crate::coverage::{Error, Measured};
use crate::files::{resolve, write_atomically};
use crate::{Project, Ui};

const TRACEFILE: &str = "lcov.info";

/// Gives `None` for a run that was not measured, or that Ctrl-C has cut short.
pub fn gather(
    tools: &Tools,
    options: &RunOptions,
    results: &Results,
    ui: &mut dyn Ui,
) -> Result<Option<Measured>> {
    let Some(measurement) = (tools.coverage.as_ref()).filter(|_| !interrupt::requested()) else {
        return Ok(None);
    };
    // The C++ SDK saves the counts around its own tests, and never hears of those of scripts.
    let is_script = |result: &TestResult| {
        [".gd", ".tscn", ".scn"]
            .iter()
            .any(|end| result.file.ends_with(end))
    };
    if measurement.can_lose_counts()
        && results.results.iter().any(may_have_died)
        && results.results.iter().any(is_script)
    {
        count_again(tools, options, results, ui)?;
    }
    if interrupt::requested() {
        return Ok(None);
    }
    let some_passed = (results.results.iter()).any(|result| result.status == Status::Pass);
    Ok(Some(measurement.read(tools.project, some_passed)?))
}

fn may_have_died(result: &TestResult) -> bool {
    let mut kinds = result.failures.iter().map(|failure| failure.kind);
    result.flaky
        || kinds.any(|kind| {
            matches!(
                kind,
                Kind::Crash | Kind::Quit | Kind::Sanitizer | Kind::Timeout
            )
        })
}

/// Only for the counts. The first run's results stand.
fn count_again(
    tools: &Tools,
    options: &RunOptions,
    first: &Results,
    ui: &mut dyn Ui,
) -> Result<()> {
    let survivors = first.results.iter().filter(|result| {
        result.is_test() && !result.not_run && (result.flaky || !may_have_died(result))
    });
    let only: HashSet<String> = survivors.map(TestResult::id).collect();
    if only.is_empty() {
        return Ok(());
    }
    ui.note(&format!(
        "a process may have died with its counts, so they are taken from a second run of {}",
        count(only.len(), "test")
    ));
    let mut options = options.clone();
    (options.debugger, options.update_snapshots) = (None, false);
    (options.tests.diagnose, options.tests.fail_fast) = (None, false);
    options.tests.selection.only = Some(only);
    options.tests.selection.shard = None;
    let mut prepared = tools.prepare_again(ui)?;
    let supervisor = run::launch(tools, &prepared, &options, Tee::default())?;
    let second = run::supervise(
        tools,
        &mut prepared,
        supervisor,
        &options,
        &mut Vec::new(),
        ui,
    )?;
    if second.results.iter().any(may_have_died) {
        ui.note("a process may have died again, so some lines that ran may be shown as not run");
    }
    Ok(())
}

/// The folder of `lcov.info` and the HTML.
pub struct ReportFolder<'a> {
    project: &'a Project,
    pub path: PathBuf,
}

impl<'a> ReportFolder<'a> {
    pub fn new(project: &'a Project, given: Option<&Path>) -> Result<Self> {
        let build_dir = project.claim_build_dir()?;
        let path = given.map_or(Ok(build_dir.join("coverage")), std::path::absolute)?;
        owned::claim(&path)?;
        let path = resolve(&path);
        Ok(Self { project, path })
    }

    /// Called before anything can fail, so that an earlier run's report never passes for this one's.
    pub fn clear(&self) -> Result<()> {
        self.replace(Vec::new())
    }

    /// Gives the first page.
    pub fn write(&self, coverage: &Coverage) -> Result<PathBuf> {
        // A tracefile from elsewhere may name any file, and the pages are often published.
        let mut own_code = self.project.own_code();
        let source = |file: &str| {
            let name = own_code
                .name(Path::new(file))
                .filter(|name| name == file && is_source(name))?;
            let text = std::fs::read(self.project.root.join(name)).ok()?;
            Some(String::from_utf8_lossy(&text).into_owned())
        };
        let mut files = html::pages(coverage, source);
        files.push((TRACEFILE.to_owned(), lcov::write(coverage)));
        self.replace(files)?;
        Ok(self.path.join(html::INDEX))
    }

    fn replace(&self, files: Vec<(String, String)>) -> Result<()> {
        // Against another run that ends at the same time. Not every system can lock a folder.
        let _lock = std::fs::File::open(&self.path).inspect(|folder| drop(folder.lock()));
        for name in [TRACEFILE, html::INDEX, html::FILES] {
            owned::remove(&self.path.join(name))?;
        }
        for (name, text) in files {
            write_atomically(&self.path.join(name), text.as_bytes())?;
        }
        Ok(())
    }

    /// Clears this folder, unless it holds an input, and adds up the files that `arguments` name.
    pub fn merge(&self, arguments: &[PathBuf]) -> Result<Coverage> {
        let files: Vec<_> = arguments.iter().map(|argument| expand(argument)).collect();
        let own = self.path.join(TRACEFILE);
        if !files
            .iter()
            .flatten()
            .flatten()
            .any(|file| resolve(file) == own)
        {
            self.clear()?;
        }
        let mut sum = Coverage::default();
        for file in files.into_iter().collect::<Result<Vec<_>>>()?.concat() {
            let read = lcov::read(&String::from_utf8_lossy(&fs_err::read(&file)?));
            let coverage = read.map_err(|error| Error::BadTracefile(file.clone(), error))?;
            (sum.merge(coverage)).map_err(|error| Error::DifferentBuilds(file, error))?;
        }
        Ok(sum)
    }
}

fn is_source(name: &str) -> bool {
    let ends = "rs c c++ cc cpp cppm cxx def h h++ hh hpp hxx inc inl ipp ixx m mm tcc tpp";
    let end = name.rsplit('.').next().unwrap_or_default();
    ends.split(' ').any(|known| known.eq_ignore_ascii_case(end))
}

/// Whether an argument of `gdextest report` names coverage, and not results.
pub fn is_tracefile(argument: &Path) -> bool {
    (argument.extension()).is_some_and(|end| end == "info" || end == "lcov")
}
