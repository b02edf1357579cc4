//! `gdextest clean`: removes what gdextest made, and nothing else.

use std::path::PathBuf;

use gdextest_fixture::owned;

use super::error::{Error, Result};
use crate::Project;
use crate::project::try_lock;

/// All that a run puts in the build folder.
const OURS: &[&str] = &[
    "attachments",
    "bin",
    "cargo",
    "coverage",
    "instrumented",
    "obj",
    "project",
    "sdk",
    "slots",
    "build.json",
    "build.lock",
    "cargo.json",
    "cfg-tests.json",
    "compile_commands.json",
    "engine.json",
    "failed.json",
    "raw-logs.json",
    "scons-libraries.json",
    "scons.json",
    "sources.json",
    ".gdignore",
];

#[derive(Default)]
pub struct Cleaned {
    pub removed: Vec<PathBuf>,
    /// Named by the config, or found in the build folder, but not ours.
    pub kept: Vec<PathBuf>,
}

pub fn clean(project: &Project) -> Result<Cleaned> {
    let mut cleaned = Cleaned::default();
    let (build_dir, fixture) = (
        project.build_dir(),
        project.fixture_dir(&project.config.fixture),
    );
    let is_ours = owned::is_ours(&build_dir);
    if is_ours {
        for slot in project.slots_dir().read_dir().into_iter().flatten() {
            try_lock(&slot?.path())?.ok_or_else(|| Error::Busy(build_dir.clone()))?;
        }
    }
    if owned::is_ours(&fixture) && fixture != build_dir {
        owned::remove(&fixture)?;
        cleaned
            .removed
            .extend((!fixture.starts_with(&build_dir)).then_some(fixture));
    } else if fixture.exists() {
        cleaned.kept.push(fixture);
    }
    if !is_ours {
        cleaned.kept.extend(build_dir.exists().then_some(build_dir));
        return Ok(cleaned);
    }
    for entry in fs_err::read_dir(&build_dir)? {
        let path = entry?.path();
        if OURS.iter().any(|name| path.ends_with(name)) && !cleaned.kept.contains(&path) {
            owned::remove(&path)?;
        } else if !path.ends_with(owned::MARKER) && !cleaned.kept.contains(&path) {
            cleaned.kept.push(path);
        }
    }
    if !cleaned.kept.iter().any(|kept| kept.starts_with(&build_dir)) {
        owned::remove(&build_dir)?;
        // The default's parent, `build/`, goes too if nothing else uses it.
        let _ = build_dir
            .parent()
            .filter(|parent| *parent == project.root.join("build"))
            .map(std::fs::remove_dir);
        cleaned.removed.push(build_dir);
    }
    Ok(cleaned)
}
