//! Runs the project's own Playwright on a served export.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use gdextest_fixture::owned;
use gdextest_protocol::VERSION;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::{
    EngineInfo, Phase, PlanInfo, Results, Run, Status, TestResult, digest_of_set,
};
use gdextest_protocol::text::tail;
use gdextest_runner::files::read_note;
use gdextest_runner::{Project, Ui};
use gdextest_supervisor::run_to_end;
use gdextest_verdict::Ending;

use crate::error::{Error, Result};
use crate::export::Export;
use crate::results::{Report, plain};
use crate::server::Server;

const PROGRAM: &str = "node_modules/@playwright/test/cli.js";

pub struct Playwright<'a> {
    project: &'a Project,
    folder: PathBuf,
    program: PathBuf,
}

impl<'a> Playwright<'a> {
    /// Never through `npx`, which would download one that the project has not pinned.
    pub fn find(project: &'a Project) -> Result<Self> {
        let folder = project.path(&project.config.web.tests);
        let mut candidates = folder.ancestors().map(|above| above.join(PROGRAM));
        let program = candidates.find(|program| folder.is_dir() && program.is_file());
        let program = program.ok_or_else(|| Error::NoPlaywright(folder.clone()))?;
        Ok(Self {
            project,
            folder,
            program,
        })
    }

    pub fn test(
        &self,
        export: &Export,
        arguments: &[OsString],
        ui: &mut dyn Ui,
    ) -> Result<Results> {
        let server = Server::start(&export.folder, 0)?;
        let report_file = export.folder.with_file_name("playwright.json");
        owned::remove(&report_file)?;
        let output_folder = export.folder.with_file_name("results");
        let mut command = Command::new("node");
        command
            .arg(&self.program)
            .args(["test", "--reporter=json", "--output"]);
        command
            .arg(&output_folder)
            .args(arguments)
            .current_dir(&self.folder);
        // Playwright takes the first as its default `baseURL`.
        command.envs(
            ["PLAYWRIGHT_TEST_BASE_URL", "GDEXTEST_WEB_URL"].map(|name| (name, server.url())),
        );
        command.env("PLAYWRIGHT_JSON_OUTPUT_FILE", &report_file);
        ui.note(&format!("running Playwright on {}", server.url()));
        let limit = Duration::from_millis(self.project.config.web.timeout_ms);
        let (ending, output) = run_to_end(command, limit)?;
        let output = tail(&plain(&output.text));
        let Some(mut report) = read_note::<Report>(&report_file) else {
            return Err(Error::NoReport { ending, output });
        };
        report.save_bodies(&output_folder.join("attached"))?;

        let (mut results, mut errors) = report.read(&self.project.root);
        if results
            .iter()
            .all(|result| result.status == Status::Skipped)
        {
            let lines = errors.iter().map(Failure::to_string).chain([output]);
            return Err(Error::NothingRan {
                output: lines.collect::<Vec<_>>().join("\n"),
            });
        }
        let run = Run {
            engine: EngineInfo {
                version: export.engine.version.to_string(),
                pinned: export.engine.pinned,
            },
            runtime: VERSION.to_owned(),
            fixture_digest: export.digest.clone(),
            plan: PlanInfo {
                tests: results.len(),
                digest: digest_of_set(results.iter().map(TestResult::id)),
            },
            complete: results.iter().all(|result| !result.not_run),
            ..Run::default()
        };
        let is_explained =
            !errors.is_empty() || results.iter().any(|result| result.status.failed());
        if !is_explained && (ending != Ending::Exited(0) || !run.complete) {
            errors.push(Failure::nowhere(
                Kind::Quit,
                format!("no test failed, but Playwright {ending} or left tests out\n{output}"),
            ));
        }
        if !errors.is_empty() {
            results.push(TestResult::of_phase(Phase::Shutdown, errors));
        }
        Ok(Results::new(results, Some(run)))
    }
}
