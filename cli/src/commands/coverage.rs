//! Coverage, for `gdextest test` and `gdextest report`.

use std::path::{Path, PathBuf};

use gdextest_coverage::{Coverage, table};
use gdextest_protocol::text::count;
use gdextest_runner::Project;
use gdextest_runner::build::cargo;
use gdextest_runner::coverage::Measured;
use gdextest_runner::pipeline::coverage::ReportFolder;
use gdextest_verdict::Exit;

use crate::args::CoverageArgs;
use crate::error::{Error, Result};
use crate::terminal::{note, print};

const MOST_NAMES: usize = 5;

/// Cargo starts this program in place of rustc, and needs that one's exit code.
pub fn run_compiler() -> Result<Exit> {
    std::process::exit(cargo::coverage::run_compiler()?)
}

/// Coverage can only make a green run red.
pub fn combined(of_results: Exit, of_coverage: Exit) -> Exit {
    match of_results {
        Exit::Passed => of_coverage,
        other => other,
    }
}

impl CoverageArgs {
    /// A threshold that nothing is held against would always pass.
    pub fn refuse_without(&self, what: &str) -> Result<()> {
        let flag = match self {
            Self {
                fail_under: Some(_),
                ..
            } => "--fail-under",
            Self {
                coverage_dir: Some(_),
                ..
            } => "--coverage-dir",
            _ => return Ok(()),
        };
        Err(Error::usage(format!("{flag} needs {what}")))
    }

    pub fn folder<'a>(&self, project: &'a Project) -> Result<ReportFolder<'a>> {
        Ok(ReportFolder::new(project, self.coverage_dir.as_deref())?)
    }

    pub fn report(&self, project: &Project, measured: &Measured, quiet: bool) -> Result<Exit> {
        let Measured {
            coverage,
            unmeasured,
        } = measured;
        print(format_args!("\n{}", table(coverage, quiet)));
        if !unmeasured.is_empty() {
            let shown = unmeasured.len().min(MOST_NAMES);
            note(format_args!(
                "the total leaves out {} of which the library has no line: {}{}",
                count(unmeasured.len(), "source file"),
                unmeasured[..shown].join(", "),
                if shown < unmeasured.len() {
                    ", ..."
                } else {
                    ""
                }
            ));
        }
        self.write_and_judge(&self.folder(project)?, coverage)
    }

    /// The table goes to stderr when stdout has the merged results.
    pub fn merge(&self, root: &Path, files: &[PathBuf], stdout_is_free: bool) -> Result<Exit> {
        let project = Project::open(root)?;
        let folder = self.folder(&project)?;
        let coverage = folder.merge(files)?;
        match stdout_is_free {
            true => print(table(&coverage, false)),
            false => note(format_args!("coverage:\n{}", table(&coverage, false))),
        }
        self.write_and_judge(&folder, &coverage)
    }

    fn write_and_judge(&self, folder: &ReportFolder, coverage: &Coverage) -> Result<Exit> {
        let (page, total) = (folder.write(coverage)?, coverage.total());
        note(format_args!("wrote lcov.info and {}", page.display()));
        let Some(least) = self.fail_under.filter(|least| !least.is_met_by(total)) else {
            return Ok(Exit::Passed);
        };
        note(format_args!(
            "error: {} of the lines ran, and --fail-under asks for {least}",
            total.percent()
        ));
        Ok(Exit::Failed)
    }
}
