//! The C++ builders: the project's SConstruct, a command that the config gives, or the compiler alone.

mod command;
mod direct;
mod flags;
pub(super) mod guessed_inputs;
pub mod original;
pub mod scons;
pub mod sources;
mod symbols;
pub(super) mod tool;

use std::path::{Path, PathBuf};

use super::built::{Built, Made};
use super::error::{Error, Result};
use super::exports::Exports;
use super::inputs::Inputs;
use crate::Project;
use crate::library::Library;

pub enum CppBuild {
    Scons,
    Command {
        words: Vec<String>,
        library: PathBuf,
    },
    Direct,
}

pub fn is_cpp(project: &Project) -> bool {
    let (cargo, cpp) = (&project.config.cargo, &project.config.cpp);
    let has = |file| project.root.join(file).is_file();
    if cargo.manifest.is_some() || cargo.package.is_some() {
        false
    } else if has("Cargo.toml") {
        cpp.command.is_some() || (cpp.sources.is_some() && sources::find(project).is_ok())
    } else {
        cpp.command.is_some()
            || cpp.sources.is_some()
            || has("SConstruct")
            || has("CMakeLists.txt")
            || sources::find(project).is_ok()
    }
}

pub fn library(project: &Project) -> Library {
    Library::cpp(api_level(project))
}

/// The release whose API godot-cpp holds, if it is in one of the usual places. The file is large, and starts with that.
fn api_level(project: &Project) -> Option<String> {
    use std::io::Read;
    let places = ["godot-cpp", "extern/godot-cpp", "thirdparty/godot-cpp"]
        .map(|folder| project.root.join(folder));
    let file = places
        .iter()
        .find_map(|folder| std::fs::File::open(folder.join("gdextension/extension_api.json")).ok());
    let is_replaced = project.config.cpp.args.iter().any(|argument| {
        ["custom_api_file=", "api_version=", "gdextension_dir="]
            .iter()
            .any(|key| argument.starts_with(key))
    });
    let header = std::io::read_to_string(file.filter(|_| !is_replaced)?.take(200)).ok()?;
    let number = |key: &str| {
        header
            .split_once(key)?
            .1
            .split([':', ','])
            .nth(1)?
            .trim()
            .parse::<u32>()
            .ok()
    };
    Some(format!(
        "{}.{}",
        number("version_major")?,
        number("version_minor")?
    ))
}

impl CppBuild {
    pub fn choose(project: &Project) -> Result<Self> {
        original::check_not_original(&project.root)?;
        let config = &project.config.cpp;
        match (&config.command, &config.library) {
            (Some(words), Some(library)) => Ok(Self::Command {
                words: words.clone(),
                library: project.path(library),
            }),
            (None, None) if project.root.join("SConstruct").is_file() => Ok(Self::Scons),
            (None, None) => Ok(Self::Direct),
            _ => Err(Error::HalfACommand),
        }
    }

    /// The program that it starts.
    pub fn tool(&self) -> String {
        match self {
            Self::Scons => "scons".to_owned(),
            Self::Command { words, .. } => words[0].clone(),
            Self::Direct => direct::compiler().swap_remove(0),
        }
    }

    pub fn run(&self, project: &Project, quiet: bool) -> Result<Built> {
        let _lock = lock_build(project)?;
        if project.instrumentation.name().is_some()
            && !tool::sdk_folder(project)?.join("src/asan.inc").is_file()
        {
            return Err(Error::SdkCannotInstrument);
        }
        match self {
            Self::Scons => record_report(project, scons::build(project, quiet)?),
            Self::Direct => {
                let (file, inputs) = direct::build(project, quiet)?;
                record(project, &file, Exports::default(), inputs)
            }
            Self::Command { words, library } => {
                let inputs = command::build(project, words, library)?;
                record(project, library, Exports::default(), inputs)
            }
        }
    }
}

/// Unlike cargo, these tools do not wait for each other.
pub(super) fn lock_build(project: &Project) -> Result<fs_err::File> {
    let lock = fs_err::File::create(project.claim_build_dir()?.join("build.lock"))?;
    lock.file().lock()?;
    Ok(lock)
}

/// Takes note of what a bare `scons tests=true` has just built.
pub fn record_scons_build(project: &Project) -> Result<Built> {
    record_report(project, scons::read_report(project)?)
}

fn record_report(project: &Project, report: scons::Report) -> Result<Built> {
    let args = &project.config.cpp.args;
    let inputs = match report.sources {
        Some(sources) => Inputs {
            files: sources.into_iter().chain(["SConstruct".into()]).collect(),
            flags: args.iter().cloned().chain([report.flags]).collect(),
        },
        None => guessed_inputs::find(project, args, None),
    };
    record(project, &report.library, report.exports, inputs)
}

fn record(project: &Project, file: &Path, settings: Exports, inputs: Inputs) -> Result<Built> {
    if !file.is_file() {
        return Err(Error::NoLibraryBuilt(file.to_owned()));
    }
    symbols::check_sanitizers(file, &project.instrumentation)?;
    let made = Made {
        file,
        consumer: None,
        inputs,
    };
    Built::record(project, library(project), settings, made, symbols::check)
}
