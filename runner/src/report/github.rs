//! Annotations for GitHub Actions, which shows them beside the lines that they name.

use std::io::Write;
use std::path::{Path, PathBuf};

use gdextest_protocol::event::Event;
use gdextest_protocol::results::{Failure, TestResult};

use super::Reporter;
use crate::Project;
use crate::files::{relative, resolve, slashes};

pub struct Annotations<W> {
    out: W,
    /// The root of the repository, which annotations count from.
    workspace: PathBuf,
    root: PathBuf,
    godot_project: PathBuf,
}

impl<W: Write> Annotations<W> {
    /// Gives `None` outside GitHub Actions.
    pub fn from_environment(out: W, project: &Project) -> Option<Self> {
        std::env::var_os("GITHUB_ACTIONS").filter(|value| value == "true")?;
        let root = project.root.clone();
        let workspace = std::env::var_os("GITHUB_WORKSPACE")
            .map_or_else(|| root.clone(), |path| resolve(Path::new(&path)));
        Some(Self {
            out,
            workspace,
            godot_project: project.godot_project().unwrap_or_else(|| root.clone()),
            root,
        })
    }

    fn locate(&self, file: &str) -> Option<String> {
        let path = resolve(&file.strip_prefix("res://").map_or_else(
            || self.root.join(file),
            |path| self.godot_project.join(path),
        ));
        (path.is_file() && path.starts_with(&self.workspace))
            .then(|| slashes(&relative(&path, &self.workspace)))
    }

    /// A place in the engine or in a dependency is of no use here, so the test's own stands in for it.
    fn annotate(&mut self, level: &str, result: &TestResult, finding: &Failure) {
        let own = self
            .locate(&finding.file)
            .map(|file| (file, finding.line, finding.message.clone()));
        let place =
            own.or_else(|| Some((self.locate(&result.file)?, result.line, finding.to_string())));
        let (place, message) = match place {
            Some((file, line, message)) => {
                (format!("file={},line={line},", property(&file)), message)
            }
            None => (String::new(), finding.to_string()),
        };
        let _ = writeln!(
            self.out,
            "::{level} {place}title={}::{}",
            property(&result.id()),
            data(&message)
        );
    }
}

impl<W: Write> Reporter for Annotations<W> {
    fn event(&mut self, event: Event) {
        let Event::Ended(results) = event else { return };
        for result in &results.results {
            result
                .failures
                .iter()
                .for_each(|failure| self.annotate("error", result, failure));
            result
                .warnings
                .iter()
                .for_each(|warning| self.annotate("warning", result, warning));
            if result.flaky {
                self.annotate(
                    "warning",
                    result,
                    &Failure::nowhere("flaky: it passed only on a later attempt"),
                );
            }
        }
    }
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
