//! The GitHub Actions workflow of `gdextest init --ci`.

use std::path::PathBuf;

use gdextest_protocol::VERSION;

use crate::Project;
use crate::files::{relative, slashes};

const TEMPLATE: &str = include_str!("workflow.yml");

/// GitHub reads workflows at the repository's root, which may be above the project's.
pub fn for_project(project: &Project) -> (PathBuf, String) {
    let root = &project.root;
    let repository = root
        .ancestors()
        .find(|folder| folder.join(".git").exists())
        .unwrap_or(root);
    // A JSON string is also a YAML string, and `${{ '$' }}` is how a workflow writes a dollar as text.
    let quoted = |path: PathBuf| {
        serde_json::Value::from(
            slashes(&relative(&path, repository)).replace("${{", "${{ '$' }}{{"),
        )
        .to_string()
    };
    let text = TEMPLATE
        .replace("@VERSION@", VERSION)
        .replace("@BUILD_DIR@", &quoted(project.build_dir()))
        .replace("@ROOT@", &quoted(root.clone()));
    (repository.join(".github/workflows/gdextest.yml"), text)
}
