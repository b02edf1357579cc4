//! `gdextest init`: everything that a project needs to be tested, with no network and nothing lost.

mod cpp;
mod existing;
mod gdscript;
mod layout;
mod likely_programs;
mod manifest;
mod moving;
mod rust;
mod survey;
mod workflow;
mod writer;

use std::path::{Path, PathBuf};

pub use cpp::scaffold;
use godot_fetch::{Pin, Version};
pub(super) use rust::sdk_for;

use self::survey::Survey;
use self::writer::Writer;
use super::error::Result;
use crate::config::edit::ConfigFile;
use crate::config::{self, Config};
use crate::engine::{self, EngineOptions, requirement};
use crate::{Project, Ui, build};

#[derive(Clone, Debug, Default)]
pub struct InitOptions {
    pub package: Option<String>,
    pub features: Vec<String>,
    pub version: Option<Version>,
    /// As the user typed it.
    pub godot_project: Option<PathBuf>,
    pub no_godot_project: bool,
    pub gut_config: Option<String>,
    pub gdscript: bool,
    /// Adds the Rust or C++ SDK even where the Godot project has tests.
    pub native: bool,
    pub ci: bool,
    /// Replaces the config, the workflow and edited SDK files, keeping a backup of each.
    pub force: bool,
}

pub fn init(start: &Path, options: &InitOptions, ui: &mut dyn Ui) -> Result<()> {
    let root = Project::find_root(start)?;
    let path = root.join(config::FILE_NAME);
    let is_new = options.force || !path.exists();
    let moving = moving::config_text(&root)
        .filter(|_| !options.force)
        .map(|text| moving::repaired(text, &path));
    let text = moving.as_ref().map_or("", |(text, _)| text);
    let config = if is_new || moving.is_some() {
        Config::parse(text, &path)?
    } else {
        Config::load(&path)?
    };
    let mut project = Project {
        config,
        root,
        instrumentation: Default::default(),
    };
    let is_cpp = build::cpp::is_cpp(&project);
    let moving = moving.filter(|_| is_cpp);
    let mut file = match &moving {
        _ if is_new => ConfigFile::start(&path)?,
        Some((text, _)) => ConfigFile::replacing(&path, text)?,
        None => Config::load(&path).and_then(|_| ConfigFile::open_or_start(&path))?,
    };

    // All that can be refused comes before the first write.
    build::cpp::original::check_not_original(&project.root)?;
    let is_first_use = is_new && moving.is_none();
    let survey = Survey::make(&mut project, &mut file, options, is_first_use)?;
    let is_native = survey.wants_native_tests || moving.is_some();
    let package = (is_native && !is_cpp)
        .then(|| rust::choose_package(&project))
        .transpose()?;
    let library = match &package {
        Some((_, library)) => library.clone(),
        None if is_native => build::cpp::library(&project),
        None => survey::own_library(&project),
    };
    let has_cpp_tests = build::native_tests::exist(&project);
    if is_native && is_cpp && (is_first_use || (options.native && !has_cpp_tests)) {
        cpp::add_sources(&project, &mut file)?;
    }
    let needed = requirement::strictest(&project, &library)?;
    let locked = engine::current_lock(&project)?.filter(|lock| {
        lock.version()
            .is_none_or(|version| needed.clone().check(version).is_ok())
    });
    let version = match (options.version, &project.config.pin, locked) {
        (None, Some(_), _) => None,
        (None, None, Some(lock)) => lock
            .version()
            .filter(|_| lock.is_official() && (is_new || moving.is_some())),
        (None, None, None) => Some(needed.clone().default_release()?).max(survey.engine_for_gut),
        (given, ..) => given,
    };
    if let Some(version) = version {
        needed.check(version)?;
        file.set_version(version)?;
        project.config.pin = Some(Pin::Official(version));
    }

    let mut writer = Writer {
        root: &project.root,
        force: options.force,
        ui,
    };
    survey.notes.iter().for_each(|note| writer.ui.note(note));
    match &package {
        Some((package, _)) => writer.add_rust_sdk(package)?,
        None if is_native => writer.add_cpp_sdk(&project, moving.is_some())?,
        None => {}
    }
    if let Some(game) = &survey.gdscript {
        writer.add_gdscript_sdk(game, survey.needs_first_test)?;
    }
    if let Some((_, dropped)) = &moving {
        dropped.iter().for_each(|line| {
            writer.ui.note(&format!(
                "made a comment of `{line}`, which had no effect or no valid value"
            ))
        });
        writer.set_old_build_aside(&project)?;
        moving::keep_behaviour(&mut file)?
            .iter()
            .for_each(|line| writer.ui.note(line));
    }
    if is_new || moving.is_some() {
        writer.back_up(&path)?;
    }
    if file.save()? {
        writer.say("wrote", &path);
    }
    if options.ci {
        let (path, text) = workflow::for_project(&project);
        writer.create(&path, &text)?;
    }
    // The lock is written whatever engine the config prefers to it.
    project.config.godot = None;
    engine::choose(&project, &EngineOptions::default(), None, ui)?;
    Ok(())
}
