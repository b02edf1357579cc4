//! What `init` learns of a project before it writes anything: its Godot project, its suites, and
//! whether it is to have tests in Rust or C++.

use std::path::PathBuf;

use gdextest_protocol::suites::SDK_FOLDER;
use godot_fetch::Version;

use super::existing::Existing;
use super::{InitOptions, gdscript, layout};
use crate::Project;
use crate::build::cargo::{Cdylib, Package, manifest_path};
use crate::build::sdk::Sdk;
use crate::build::{cpp, native_tests};
use crate::config::edit::ConfigFile;
use crate::files::{relative, resolve, slashes};
use crate::library::Library;
use crate::setup::error::{Error, Result};

pub struct Survey {
    pub wants_native_tests: bool,
    /// The folder of the Godot project that is to have the GDScript SDK.
    pub gdscript: Option<PathBuf>,
    pub needs_first_test: bool,
    pub engine_for_gut: Option<Version>,
    pub notes: Vec<String>,
}

impl Survey {
    /// Notes its findings in the project's config and in the file. `is_first_use` says that there was none.
    pub fn make(
        project: &mut Project,
        file: &mut ConfigFile,
        options: &InitOptions,
        is_first_use: bool,
    ) -> Result<Self> {
        let mut notes = Vec::new();
        let is_cpp = cpp::is_cpp(project);
        if !is_cpp {
            let cargo = &mut project.config.cargo;
            cargo.package = options.package.clone().or(cargo.package.take());
            if !options.features.is_empty() {
                cargo.features.clone_from(&options.features);
            }
            layout::find_manifest(&project.root, cargo)?;
            file.set_cargo(cargo)?;
        }
        let has_crate = !is_cpp && manifest_path(&project.root, &project.config.cargo).is_file();
        let has_native_tests = native_tests::exist(project);
        let may_search = is_first_use || options.gdscript || !has_native_tests;
        let game = match &options.godot_project {
            Some(given) => {
                let folder = resolve(&std::path::absolute(given)?);
                if !folder.join("project.godot").is_file() {
                    return Err(Error::NoGodotProject(given.clone()));
                }
                Some(relative(&folder, &project.root))
            }
            None if options.no_godot_project
                || !may_search
                || project.config.fixture.project.is_some() =>
            {
                None
            }
            None => {
                let package = has_crate
                    .then(|| Cdylib::find(&project.root, &project.config.cargo))
                    .transpose()?;
                let package = package
                    .as_ref()
                    .map(|package| (package.library.as_str(), package.folder()));
                layout::find_godot_project(project, package)?
            }
        };
        notes.extend(
            game.iter()
                .map(|game| format!("found the Godot project in {}", slashes(game))),
        );
        let new_game = || PathBuf::from(if is_cpp || has_crate { "godot" } else { "." });
        let lacks_game = options.gdscript && project.config.fixture.project.is_none();
        if let Some(game) = game.or_else(|| lacks_game.then(new_game)) {
            file.set_project(&game)?;
            project.config.fixture.project = Some(game);
        }

        let mut existing = Existing::find(
            project,
            options.gut_config.as_deref(),
            !file.has_section("suites"),
        )?;
        existing.write(file)?;
        notes.append(&mut existing.notes);
        let game = project.godot_project();
        let has_scripts = !existing.is_empty() || !project.config.suites.is_empty();
        let has_no_code = game.is_some() && !is_cpp && !has_crate;
        let wants_gdscript = options.gdscript
            || existing.has_own_suites
            || game
                .as_ref()
                .is_some_and(|game| Sdk::is_copy(&game.join(SDK_FOLDER)))
            || (has_no_code && !has_scripts);
        let wants_native_tests =
            options.native || has_native_tests || !(has_scripts || wants_gdscript);
        if !wants_native_tests {
            notes.extend(gdscript::choose_own_build(project, file)?);
        }
        Ok(Self {
            wants_native_tests,
            gdscript: game.filter(|_| wants_gdscript),
            needs_first_test: !existing.has_own_suites,
            engine_for_gut: existing.engine_for_gut,
            notes,
        })
    }
}

/// What is known of the ordinary library, for the oldest engine that can load it.
pub fn own_library(project: &Project) -> Library {
    let package = Package::find(&project.root, &project.config.cargo).ok();
    package.map_or_else(
        || Library::none(cpp::library(project).api_level),
        |package| package.library_with(&package.declared_godot, project),
    )
}
