//! Sets the stage for a run: the engine, the test build and the fixture, in that order.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use gdextest_fixture::{Consumer, Fixture, Inputs, Runtime, Site, owned};

use crate::cargo::{Built, CargoFlags, Crate, Library};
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
    /// `None` under `--no-build`.
    package: Option<Crate>,
}

/// A fixture on disk that is this run's alone.
pub struct Stage {
    pub site: Site,
    pub fixture: Fixture,
    pub digest: String,
    pub(crate) environment: Environment,
    needs_import: bool,
    _slot: Slot,
}

impl StageOptions {
    fn cargo_flags(&self) -> CargoFlags {
        CargoFlags {
            locked: self.engine.locked,
            offline: self.engine.offline,
        }
    }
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
        let package = (!options.no_build)
            .then(|| Crate::inspect(project, options.cargo_flags()))
            .transpose()?;
        let library = match &package {
            Some(package) => package.library(project),
            None => Built::read(&project.build_dir())?.library,
        };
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
            package,
        })
    }

    pub fn build(&self) -> Result<Built> {
        match &self.package {
            Some(package) => package.build(
                self.project,
                &self.engine.executable,
                self.options.cargo_flags(),
                self.options.quiet,
            ),
            None => Built::read(&self.project.build_dir()),
        }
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
        let build_dir = self.project.build_dir();
        let previous = Built::read(&build_dir).ok();
        let likely = previous.filter(|built| {
            self.package
                .as_ref()
                .is_some_and(|package| built.looks_fresh(&build_dir, package))
        });
        let start_early = |built: &Built| {
            let stage = self
                .sync(built, self.project.take_slot().ok()?)
                .ok()
                .filter(|stage| !stage.needs_import)?;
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
        let stage = self.stage_in(self.project.take_slot()?, &built, ui)?;
        let started = start(&stage)?;
        Ok((stage, started))
    }

    pub(crate) fn stage_in(&self, slot: Slot, built: &Built, ui: &mut dyn Ui) -> Result<Stage> {
        let mut stage = self.sync(built, slot)?;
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

    fn sync(&self, built: &Built, slot: Slot) -> Result<Stage> {
        let fixture = self.plan(built)?;
        let mut site = Site::open(&slot.fixture, &slot.store)?;
        let synced = site.sync(&fixture, &self.engine.version.to_string())?;
        let scratch = slot.store.join("scratch");
        // What a run that was killed left behind.
        owned::remove(&scratch)?;
        let environment = Environment::new(&scratch, &self.project.config.test.pass_env);
        Ok(Stage {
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
        let fixture = self.plan(&self.build()?)?;
        let store = tempfile::tempdir_in(self.project.claim_build_dir()?)?;
        let mut site = Site::open(folder, store.path())?;
        let digest = site.sync(&fixture, "")?.digest;
        Ok((site.library_hashes(&fixture)?, digest))
    }

    fn plan(&self, built: &Built) -> Result<Fixture> {
        let (project, config) = (self.project, &self.project.config.fixture);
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
            runtime: self.options.runtime,
        })?)
    }
}

pub(crate) fn consumer(project: &Project) -> Result<Option<Consumer>> {
    let config = &project.config.fixture;
    let [library, manifest] = [&config.consumer_library, &config.consumer_manifest]
        .map(|path| Some(project.path(path.as_ref()?)));
    Ok(Consumer::resolve(library.as_deref(), manifest.as_deref())?)
}
