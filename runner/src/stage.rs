//! Sets the stage for a run: the engine, the test build and the fixture, in that order.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use gdextest_fixture::{Consumer, Fixture, Inputs, Runtime, Site, owned};

use crate::build::{Builder, Built, Library};
use crate::cargo::CargoFlags;
use crate::engine::{self, Engine, EngineOptions, requirement};
use crate::process::environment::Environment;
use crate::project::Slot;
use crate::{Project, Result, Ui, import, init};

#[derive(Clone, Debug)]
pub struct StageOptions {
    pub runtime: Runtime,
    pub engine: EngineOptions,
    pub no_build: bool,
    pub quiet: bool,
}

/// An engine that suits the project, and the means to get its test library.
pub struct Tools<'a> {
    pub project: &'a Project,
    pub engine: Engine,
    pub library: Library,
    options: &'a StageOptions,
    builder: Builder,
}

/// A fixture on disk that is this run's alone.
pub struct Stage {
    /// With the settings that the build gave.
    pub project: Project,
    pub site: Site,
    pub fixture: Fixture,
    pub digest: String,
    pub(crate) environment: Environment,
    needs_import: bool,
    _slot: Slot,
}

impl<'a> Tools<'a> {
    /// Compiles nothing, so that what cannot work is refused at once.
    pub fn gather(
        project: &'a Project,
        options: &'a StageOptions,
        ui: &mut dyn Ui,
    ) -> Result<Self> {
        consumer(project)?;
        let found = engine::find(project, &options.engine)?;
        let flags = CargoFlags {
            locked: options.engine.locked,
            offline: options.engine.offline,
        };
        let builder = Builder::choose(project, options.no_build, flags)?;
        let library = builder.library(project);
        let needed = requirement::strictest(project, &library)?;
        let choice = found.map_or_else(
            || engine::choose(project, &options.engine, Some(&needed), ui),
            Ok,
        )?;
        if !options.engine.locked && !project.config_path().exists() {
            init::write_config(project, ui)?;
        }
        let engine = choice.obtain(project, &needed, options.engine.offline, ui)?;
        Ok(Self {
            project,
            engine,
            library,
            options,
            builder,
        })
    }

    pub fn build(&self) -> Result<Built> {
        self.builder
            .build(self.project, &self.engine.executable, self.options.quiet)
    }

    /// Builds, syncs and imports, and calls `start` on the result.
    ///
    /// When nothing seems to need compiling, `start` is called while cargo is still checking that.
    /// Should cargo build anew, what `start` made is dropped and it is called again.
    pub fn stage<T>(
        &self,
        ui: &mut dyn Ui,
        start: impl Fn(&Stage) -> Result<T>,
    ) -> Result<(Stage, T)> {
        let likely = self.builder.likely_result(self.project);
        let start_early = |built: &Built| {
            let stage = self.sync(built).ok().filter(|stage| !stage.needs_import)?;
            // The engine comes first, to be killed before its slot is given up.
            Some((start(&stage).ok()?, stage))
        };
        let (early, built) = std::thread::scope(|scope| {
            let build = scope.spawn(|| self.build());
            (
                likely.as_ref().and_then(start_early),
                build
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        let built = built?;
        if let Some((started, stage)) = early.filter(|_| likely.as_ref() == Some(&built)) {
            return Ok((stage, started));
        }
        let stage = self.stage_build(&built, ui)?;
        let started = start(&stage)?;
        Ok((stage, started))
    }

    pub(crate) fn stage_build(&self, built: &Built, ui: &mut dyn Ui) -> Result<Stage> {
        let mut stage = self.sync(built)?;
        if stage.needs_import {
            ui.note("importing the project's assets");
            let limit = Duration::from_millis(self.project.config.fixture.import_timeout_ms);
            import::run(
                &self.engine.executable,
                &mut stage.site,
                &stage.fixture,
                &stage.environment,
                limit,
            )?;
            // The editor also rewrites files of ours, such as the list of extensions.
            stage
                .site
                .sync(&stage.fixture, &self.engine.version.to_string())?;
        }
        Ok(stage)
    }

    fn sync(&self, built: &Built) -> Result<Stage> {
        let project = built.settings.apply(self.project)?;
        if project.config.minimum_godot > self.project.config.minimum_godot {
            requirement::strictest(&project, &self.library)?.check(self.engine.version)?;
        }
        let (fixture, slot) = (
            plan(&project, built, self.options.runtime)?,
            project.take_slot()?,
        );
        let mut site = Site::open(&slot.fixture, &slot.store)?;
        let synced = site.sync(&fixture, &self.engine.version.to_string())?;
        let scratch = slot.store.join("scratch");
        // What a run that was killed left behind.
        owned::remove(&scratch)?;
        let environment = Environment::new(&scratch, &self.project.config.test.pass_env);
        Ok(Stage {
            project,
            site,
            fixture,
            digest: synced.digest,
            environment,
            needs_import: synced.needs_import,
            _slot: slot,
        })
    }

    /// Writes the fixture alone, with no import, to a folder of the user's choice.
    /// Gives its libraries' hashes and its digest.
    pub fn write_fixture(&self, folder: &Path) -> Result<(BTreeMap<String, String>, String)> {
        let built = self.build()?;
        let fixture = plan(
            &built.settings.apply(self.project)?,
            &built,
            self.options.runtime,
        )?;
        let store = tempfile::tempdir_in(self.project.claim_build_dir()?)?;
        let mut site = Site::open(folder, store.path())?;
        let digest = site.sync(&fixture, "")?.digest;
        Ok((site.library_hashes(&fixture)?, digest))
    }
}

pub(crate) fn plan(project: &Project, built: &Built, runtime: Runtime) -> Result<Fixture> {
    let config = &project.config.fixture;
    Ok(gdextest_fixture::plan(&Inputs {
        root: project.root.clone(),
        project: project.godot_project(),
        project_name: config.project_name.clone(),
        assets: config.assets.clone(),
        native_extensions: config.native_extensions.clone(),
        consumer: consumer(project)?,
        skipped: project.skipped(),
        library: built.test_library(&project.build_dir()),
        entry_symbol: project.config.host.entry_symbol.clone(),
        manifest_name: config.manifest_name.clone(),
        runtime,
    })?)
}

pub(crate) fn consumer(project: &Project) -> Result<Option<Consumer>> {
    let config = &project.config.fixture;
    let [library, manifest] = [&config.consumer_library, &config.consumer_manifest]
        .map(|path| Some(project.path(path.as_ref()?)));
    Ok(Consumer::resolve(library.as_deref(), manifest.as_deref())?)
}
