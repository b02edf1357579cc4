//! Builds through a command that the config gives, which most often runs CMake.

use std::path::Path;
use std::process::Command;

use super::flags::Flags;
use super::tool::{COMPILE_COMMANDS, run_tool, sdk_folder};
use super::{guessed_inputs, scons};
use crate::Project;
use crate::build::error::Result;
use crate::build::inputs::Inputs;
use crate::files::write_if_changed;

/// `gdextest.cmake` has this folder made for the library, and reads our flags from files of this name in it.
const CMAKE_OUTPUT: &str = "gdextest";
const CMAKE_FLAGS: &str = "gdextest-flags";

pub fn build(project: &Project, words: &[String], library: &Path) -> Result<Inputs> {
    if library.with_file_name("").ends_with(CMAKE_OUTPUT) {
        let Flags { compile, link } = Flags::of(project, &sdk_folder(project)?);
        let (compile, link) = (compile.join(" "), link.join(" "));
        let header = format!("// {compile}\n");
        for (end, text) in [("compile", compile), ("link", link), ("h", header)] {
            let file = library.with_file_name(CMAKE_FLAGS).with_extension(end);
            write_if_changed(&file, text.as_bytes())?;
        }
    }
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).envs(scons::variables(project)?);
    let outcome = run_tool(&mut command, project, None);
    // An editor needs these most when the build has failed.
    let mut folders = library
        .ancestors()
        .take_while(|folder| *folder != project.root);
    if let Some(commands) =
        folders.find_map(|folder| std::fs::read(folder.join(COMPILE_COMMANDS)).ok())
    {
        write_if_changed(&project.products_dir().join(COMPILE_COMMANDS), &commands)?;
    }
    outcome?;
    if project.config.fixture.has_consumer()
        && let Some(folder) = cmake_folder(library)
    {
        // The command usually names the tests' target alone.
        let mut cmake = Command::new("cmake");
        run_tool(cmake.arg("--build").arg(folder), project, None)?;
    }
    Ok(guessed_inputs::find(project, words, cmake_folder(library)))
}

/// The CMake build folder that holds this library, if any does.
fn cmake_folder(library: &Path) -> Option<&Path> {
    library
        .ancestors()
        .find(|folder| folder.join("CMakeCache.txt").is_file())
}
