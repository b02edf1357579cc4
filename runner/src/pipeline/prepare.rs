//! Prepares a run: the engine, the test build and the fixture, in that order.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gdextest_fixture::{
    Fixture, FixtureDir, Inputs, Runtime, Stamp, check_engine_can_open, out_folder, owned,
};
use gdextest_protocol::results::Run;
use gdextest_protocol::settings::Checks;
use gdextest_verdict::Options;

use super::error::Result;
use super::{import, importers};
use crate::build::cargo::CargoFlags;
use crate::build::{Builder, Built, FixtureSettings, cpp};
use crate::coverage::Measurement;
use crate::engine::requirement::{self, Requirement};
use crate::engine::{self, Engine, EngineOptions, Environment, blender};
use crate::library::Library;
use crate::project::Slot;
use crate::suites::Found;
use crate::{Project, Ui};

#[derive(Clone, Debug)]
pub struct PrepareOptions {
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
    options: &'a PrepareOptions,
    builder: Builder,
    pub(super) coverage: Option<Measurement>,
}

/// A fixture on disk that is this run's alone.
pub struct Prepared {
    pub settings: FixtureSettings,
    pub fixture_dir: FixtureDir,
    pub fixture: Fixture,
    pub suites: Found,
    pub digest: String,
    pub(super) built: Built,
    pub(crate) environment: Environment,
    /// Names the engine and any Blender, on which the import's products depend.
    import_tools: String,
    needs_import: bool,
    _slot: Slot,
}

impl Prepared {
    /// A run with only the keys by which `report` knows that shards tested the same thing.
    pub(super) fn identity(&self, options: &Options) -> Run {
        let portable = self.fixture_dir.portable_digest(&self.fixture);
        let levels = serde_json::to_string(&options.settings.checks).unwrap_or_default();
        let mut checks: BTreeMap<String, String> =
            serde_json::from_str(&levels.to_lowercase()).unwrap_or_default();
        if options.listers.iter().any(|host| host.is_framework()) {
            let Checks { errors, leaks, .. } = options.framework_checks;
            for (name, level) in [("suites.errors", errors), ("suites.leaks", leaks)] {
                checks.insert(name.to_owned(), format!("{level:?}").to_lowercase());
            }
        }
        Run {
            source_digest: self.built.source_digest.clone(),
            portable_fixture_digest: (portable != self.digest).then_some(portable),
            checks,
            ..Run::default()
        }
    }
}

impl<'a> Tools<'a> {
    /// Compiles nothing, so that what cannot work is refused at once.
    pub fn gather(
        project: &'a Project,
        options: &'a PrepareOptions,
        ui: &mut dyn Ui,
    ) -> Result<Self> {
        check_engine_can_open(&project.build_dir())?;
        check_engine_can_open(&project.fixture_dir(&project.config.fixture))?;
        let found = engine::find(project, &options.engine)?;
        let flags = CargoFlags {
            locked: options.engine.locked,
            offline: options.engine.offline,
        };
        let builder = Builder::choose(project, options.no_build, flags)?;
        if !builder.may_build_consumer(project) {
            project.consumer(&project.config.fixture, None)?;
        }
        let wants_coverage = project.instrumentation.coverage;
        let coverage = wants_coverage.then(|| Measurement::new(project, &builder));
        let coverage = coverage.transpose()?;
        let library = builder.library(project);
        let needed = requirement::strictest(project, &library)?;
        let choice = found.map_or_else(
            || engine::choose(project, &options.engine, Some(&needed), ui),
            Ok,
        )?;
        if !options.engine.locked && !project.config_path().exists() {
            engine::write_first_config(project, ui)?;
        }
        let engine = choice.obtain(project, &needed, options.engine.offline, ui)?;
        Ok(Self {
            project,
            engine,
            library,
            options,
            builder,
            coverage,
        })
    }

    pub(super) fn runtime(&self) -> Runtime {
        self.options.runtime
    }

    pub fn build(&self) -> Result<Built> {
        let _lock = self.lock_measured_build()?;
        self.build_unlocked()
    }

