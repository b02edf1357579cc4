//! `gdextest init`: everything that a project needs to be tested, with no network and nothing lost.

mod cpp;
mod layout;
mod manifest;
mod rust;
mod sdk;
mod workflow;

use std::path::Path;

pub use cpp::scaffold;
use godot_fetch::{Pin, Version};
pub(crate) use rust::sdk_for;
pub(crate) use sdk::Sdk;

use crate::build::Library;
use crate::config::edit::ConfigFile;
use crate::config::{self, Config};
use crate::engine::{self, EngineOptions, requirement};
use crate::files::{relative, slashes, write_atomically};
use crate::{Project, Result, Ui};

pub const SDK_FOLDER: &str = "extern/gdextest";

#[derive(Clone, Debug, Default)]
pub struct InitOptions {
    pub package: Option<String>,
    pub features: Vec<String>,
    pub version: Option<Version>,
    pub ci: bool,
    /// Replaces the config, the workflow and edited SDK files, keeping a backup of each.
    pub force: bool,
}

pub fn init(start: &Path, options: &InitOptions, ui: &mut dyn Ui) -> Result<()> {
    let root = Project::find_root(start)?;
    let path = root.join(config::FILE_NAME);
    let is_new = options.force || !path.exists();
    let moving = cpp::moving_config(&root)
        .filter(|_| !is_new)
        .map(|text| cpp::repaired(text, &path));
    let text = moving.as_ref().map_or("", |(text, _)| text);
    let config = if is_new || moving.is_some() {
        Config::parse(text, &path)?
    } else {
        Config::load(&path)?
    };
    let mut project = Project { config, root };
    let is_cpp = crate::cpp::is_cpp(&project);
    let moving = moving.filter(|_| is_cpp);
    let mut file = match &moving {
        Some((text, _)) => ConfigFile::replacing(&path, text)?,
        None if is_new => ConfigFile::start(&path)?,
        None => Config::load(&path).and_then(|_| ConfigFile::open_or_start(&path))?,
    };

    // All that can be refused comes before the first write.
    crate::cpp::check_not_original(&project)?;
    let package = (!is_cpp)
        .then(|| rust::choose_package(&mut project, options, &mut file))
        .transpose()?;
    let library = package
        .as_ref()
        .map_or_else(|| Library::cpp(&project), |(_, library)| library.clone());
    if is_new && is_cpp {
        cpp::add_sources(&project, &mut file)?;
    }
    if is_new && let Some(found) = layout::find_godot_project(&project.root, &library.name) {
        file.set_project(&found)?;
        project.config.fixture.project = Some(found);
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
        (None, None, None) => Some(needed.clone().default_release()?),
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
    match &package {
        Some((package, _)) => writer.add_rust_sdk(package)?,
        None => writer.add_cpp_sdk(&project, moving.is_some())?,
    }
    if let Some((_, dropped)) = &moving {
        dropped.iter().for_each(|line| {
            writer.ui.note(&format!(
                "made a comment of `{line}`, which had no effect or no valid value"
            ))
        });
        cpp::keep_behaviour(&mut file)?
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
    engine::choose(&project, &EngineOptions::default(), None, ui).map(drop)
}

/// The config that a first `gdextest test` leaves, which says what it used.
pub(crate) fn write_config(project: &Project, ui: &mut dyn Ui) -> Result<()> {
    let mut file = ConfigFile::start(&project.config_path())?;
    if let Some(version) = engine::current_lock(project)?
        .filter(|lock| lock.is_official())
        .and_then(|lock| lock.version())
    {
        file.set_version(version)?;
    }
    file.save()?;
    ui.note(&format!("wrote {}", config::FILE_NAME));
    Ok(())
}

struct Writer<'a> {
    root: &'a Path,
    force: bool,
    ui: &'a mut dyn Ui,
}

impl Writer<'_> {
    fn say(&mut self, verb: &str, path: &Path) {
        self.ui
            .note(&format!("{verb} {}", slashes(&relative(path, self.root))));
    }

    /// Moves a file out of the way, under a name that is free.
    fn back_up(&mut self, path: &Path) -> Result<()> {
        let names = (1..).map(|number| {
            path.with_added_extension(if number == 1 {
                "bak".to_owned()
            } else {
                format!("bak{number}")
            })
        });
        if let Some(backup) = names
            .into_iter()
            .find(|name| !name.exists())
            .filter(|_| path.exists())
        {
            fs_err::rename(path, &backup)?;
            self.say("kept the old file as", &backup);
        }
        Ok(())
    }

    fn create(&mut self, path: &Path, text: &str) -> Result<()> {
        if std::fs::read_to_string(path).is_ok_and(|old| old == text) {
            return Ok(());
        }
        if path.exists() && !self.force {
            self.say("--force would replace", path);
            return Ok(());
        }
        self.back_up(path)?;
        write_atomically(path, text.as_bytes())?;
        self.say("wrote", path);
        Ok(())
    }

    fn install(&mut self, sdk: &Sdk, folder: &Path) -> Result<()> {
        if self.force && Sdk::is_copy(folder) {
            sdk.compare(folder)
                .edited
                .iter()
                .try_for_each(|path| self.back_up(&folder.join(path)))?;
        }
        let differences = sdk.install(folder)?;
        if !differences.outdated.is_empty() {
            self.say("wrote the SDK, for you to commit, to", folder);
        }
        differences.edited.iter().for_each(|path| {
            self.say("kept your edits; --force would replace", &folder.join(path))
        });
        Ok(())
    }
}
