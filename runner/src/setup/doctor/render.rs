//! The check of what tests need in order to render.

use gdextest_fixture::Settings;
use gdextest_protocol::test::RENDER_TAG;

use super::checks::Finding::{self, Good, Note};
use crate::setup::error::Result;
use crate::{Explain, Project, render};

/// Tags are known only after a build, so a missing tool is a fault only where the config asks to render.
pub(super) fn examine(project: &Project) -> Result<Finding> {
    let config = &project.config;
    let game = project.godot_project().filter(|game| game.is_dir());
    // Another check reports a project that cannot be read.
    let settings = game
        .and_then(|game| Settings::read(&game).ok())
        .unwrap_or_default();
    let own = settings.window().rendering_method;
    let is_needed = config.host.mode.renders
        || config.host.rendering_method.is_some()
        || !config.suites.render.is_empty()
        || (config.suites.programs.iter()).any(|entry| entry.program.test().has_tag(RENDER_TAG));
    Ok(
        match render::describe(config.host.rendering_method.unwrap_or(&own)) {
            Ok(tools) => Good(tools),
            Err(error) if is_needed => return Err(error.into()),
            Err(error) => Note(format!(
                "{error}. If any is tagged `render`, {}",
                error.hint().unwrap_or_default()
            )),
        },
    )
}
