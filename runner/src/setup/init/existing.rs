//! Finds the suites that a Godot project already has, and writes them into the config.

use std::collections::BTreeSet;

use gdextest_protocol::text::count;
use godot_fetch::{Version, releases};
use serde::Deserialize;
use toml_edit::{Array, value};

use super::likely_programs::{likely_programs, says_test};
use crate::Project;
use crate::config::edit::ConfigFile;
use crate::config::inside_game;
use crate::setup::error::{Error, Result};
use crate::suites::frameworks::{Framework, GDUNIT4, GUT};
use crate::suites::scripts::{Files, Scripts, read_text};
use crate::suites::{self, DEFAULT_GUT_CONFIG};

#[derive(Default)]
pub struct Existing {
    gut: Vec<String>,
    gut_config: Option<String>,
    gdunit4: Vec<String>,
    programs: Vec<String>,
    /// The project has suites on our own GDScript SDK, which need no config.
    pub has_own_suites: bool,
    /// The release that the project's GUT is made for.
    pub engine_for_gut: Option<Version>,
    /// What was found, for the user.
    pub notes: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GutConfig {
    dirs: Vec<String>,
    tests: Vec<String>,
}

impl Existing {
    /// Without `is_unsaid`, the config has had its say on other suites than ours.
    pub fn find(project: &Project, gut_config: Option<&str>, is_unsaid: bool) -> Result<Self> {
        let listed = suites::list_files(project)?;
        let files = suites::by_path(&listed);
        let scripts = Scripts::read(&files, "")?;
        let mut found = Self {
            has_own_suites: !scripts.suites().is_empty(),
            ..Self::default()
        };
        let gut_version = GUT.version(&files)?;
        found.engine_for_gut = gut_version.as_deref().and_then(engine_for_gut);
        if !is_unsaid {
            found.gut_config = gut_config
                .map(|given| find_gut_config(&files, given))
                .transpose()?;
            return Ok(found);
        }
        if let Some(version) = gut_version {
            let config = choose_gut_config(&files, gut_config)?;
            let named = config
                .as_ref()
                .map(|path| paths_in_gut_config(path, &files))
                .transpose()?;
            found.gut = named
                .filter(|paths| !paths.is_empty())
                .unwrap_or_else(|| test_folders(&GUT, &scripts));
            found.note(&GUT, &version, found.gut.clone(), &files)?;
            found.notes.extend(
                config
                    .iter()
                    .map(|path| format!("found GUT's config, {path}")),
            );
            found.gut_config =
                config.filter(|path| path != DEFAULT_GUT_CONFIG && !found.gut.is_empty());
        }
        if let Some(version) = GDUNIT4.version(&files)? {
            found.gdunit4 = test_folders(&GDUNIT4, &scripts);
            found.note(&GDUNIT4, &version, found.gdunit4.clone(), &files)?;
        }
        let game = project.godot_project().unwrap_or_default();
        let is_for_tests = game
            .iter()
            .rev()
            .take(2)
            .any(|name| says_test(&name.to_string_lossy()));
        let mut candidates = likely_programs(&files, &scripts, is_for_tests)?;
        let frameworks: Vec<&String> = found.gut.iter().chain(&found.gdunit4).collect();
        candidates.retain(|(path, _)| {
            !frameworks
                .iter()
                .any(|folder| path.starts_with(&format!("{folder}/")))
        });
        let (likely, doubtful): (Vec<_>, Vec<_>) = candidates
            .into_iter()
            .partition(|(_, is_likely)| *is_likely);
        found.programs = likely.into_iter().map(|(path, _)| path).collect();
        found.notes.extend(doubtful.iter().map(|(path, _)| {
            format!("left out {path}, which gives `quit` no code; if it runs tests, add it to `suites.programs`")
        }));
        if !found.programs.is_empty() {
            let (programs, list) = (
                count(found.programs.len(), "likely test program"),
                found.programs.join(", "),
            );
            found.notes.push(format!("found {programs}: {list}"));
        }
        Ok(found)
    }

