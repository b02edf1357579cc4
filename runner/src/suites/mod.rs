//! The tests that are in the Godot project: suites on our GDScript SDK, programs, and the suites of GUT
//! and gdUnit4. It finds them from text alone, and adds to the fixture what runs them.

mod error;
pub mod frameworks;
pub(crate) mod programs;
pub(crate) mod scripts;

use std::path::PathBuf;

pub use error::{Error, Result};
use gdextest_fixture::{Fixture, project_files};
use gdextest_protocol::program::Program;
use gdextest_protocol::settings::HostKind;
use gdextest_protocol::suites::{FILE, SDK_FOLDER, SUITE_SCRIPT, Suites, is_within};
use include_dir::{Dir, include_dir};

use self::frameworks::{GDUNIT4, GUT};
use self::scripts::{Files, Scripts};
use crate::Project;
use crate::files::slashes;

const SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../sdk/gdscript");
pub(crate) const DEFAULT_GUT_CONFIG: &str = ".gutconfig.json";

#[derive(Default)]
pub struct Found {
    pub suites: Suites,
    pub programs: Vec<Program>,
    /// Of the scripts that are known to be suites on our SDK.
    pub suite_count: usize,
}

/// The name and text of each script of the GDScript SDK.
pub fn sdk_files() -> impl Iterator<Item = (String, String)> {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    SDK.files()
        .map(move |file| (slashes(file.path()), text(file.contents())))
}

/// Every file of the Godot project, with its path from there.
pub(crate) fn list_files(project: &Project) -> Result<Vec<(String, PathBuf)>> {
    let game = project.godot_project().filter(|game| game.is_dir());
    let files = game.map(|game| project_files(&game, &game, &project.skipped()));
    Ok(files.transpose()?.unwrap_or_default())
}

pub(crate) fn by_path(files: &[(String, PathBuf)]) -> Files<'_> {
    files
        .iter()
        .map(|(path, file)| (path.as_str(), file.as_path()))
        .collect()
}

impl Found {
    /// For before there is a fixture.
    pub fn in_project(project: &Project) -> Result<Self> {
        Self::among(project, &by_path(&list_files(project)?))
    }

    pub fn in_fixture(project: &Project, fixture: &Fixture) -> Result<Self> {
        Self::among(project, &fixture.users_files().collect())
    }

    fn among(project: &Project, files: &Files) -> Result<Self> {
        let config = &project.config.suites;
        if !config.is_empty()
            && project.godot_project().is_none()
            && project.config.fixture.assets.is_empty()
        {
            return Err(Error::NoProject);
        }
        for (framework, paths) in [(GUT, &config.gut), (GDUNIT4, &config.gdunit4)] {
            if !paths.is_empty() {
                framework.check(paths, files)?;
            }
        }
        if let Some(path) = config
            .gut_config
            .clone()
            .filter(|path| !files.contains_key(path.as_str()))
        {
            let (key, reason) = ("gut_config", "does not exist".to_owned());
            return Err(Error::BadPath { key, path, reason });
        }
        for path in &config.render {
            let mut suites = config.gut.iter().chain(&config.gdunit4);
            let is_in_suite = suites.any(|suite| is_within(path, suite) || is_within(suite, path));
            if !is_in_suite || !frameworks::holds_script(path, files) {
                let (key, path) = ("render", path.clone());
                let reason = "names no script of those in `gut` and `gdunit4`; other tests get the tag `render` themselves".to_owned();
                return Err(Error::BadPath { key, path, reason });
            }
        }
        let scripts = Scripts::read(
            files,
            if config.programs.is_empty() {
                "gdextest"
            } else {
                ""
            },
        )?;
        let programs = programs::find(&config.programs, files, &scripts)?;
        let mut own = scripts.suites();
        let suite_count = own.len();
        // The runtime loads these too, so that one which is broken fails and does not vanish.
        let uses_sdk = suite_count > 0 || files.contains_key(SUITE_SCRIPT);
        let is_program = |path: &str| programs.iter().any(|program| program.path == path);
        let may_be_suite = |path: &&str| {
            uses_sdk
                && scripts.has_test_function(path)
                && scripts.may_lack_base(path)
                && !is_program(path)
        };
        let doubtful = scripts.paths().filter(may_be_suite);
        own.extend(
            doubtful
                .chain(programs::doubtful(&config.programs, &scripts))
                .map(str::to_owned),
        );
        own.sort();
        own.dedup();
        Ok(Self {
            programs,
            suite_count,
            suites: Suites {
                scripts: own,
                gut: config.gut.clone(),
                gut_config: config
                    .gut_config
                    .as_deref()
                    .unwrap_or(DEFAULT_GUT_CONFIG)
                    .to_owned(),
                gdunit4: config.gdunit4.clone(),
                render: config.render.clone(),
                extensions: Vec::new(),
            },
        })
    }

    pub fn is_empty(&self) -> bool {
        self.programs.is_empty() && self.listers(None).is_empty() && self.suites.scripts.is_empty()
    }

    /// The processes that list tests. `sdks` is the kind of host of our SDKs' tests, if there are any.
    pub fn listers(&self, sdks: Option<HostKind>) -> Vec<HostKind> {
        let frameworks = [
            (HostKind::Gut, &self.suites.gut),
            (HostKind::GdUnit4, &self.suites.gdunit4),
        ];
        let frameworks = frameworks
            .into_iter()
            .filter(|(_, paths)| !paths.is_empty());
        sdks.into_iter()
            .chain(frameworks.map(|(kind, _)| kind))
            .collect()
    }

    /// The SDK is always this binary's own, so that it fits the runtime whatever copy the project has.
    pub fn add_to(&self, fixture: &mut Fixture) {
        if self.is_empty() {
            return;
        }
        let mut suites = self.suites.clone();
        if fixture.test_manifest.is_none() {
            suites.extensions.clone_from(&fixture.other_manifests);
        }
        let mut files: Vec<_> = sdk_files().filter(|_| !suites.scripts.is_empty()).collect();
        for (framework, paths) in [(GUT, &suites.gut), (GDUNIT4, &suites.gdunit4)] {
            let adapter = framework.adapter.iter().filter(|_| !paths.is_empty());
            files.extend(adapter.map(|&(name, text)| (name.to_owned(), text.to_owned())));
        }
        for (name, text) in files {
            fixture.add_text(format!("{SDK_FOLDER}/{name}"), text);
        }
        fixture.add_text(
            FILE.to_owned(),
            serde_json::to_string_pretty(&suites).unwrap_or_default(),
        );
    }
}
