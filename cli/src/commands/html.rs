//! `--html`. The page shows the exit code, so it is written after all else that can change that.

use gdextest_protocol::results::Results;
use gdextest_report::Outcome;
use gdextest_runner::pipeline::named_files::NamedFiles;
use gdextest_runner::pipeline::report_files::ReportFiles;
use gdextest_supervisor::interrupt;
use gdextest_verdict::Exit;

use crate::error::Result;

pub struct Page<'a> {
    pub files: &'a ReportFiles,
    pub results: &'a Results,
    pub reproducible: bool,
}

impl Page<'_> {
    /// Writes the page, if one was asked for, and passes on how the command has `ended`.
    pub fn write(&self, named: &NamedFiles, ended: Result<Exit>) -> Result<Exit> {
        let (exit, remark) = match &ended {
            _ if interrupt::requested() => (Exit::Interrupted, None),
            Err(error) => (
                Exit::Error,
                Some(format!("After the tests: {}", error.message)),
            ),
            Ok(exit) => {
                let remark = "No test failed, but fewer lines ran than --fail-under asks for.";
                let is_coverage = *exit != Exit::of(self.results);
                (*exit, is_coverage.then(|| remark.to_owned()))
            }
        };
        let scrubbed = "--reproducible has left out durations, output, stacks and warnings.";
        let scrubbed = self.reproducible.then(|| scrubbed.to_owned());
        let outcome = Outcome {
            exit_code: exit as u8,
            remarks: remark.into_iter().chain(scrubbed).collect(),
        };
        let written = self.files.write_html(self.results, &outcome, named);
        ended.and_then(|exit| Ok(written.map(|()| exit)?))
    }
}
