//! `[gdextest.web]`.

use std::path::PathBuf;

use super::WebError;
use crate::config::table::{Table, boolean, file, positive, string};
use crate::{Project, Result};

pub const PROJECT_FILE: &str = "project.godot";

#[derive(Clone, Debug)]
pub struct WebConfig {
    pub project: Option<PathBuf>,
    pub preset: Option<String>,
    pub template: Option<PathBuf>,
    pub release: bool,
    /// The folder that Playwright is started in.
    pub tests: PathBuf,
    pub timeout_ms: u64,
}

impl WebConfig {
    pub(crate) fn read(table: &mut Table) -> Result<Self> {
        Ok(Self {
            project: table.take(&["web.project"], file)?,
            preset: table.take(&["web.preset"], string)?,
            template: table.take(&["web.template"], file)?,
            release: table.take(&["web.release"], boolean)?.unwrap_or(false),
            tests: table.take(&["web.tests"], file)?.unwrap_or_default(),
            timeout_ms: table
                .take(&["web.timeout_ms"], positive)?
                .unwrap_or(3_600_000),
        })
    }
}

/// The folder of the game's project.godot.
pub fn game_folder(project: &Project) -> Result<PathBuf> {
    let own = project
        .config
        .web
        .project
        .as_ref()
        .map(|folder| project.path(folder));
    let folder = own
        .or_else(|| project.godot_project())
        .unwrap_or_else(|| project.root.clone());
    if !folder.join(PROJECT_FILE).is_file() {
        return Err(WebError::NoProject(folder).into());
    }
    Ok(folder)
}