    /// The library that is run must be the one whose counters were read.
    fn lock_measured_build(&self) -> Result<Option<fs_err::File>> {
        let lock = |coverage: &Measurement| coverage.lock_products(self.project);
        Ok(self.coverage.as_ref().map(lock).transpose()?)
    }

    fn build_unlocked(&self) -> Result<Built> {
        let (engine, quiet) = (&self.engine.executable, self.options.quiet);
        let built = self.builder.build(self.project, engine, quiet)?;
        if let Some(coverage) = &self.coverage {
            coverage.follow(self.project, &built, !self.options.no_build)?;
        }
        Ok(built)
    }

    /// Builds, syncs and imports, and calls `start` on the result.
    ///
    /// When nothing seems to need compiling, `start` is called while cargo is still checking that.
    /// Should cargo build anew, what `start` made is dropped and it is called again.
    pub fn prepare<T>(
        &self,
        ui: &mut dyn Ui,
        start: impl Fn(&Prepared) -> Result<T>,
    ) -> Result<(Prepared, T)> {
        let _lock = self.lock_measured_build()?;
        let likely = self.builder.likely_result(self.project);
        let likely = likely.filter(|_| self.coverage.is_none());
        let start = |prepared: &Prepared| self.forget_counts().and_then(|()| start(prepared));
        let start_early = |built: &Built| {
            let prepared = self.sync(built).ok().filter(|prepared| {
                !prepared.needs_import && !prepared.fixture_dir.importers_are_in_doubt()
            })?;
            // The engine comes first, to be killed before its slot is given up.
            Some((start(&prepared).ok()?, prepared))
        };
        let (early, built) = std::thread::scope(|scope| {
            let build = scope.spawn(|| self.build_unlocked());
            (
                likely.as_ref().and_then(start_early),
                build
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        let built = built?;
        if let Some((started, prepared)) = early.filter(|_| likely.as_ref() == Some(&built)) {
            return Ok((prepared, started));
        }
        let mut prepared = self.sync(&built)?;
        if prepared.needs_import {
            self.find_importers(&mut prepared)?;
        } else {
            // Most libraries have no importer, so the engine starts while that is found out.
            let started = start(&prepared)?;
            if !self.find_importers(&mut prepared)? {
                return Ok((prepared, started));
            }
        }
        self.import(&mut prepared, ui)?;
        let started = start(&prepared)?;
        Ok((prepared, started))
    }

    pub(crate) fn prepare_build(&self, built: &Built, ui: &mut dyn Ui) -> Result<Prepared> {
        let mut prepared = self.sync(built)?;
        self.find_importers(&mut prepared)?;
        self.import(&mut prepared, ui)?;
        Ok(prepared)
    }

    /// For a second run of the same build, which is then the only one that is measured.
    pub(super) fn prepare_again(&self, ui: &mut dyn Ui) -> Result<Prepared> {
        let _lock = self.lock_measured_build()?;
        self.forget_counts()?;
        self.prepare_build(&Built::read(&self.project.products_dir())?, ui)
    }

    fn forget_counts(&self) -> Result<()> {
        Ok((self.coverage.iter()).try_for_each(Measurement::forget_counts)?)
    }

    /// Says whether they differ from those that the last sync assumed.
    fn find_importers(&self, prepared: &mut Prepared) -> Result<bool> {
        let config = &self.project.config;
        let limit = config
            .host
            .startup_timeout_ms
            .min(config.fixture.import_timeout_ms);
        importers::find(
            &self.engine.executable,
            &mut prepared.fixture_dir,
            &prepared.fixture,
            &prepared.environment.unmeasured(),
            Duration::from_millis(limit),
        )
    }

    /// Syncs first, since the importers may have changed, and imports only what that calls for.
    fn import(&self, prepared: &mut Prepared, ui: &mut dyn Ui) -> Result<()> {
        let version = prepared.import_tools.clone();
        if prepared
            .fixture_dir
            .sync(&prepared.fixture, &version)?
            .needs_import
        {
            ui.note("importing the project's assets");
            let limit = Duration::from_millis(self.project.config.fixture.import_timeout_ms);
            import::run(
                &self.engine.executable,
                &mut prepared.fixture_dir,
                &prepared.fixture,
                &prepared.environment.unmeasured(),
                limit,
                ui,
            )?;
            // The editor also rewrites files of ours, such as the list of extensions.
            prepared.fixture_dir.sync(&prepared.fixture, &version)?;
        }
        Ok(())
    }

    fn sync(&self, built: &Built) -> Result<Prepared> {
        let project = self.project;
        let settings = built.settings.over(&project.config)?;
        Requirement::configured(settings.minimum_godot).check(self.engine.version)?;
        let (fixture, suites) = plan(project, built, self.options.runtime)?;
        let blender = blender::find(project, &fixture)?;
        let mut import_tools = self.engine.version.to_string();
        if let Some(program) = &blender {
            import_tools += &format!(" {}", Stamp::of(program)?.key());
        }
        let slot = project.take_slot(project.fixture_dir(&settings.fixture))?;
        check_engine_can_open(&slot.fixture)?;
        let mut fixture_dir = FixtureDir::open(&slot.fixture, &slot.store)?;
        let synced = fixture_dir.sync(&fixture, &import_tools)?;
        let scratch = slot.store.join("scratch");
        // What a run that was killed left behind.
        owned::remove(&scratch)?;
        let environment = Environment {
            blender,
            counts: self.coverage.as_ref().map(Measurement::counts_dir),
            ..Environment::new(&scratch, &self.project.config.test.pass_env)
        };
        Ok(Prepared {
            settings,
            fixture_dir,
            fixture,
            suites,
            digest: synced.digest,
            built: built.clone(),
            environment,
            import_tools,
            needs_import: synced.needs_import,
            _slot: slot,
        })
    }

    /// Writes the fixture alone, with no import, to a folder of the user's choice.
    /// Gives its libraries' hashes and its digest.
    pub fn write_fixture(&self, folder: &Path) -> Result<(BTreeMap<String, String>, String)> {
        let built = self.build()?;
        let (fixture, _) = plan(self.project, &built, self.options.runtime)?;
        let store = tempfile::tempdir_in(self.project.claim_build_dir()?)?;
        Ok(out_folder::replace(
            folder,
            "fixture",
            fixture.paths(),
            || {
                let mut fixture_dir = FixtureDir::open(folder, store.path())?;
                let digest = fixture_dir.sync(&fixture, "")?.digest;
                Ok((fixture_dir.library_hashes(&fixture)?, digest))
            },
        )?)
    }
}

/// The last step of a bare `scons tests=true`. It needs no engine. Gives the fixture's folder.
pub fn write_scons_fixture(project: &Project, runtime: Runtime) -> Result<PathBuf> {
    let built = cpp::record_scons_build(project)?;
    let settings = built.settings.over(&project.config)?;
    let slot = project.take_slot(project.fixture_dir(&settings.fixture))?;
    FixtureDir::open(&slot.fixture, &slot.store)?.sync(&plan(project, &built, runtime)?.0, "")?;
    Ok(slot.fixture)
}

fn plan(project: &Project, built: &Built, runtime: Runtime) -> Result<(Fixture, Found)> {
    let settings = built.settings.over(&project.config)?;
    let config = &settings.fixture;
    let mut fixture = gdextest_fixture::plan(&Inputs {
        root: project.root.clone(),
        project: project.godot_project(),
        project_name: config.project_name.clone(),
        assets: config.assets.clone(),
        native_extensions: config.native_extensions.clone(),
        consumer: project.consumer(config, built.consumer(&project.products_dir()).as_deref())?,
        skipped: project.skipped(),
        library: built.test_library(&project.products_dir()),
        own_libraries: built.own_libraries(project),
        entry_symbol: settings.host.entry_symbol.clone(),
        manifest_name: config.manifest_name.clone(),
        runtime,
    })?;
    let suites = Found::in_fixture(project, &fixture)?;
    suites.add_to(&mut fixture);
    Ok((fixture, suites))
}
