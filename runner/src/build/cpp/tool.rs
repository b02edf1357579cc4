//! What every way of building C++ needs: the SDK's folder, and running a tool.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use gdextest_supervisor::CannotStart;

use crate::Project;
use crate::build::error::{Error, Result};
use crate::build::sdk::Sdk;
use crate::project::SDK_FOLDER;

/// In the build folder, for editors and clangd.
pub const COMPILE_COMMANDS: &str = "compile_commands.json";

/// The project's own copy of the SDK, or else one in the build folder.
pub fn sdk_folder(project: &Project) -> Result<PathBuf> {
    let own = project.root.join(SDK_FOLDER);
    if own.join("src/gdextest.cpp").is_file() {
        return Ok(own);
    }
    let folder = project.claim_build_dir()?.join("sdk");
    Sdk::cpp().install(&folder)?;
    Ok(folder)
}

/// All that the tool prints goes to stderr, since stdout is the report's.
pub fn run_tool(
    command: &mut Command,
    project: &Project,
    input: Option<std::fs::File>,
) -> Result<()> {
    let program = PathBuf::from(command.get_program());
    command
        .current_dir(&project.root)
        .stdin(input.map_or_else(Stdio::null, Stdio::from))
        .stdout(std::io::stderr());
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::BuildFailed { program, status }),
        Err(error) => Err(CannotStart::new(command, &error).into()),
    }
}
