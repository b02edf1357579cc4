//! Chooses how the tests are built.

use std::path::Path;

use super::built::Built;
use super::cargo::{CargoFlags, Crate};
use super::cpp::{self, CppBuild};
use super::error::Result;
use crate::Project;
use crate::library::Library;

pub enum Builder {
    Cargo(Box<Crate>, CargoFlags),
    Cpp(CppBuild),
    /// `--no-build`.
    Done(Box<Built>),
}

impl Builder {
    /// Compiles nothing.
    pub fn choose(project: &Project, no_build: bool, flags: CargoFlags) -> Result<Self> {
        Ok(if no_build {
            Self::Done(Built::read(&project.build_dir())?.into())
        } else if cpp::is_cpp(project) {
            Self::Cpp(CppBuild::choose(project)?)
        } else {
            Self::Cargo(Crate::inspect(project, flags)?.into(), flags)
        })
    }

    pub fn library(&self, project: &Project) -> Library {
        match self {
            Self::Cargo(package, _) => package.library(project),
            Self::Cpp(_) => cpp::library(project),
            Self::Done(built) => built.library.clone(),
        }
    }

    /// Whether the consumer extension may be missing until the build has run.
    pub fn may_build_consumer(&self, project: &Project) -> bool {
        match self {
            Self::Cargo(package, _) => package.package.consumer(project).is_some(),
            Self::Cpp(build) => !matches!(build, CppBuild::Direct),
            Self::Done(built) => built.consumer(&project.build_dir()).is_some(),
        }
    }

    pub fn build(&self, project: &Project, engine: &Path, quiet: bool) -> Result<Built> {
        match self {
            Self::Cargo(package, flags) => package.build(project, engine, *flags, quiet),
            Self::Cpp(build) => build.run(project, quiet),
            Self::Done(built) => Ok(Built::clone(built)),
        }
    }

    /// The last build, if a new one will probably find nothing to do.
    pub fn likely_result(&self, project: &Project) -> Option<Built> {
        let Self::Cargo(package, _) = self else {
            return None;
        };
        let build_dir = project.build_dir();
        Built::read(&build_dir)
            .ok()
            .filter(|built| package.looks_fresh(&build_dir, &built.file(&build_dir)))
    }
}
