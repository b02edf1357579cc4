//! The findings of `doctor`, and the checks that all languages share.

use std::path::{Path, PathBuf};

use gdextest_protocol::VERSION;
use gdextest_supervisor::CannotStart;

use crate::build::sdk::Sdk;
use crate::setup::error::Result;
use crate::{Explain, Project};

pub struct Check {
    pub label: &'static str,
    pub finding: Finding,
}

pub enum Finding {
    Good(String),
    /// Worth knowing, and no obstacle.
    Note(String),
    Bad {
        what: String,
        mend: String,
    },
}

use Finding::{Bad, Good, Note};

pub fn bad(what: impl Into<String>, mend: &str) -> Finding {
    Bad {
        what: what.into(),
        mend: mend.to_owned(),
    }
}

#[derive(Default)]
pub struct Checks(pub Vec<Check>);

impl Checks {
    /// Gives the value that later checks build on, if this one got that far.
    pub fn add<T>(&mut self, label: &'static str, outcome: Result<(Finding, T)>) -> Option<T> {
        let (finding, value) = match outcome {
            Ok((finding, value)) => (finding, Some(value)),
            Err(error) => {
                let mend = error
                    .hint()
                    .unwrap_or_else(|| "correct that, and run `gdextest doctor` again".to_owned());
                (
                    Bad {
                        what: error.with_causes(),
                        mend,
                    },
                    None,
                )
            }
        };
        self.0.push(Check { label, finding });
        value
    }
}

pub fn find_tool(program: &str, project: &Project) -> Result<PathBuf> {
    let found = which::which_in(program, std::env::var_os("PATH"), &project.root);
    Ok(found.map_err(|error| CannotStart {
        program: program.into(),
        reason: error.to_string(),
    })?)
}

pub fn sdk_copy(sdk: &Sdk, folder: &Path) -> Result<Finding> {
    if !Sdk::is_copy(folder) {
        return Ok(Note(
            "not a copy that `gdextest init` wrote, so its version is checked when the tests start"
                .to_owned(),
        ));
    }
    let differences = sdk.compare(folder);
    Ok(match (&differences.outdated[..], &differences.edited[..]) {
        ([], []) => Good(format!("{VERSION} in {}", folder.display())),
        ([], edited) => Note(format!(
            "{VERSION} in {}, with your edits to {}",
            folder.display(),
            edited.join(", ")
        )),
        (outdated, _) => bad(
            format!(
                "{} in {} is not that of gdextest {VERSION}",
                outdated[0],
                folder.display()
            ),
            "run `gdextest init` to upgrade it",
        ),
    })
}
