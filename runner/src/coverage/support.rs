//! Refuses a project whose coverage cannot be measured, before anything is compiled.

use super::error::{Error, Result};
use super::gcov_tool::GcovTool;
use crate::Project;
use crate::build::Builder;
use crate::build::cpp::CppBuild;
use crate::build::own::OwnBuild;

pub fn check(project: &Project, builder: &Builder) -> Result<()> {
    let builds_consumer = match builder {
        Builder::Own(OwnBuild::Nothing) => return Err(Error::NoNativeCode),
        Builder::Own(OwnBuild::Command(_)) => return Err(Error::OwnCommand),
        Builder::Own(OwnBuild::Cargo(..)) => false,
        Builder::Cargo(..) | Builder::Done(_) => builder.may_build_consumer(project),
        Builder::Cpp(build) => {
            GcovTool::for_project(project, matches!(build, CppBuild::Scons))?;
            false
        }
        Builder::Own(OwnBuild::Scons(_)) => {
            GcovTool::for_project(project, true)?;
            false
        }
    };
    if project.config.fixture.has_consumer() && !builds_consumer {
        return Err(Error::Consumer);
    }
    Ok(())
}
