//! `gdextest init`: everything that a crate needs to be tested, with no network and nothing lost.

mod layout;
mod manifest;
mod sdk;
mod workflow;

use std::path::{Path, PathBuf};

use godot_fetch::{Pin, Version};
pub(crate) use sdk::Sdk;

use crate::cargo::{CargoFlags, FEATURE, GodotCrate, Library, Package};
use crate::config::edit::ConfigFile;
use crate::config::{self, Config};
use crate::engine::{self, EngineOptions, requirement};
use crate::files::{relative, slashes, write_atomically};
use crate::{Project, Result, Ui};

pub const SDK_FOLDER: &str = "extern/gdextest";

const SMOKE_MODULE: &str = "engine_tests";
const SMOKE_TEST: &str = "use gdextest::prelude::*;

#[gdextest::test]
async fn a_node_enters_the_tree(ctx: &TestContext) {
    let node = ctx.add_child(Node::new_alloc());
    ctx.frames(1).await;
    expect!(node.is_inside_tree());
}
";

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
    let mut project = Project {
        config: if is_new {
            Config::parse("", &path)?
        } else {
            Config::load(&path)?
        },
        root,
    };
    let mut file = if is_new {
        ConfigFile::start(&path)?
    } else {
        ConfigFile::open_or_start(&path)?
    };

    // All that can be refused comes before the first write.
    let cargo = &mut project.config.cargo;
    cargo.package = options.package.clone().or(cargo.package.take());
    if !options.features.is_empty() {
        cargo.features.clone_from(&options.features);
    }
    layout::find_manifest(&project.root, cargo)?;
    let package = Package::find(&project.root, cargo)?;
    file.set_cargo(cargo)?;
    let godot = package.godot_without_registry(&cargo.features)?;
    if is_new && let Some(found) = layout::find_godot_project(&project.root, &package.library) {
        file.set_project(&found)?;
        project.config.fixture.project = Some(found);
    }
    let needed = requirement::strictest(&project, &Library::new(&package, &godot, &project))?;
    let version = match (
        options.version,
        &project.config.pin,
        engine::current_lock(&project)?,
    ) {
        (None, Some(_), _) => None,
        (None, None, Some(lock)) => lock.version().filter(|_| is_new && lock.is_official()),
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
    writer.add_sdk(&package)?;
    if is_new {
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

/// The SDK as it should be for this package, and where its copy is or belongs.
pub(crate) fn sdk_for(root: &Path, package: &Package) -> Result<(Sdk, PathBuf)> {
    // A workspace gets one, whichever of its members is set up first.
    let shared = package.workspace_root.join(SDK_FOLDER);
    let own = package.workspace_root.starts_with(root) && !Sdk::is_copy(&shared);
    let folder = package
        .sdk
        .clone()
        .unwrap_or(if own { root.join(SDK_FOLDER) } else { shared });
    Ok((
        Sdk::new(manifest::godot_dependency(package, &folder)?)?,
        folder,
    ))
}

impl Package {
    /// Cargo can resolve features offline only when it has the dependencies; the manifest is the next best.
    fn godot_without_registry(&self, features: &[String]) -> Result<GodotCrate> {
        let flags = CargoFlags {
            locked: false,
            offline: true,
        };
        match GodotCrate::resolved(self, features, flags) {
            Err(crate::Error::Cargo { .. } | crate::Error::TwoGodotCrates(_)) => {
                Ok(self.declared_godot.clone())
            }
            resolved => resolved,
        }
    }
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

    fn add_sdk(&mut self, package: &Package) -> Result<()> {
        let (sdk, folder) = sdk_for(self.root, package)?;
        // A dependency on some other checkout of the SDK is the user's own business.
        if package.sdk.is_none() || !folder.exists() || Sdk::is_copy(&folder) {
            if self.force && Sdk::is_copy(&folder) {
                sdk.compare(&folder)
                    .edited
                    .iter()
                    .try_for_each(|path| self.back_up(&folder.join(path)))?;
            }
            let differences = sdk.install(&folder)?;
            if !differences.outdated.is_empty() {
                self.say("wrote the SDK, for you to commit, to", &folder);
            }
            differences.edited.iter().for_each(|path| {
                self.say("kept your edits; --force would replace", &folder.join(path))
            });
            if manifest::exclude_sdk(package, &folder)? {
                self.say(
                    "excluded the SDK from the workspace in",
                    &package.workspace_root.join("Cargo.toml"),
                );
            }
        }
        if manifest::add_sdk(package, &folder)? {
            self.say(
                "added the `gdextest` dependency and feature to",
                &package.manifest,
            );
        }
        if package.sdk.is_none() {
            self.add_smoke_test(package)?;
        }
        Ok(())
    }

    fn add_smoke_test(&mut self, package: &Package) -> Result<()> {
        let source = fs_err::read_to_string(&package.library_source)?;
        let path = package
            .library_source
            .with_file_name(format!("{SMOKE_MODULE}.rs"));
        if path.exists()
            || path.with_extension("").exists()
            || source.contains(&format!("mod {SMOKE_MODULE}"))
        {
            return Ok(());
        }
        self.create(&path, SMOKE_TEST)?;
        let gap = if source.ends_with('\n') { "\n" } else { "\n\n" };
        let mut added = format!("{gap}#[cfg(feature = \"{FEATURE}\")]\nmod {SMOKE_MODULE};\n");
        if source.contains("\r\n") {
            added = added.replace('\n', "\r\n");
        }
        write_atomically(&package.library_source, (source + &added).as_bytes())?;
        self.say("added its `mod` line to", &package.library_source);
        Ok(())
    }
}