    fn note(
        &mut self,
        framework: &Framework,
        version: &str,
        paths: Vec<String>,
        files: &Files,
    ) -> Result<()> {
        let name = framework.name;
        if paths.is_empty() {
            self.notes
                .push(format!("found {name} {version}, and no tests for it"));
            return Ok(());
        }
        self.notes.push(format!(
            "found {name} {version}, with tests in {}",
            paths.join(", ")
        ));
        Ok(framework.check(&paths, files)?)
    }

    pub fn is_empty(&self) -> bool {
        self.gut.is_empty() && self.gdunit4.is_empty() && self.programs.is_empty()
    }

    pub fn write(&mut self, file: &mut ConfigFile) -> Result<()> {
        for (key, paths) in [
            ("gut", &self.gut),
            ("gdunit4", &self.gdunit4),
            ("programs", &self.programs),
        ] {
            if !paths.is_empty() {
                file.set("suites", key, value(Array::from_iter(paths)))?;
            }
        }
        if let Some(path) = &self.gut_config {
            file.set("suites", "gut_config", value(path))?;
        }
        if !self.gut.is_empty() || !self.gdunit4.is_empty() {
            file.set_framework_checks()?;
            let note = "errors and leaks that the framework lets pass are warnings; [gdextest.suites.checks] can make them fail";
            self.notes.push(note.to_owned());
        }
        Ok(())
    }
}

/// From 9.5 on, each GUT 9.N is for Godot 4.N.
fn engine_for_gut(version: &str) -> Option<Version> {
    let minor = version.strip_prefix("9.")?.split('.').next()?;
    releases::newest_patch(4, minor.parse().ok()?)
}

fn find_gut_config(files: &Files, given: &str) -> Result<String> {
    let path = inside_game(given).ok();
    (path.filter(|path| files.contains_key(path.as_str())))
        .ok_or_else(|| Error::NoGutConfig(given.to_owned()))
}

fn choose_gut_config(files: &Files, given: Option<&str>) -> Result<Option<String>> {
    if let Some(given) = given {
        return find_gut_config(files, given).map(Some);
    }
    if files.contains_key(DEFAULT_GUT_CONFIG) {
        return Ok(Some(DEFAULT_GUT_CONFIG.to_owned()));
    }
    let is_config = |path: &&&str| {
        path.ends_with(".json") && path.contains("gutconfig") && !path.starts_with("addons/")
    };
    let mut found: Vec<String> = files
        .keys()
        .filter(is_config)
        .map(|&path| path.to_owned())
        .collect();
    if found.len() > 1 {
        return Err(Error::SeveralGutConfigs(found));
    }
    Ok(found.pop())
}

/// Without those that hold no script, which GUT only complains of.
fn paths_in_gut_config(path: &str, files: &Files) -> Result<Vec<String>> {
    // Godot reads more than strict JSON. The tests' folders are then found from the scripts.
    let text = read_text(files[path])?;
    let config: GutConfig =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let paths = config
        .dirs
        .iter()
        .chain(&config.tests)
        .filter_map(|path| inside_game(path).ok());
    Ok(paths
        .filter(|path| suites::frameworks::holds_script(path, files))
        .collect())
}

/// For each script of the framework's, the outermost folder that is named for tests, or else its own.
fn test_folders(framework: &Framework, scripts: &Scripts) -> Vec<String> {
    let is_test = |path: &&str| {
        let mut bases = scripts
            .ancestries(path)
            .flat_map(|ancestry| ancestry.scripts.into_iter().skip(1));
        bases.any(|base| base == framework.base) && scripts.has_test_function(path)
    };
    let (in_addons, own): (Vec<&str>, Vec<&str>) = scripts
        .paths()
        .filter(is_test)
        .partition(|path| path.starts_with("addons/"));
    // An addon's tests are the project's only if it has no others.
    let tests = if own.is_empty() { in_addons } else { own };
    let folder = |path: &str| {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let named = folders.clone().find(|folder| says_test(folder));
        named.or(folders.next_back()).unwrap_or(path).to_owned()
    };
    let folders: BTreeSet<String> = tests.into_iter().map(folder).collect();
    let is_inner = |folder: &String| {
        folders
            .iter()
            .any(|outer| folder.starts_with(&format!("{outer}/")))
    };
    folders
        .iter()
        .filter(|folder| !is_inner(folder))
        .cloned()
        .collect()
}
