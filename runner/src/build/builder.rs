//! Chooses how the tests are built.

use std::path::Path;

use super::built::Built;
use super::cargo::{CargoFlags, Crate, manifest_path};
use super::cpp::{self, CppBuild};
use super::error::{Error, Result};
use super::native_tests;
use super::own::OwnBuild;
use crate::Project;
use crate::library::Library;
use crate::suites::Found;

pub enum Builder {
    Cargo(Box<Crate>, CargoFlags),
    Cpp(CppBuild),
    /// All tests are in the Godot project.
    Own(OwnBuild),
    /// `--no-build`.
    Done(Box<Built>),
}

impl Builder {
    /// Compiles nothing.
    pub fn choose(project: &Project, no_build: bool, flags: CargoFlags) -> Result<Self> {
        let is_sanitized = !project.instrumentation.sanitizers.is_empty();
        if is_sanitized && !no_build && (!cpp::is_cpp(project) || Self::is_own(project)?) {
            return Err(Error::NothingToSanitize);
        }
        Ok(if no_build {
            Self::Done(Built::read(&project.products_dir())?.into())
        } else if Self::is_own(project)? {
            Self::Own(OwnBuild::choose(project, flags)?)
        } else if cpp::is_cpp(project) {
            Self::Cpp(CppBuild::choose(project)?)
        } else {
            Self::Cargo(Crate::inspect(project, flags)?.into(), flags)
        })
    }

    /// With no tests at all, a project that has native code is told how to add some there.
    pub fn is_own(project: &Project) -> Result<bool> {
        if native_tests::exist(project) {
            return Ok(false);
        }
        let has_tests = !Found::in_project(project)?.is_empty();
        let has_crate = manifest_path(&project.root, &project.config.cargo).is_file();
        if !has_tests && project.godot_project().is_some() && !has_crate && !cpp::is_cpp(project) {
            return Err(Error::NoTests);
        }
        Ok(has_tests)
    }

    pub fn library(&self, project: &Project) -> Library {
        match self {
            Self::Cargo(package, _) => package.library(project),
            Self::Cpp(_) => cpp::library(project),
            Self::Own(_) => Library::none(cpp::library(project).api_level),
            Self::Done(built) => built.library.clone(),
        }
    }

    /// Whether the consumer extension may be missing until the build has run.
    pub fn may_build_consumer(&self, project: &Project) -> bool {
        match self {
            Self::Cargo(package, _) => package.package.consumer(project).is_some(),
            Self::Cpp(build) => !matches!(build, CppBuild::Direct),
            Self::Own(build) => build.tool().is_some(),
            Self::Done(built) => built.consumer(&project.products_dir()).is_some(),
        }
    }

    pub fn build(&self, project: &Project, engine: &Path, quiet: bool) -> Result<Built> {
        match self {
            Self::Cargo(package, flags) => package.build(project, engine, *flags, quiet),
            Self::Cpp(build) => {
                let built = build.run(project, quiet)?;
                let CppBuild::Command { library, .. } = build else {
                    return Ok(built);
                };
                // `build.library` may also name the ordinary library, for tests in the Godot project.
                let made = built.test_library(&project.products_dir());
                if made.is_some_and(|made| made.has_cpp_tests())
                    || Found::in_project(project)?.is_empty()
                {
                    return Ok(built);
                }
                built.into_own(project, library)
            }
            Self::Own(build) => build.run(project, engine, quiet),
            Self::Done(built) => Ok(Built::clone(built)),
        }
    }

    /// The last build, if a new one will probably find nothing to do.
    pub fn likely_result(&self, project: &Project) -> Option<Built> {
        let build_dir = project.products_dir();
        let last = || Built::read(&build_dir).ok();
        match self {
            Self::Cargo(package, _) => last().filter(|built| {
                let tests = built.test_library(&build_dir);
                tests.is_some_and(|tests| package.looks_fresh(&build_dir, &tests.file))
            }),
            Self::Own(OwnBuild::Cargo(..)) => last(),
            _ => None,
        }
    }
}
