//! The project's ordinary library, made by its own build, for when no test is in a library. Nothing is
//! added to that build, so the version of its bindings does not matter. Under `--coverage` a copy with
//! counters is made in our own folder instead.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_metadata::Message;

use super::built::Built;
use super::cargo::{self, CargoFlags, manifest_path};
use super::cpp::{self, guessed_inputs, scons, tool::run_tool};
use super::error::{Error, Result};
use super::inputs::Inputs;
use crate::Project;
use crate::files::{depfile_inputs, folders_with, read_note, resolve};

/// SCons reads it after the SConstruct. As SCons ends, it notes the libraries among what was built.
const SCONS_PROBE: &str = include_str!("scons_probe.py");

#[derive(Debug)]
pub enum OwnBuild {
    /// The project has no extension of its own.
    Nothing,
    /// With its manifest.
    Cargo(PathBuf, CargoFlags),
    /// With the folder of its SConstruct.
    Scons(PathBuf),
    Command(Vec<String>),
}

impl OwnBuild {
    pub fn choose(project: &Project, flags: CargoFlags) -> Result<Self> {
        let (root, config) = (&project.root, &project.config);
        let manifest = manifest_path(root, &config.cargo);
        if let Some(words) = &config.cpp.command {
            return Ok(Self::Command(words.clone()));
        } else if manifest.is_file() {
            return Ok(Self::Cargo(manifest, flags));
        } else if config.cargo.manifest.is_some() {
            return Err(Error::NoManifest(manifest));
        }
        // The nearest, since the one at the root may build only a library that the extension links to.
        let game = project.godot_project().unwrap_or_default();
        let folders = game
            .ancestors()
            .take_while(|folder| folder.starts_with(root));
        let mut folders = folders.chain([root.as_path()]);
        if let Some(folder) = folders.find(|folder| folder.join("SConstruct").is_file()) {
            return Ok(Self::Scons(folder.to_owned()));
        }
        let manifests = project.manifests()?;
        let libraries = manifests
            .iter()
            .filter_map(|manifest| manifest.library_here(&game));
        let in_target = |library: PathBuf| {
            let target = library
                .ancestors()
                .find(|folder| folder.ends_with("target"))?;
            Some(resolve(&target.with_file_name("Cargo.toml"))).filter(|file| file.is_file())
        };
        let mut builds: Vec<PathBuf> = libraries.filter_map(in_target).collect();
        if builds.is_empty() && !manifests.is_empty() {
            builds.extend(Some(root.join("CMakeLists.txt")).filter(|file| file.is_file()));
            for file in ["Cargo.toml", "SConstruct", "CMakeLists.txt"] {
                builds.extend(
                    folders_with(root, file)
                        .iter()
                        .map(|folder| folder.join(file)),
                );
            }
        }
        builds.dedup();
        match &builds[..] {
            [] => Ok(Self::Nothing),
            [only] if only.ends_with("Cargo.toml") => Ok(Self::Cargo(only.clone(), flags)),
            _ => Err(Error::UnknownBuild(builds)),
        }
    }

    /// The program that it starts.
    pub fn tool(&self) -> Option<&str> {
        match self {
            Self::Nothing => None,
            Self::Cargo(..) => Some("cargo"),
            Self::Scons(_) => Some("scons"),
            Self::Command(words) => Some(&words[0]),
        }
    }

    pub fn run(&self, project: &Project, engine: &Path, quiet: bool) -> Result<Built> {
        let _lock = cpp::lock_build(project)?;
        let (libraries, inputs) = match self {
            Self::Nothing => Default::default(),
            Self::Cargo(manifest, flags) => run_cargo(project, manifest, *flags, engine, quiet)?,
            Self::Scons(folder) => {
                let libraries = run_scons(project, folder, quiet)?;
                (
                    libraries,
                    guessed_inputs::find(project, &project.config.cpp.args, None),
                )
            }
            Self::Command(words) => {
                run_tool(Command::new(&words[0]).args(&words[1..]), project, None)?;
                (Vec::new(), guessed_inputs::find(project, words, None))
            }
        };
        if let Self::Cargo(..) | Self::Scons(_) = self
            && libraries.is_empty()
            && !project.manifests()?.is_empty()
        {
            return Err(Error::NoOwnLibrary(
                self.tool().unwrap_or_default().to_owned(),
            ));
        }
        Built::record_own(
            project,
            cpp::library(project).api_level,
            &libraries,
            &inputs,
        )
    }
}

fn run_cargo(
    project: &Project,
    manifest: &Path,
    flags: CargoFlags,
    engine: &Path,
    quiet: bool,
) -> Result<(Vec<PathBuf>, Inputs)> {
    let config = &project.config.cargo;
    let mut selection = Vec::new();
    selection.extend(config.package.iter().flat_map(|name| ["--package", name]));
    selection.extend(config.features.iter().flat_map(|name| ["--features", name]));
    let mut command = cargo::command("build", manifest, flags);
    command
        .args(["--lib", "--message-format=json-render-diagnostics"])
        .args(&selection)
        .args(config.profile.iter().flat_map(|name| ["--profile", name]))
        .args(quiet.then_some("--quiet"))
        .stderr(Stdio::inherit());
    // For gdext's `api-custom`, under its name of today and of earlier versions.
    let names = ["GDRUST_GODOT_BIN", "GODOT4_BIN"];
    if names.iter().all(|name| std::env::var_os(name).is_none()) {
        command.envs(names.map(|name| (name, engine)));
    }
    if project.instrumentation.coverage {
        let profile = config.profile.as_deref().unwrap_or("dev");
        cargo::coverage::instrument(&mut command, project, manifest, &selection, profile, flags)?;
        command
            .arg("--target-dir")
            .arg(project.claim_products_dir()?.join("cargo"))
            .env("CARGO_BUILD_BUILD_DIR", cargo::build_dir(manifest)?);
    }
    let messages = cargo::stdout_of("build", &mut command)?;
    let (mut libraries, mut inputs) = (Vec::new(), Inputs::default());
    for message in Message::parse_stream(messages.as_bytes()) {
        let Ok(Message::CompilerArtifact(artifact)) = message else {
            continue;
        };
        let mut files = artifact.filenames.iter().map(PathBuf::from);
        let is_library = |file: &PathBuf| {
            file.extension()
                .is_some_and(|end| end == std::env::consts::DLL_EXTENSION)
        };
        if let Some(library) = files
            .find(is_library)
            .filter(|_| artifact.target.is_cdylib())
        {
            // Only a package that cargo was asked for has such a list beside its library.
            inputs
                .files
                .extend(depfile_inputs(&library.with_extension("d")).unwrap_or_default());
            inputs.files.push(artifact.manifest_path.into());
            inputs.flags.extend(artifact.features);
            inputs.flags.push(artifact.profile.opt_level);
            libraries.push(library);
        }
    }
    let targets: Vec<&Path> = libraries
        .iter()
        .filter_map(|library| library.parent())
        .collect();
    inputs
        .files
        .retain(|file| !targets.iter().any(|target| file.starts_with(target)));
    inputs.flags.sort();
    libraries.sort();
    Ok((libraries, inputs))
}

fn run_scons(project: &Project, folder: &Path, quiet: bool) -> Result<Vec<PathBuf>> {
    let note = project.claim_build_dir()?.join("scons-libraries.json");
    gdextest_fixture::owned::remove(&note)?;
    let mut probe = tempfile::tempfile()?;
    probe.write_all(SCONS_PROBE.as_bytes())?;
    probe.rewind()?;
    let mut command = scons::command(project, quiet);
    if folder != project.root {
        command.arg("-C").arg(folder);
    }
    command
        .args(["-f", "SConstruct", "-f", "-"])
        .env("GDEXTEST_LIBRARIES", &note);
    if project.instrumentation.coverage {
        command.env(
            "GDEXTEST_COUNTED",
            project.claim_products_dir()?.join("obj"),
        );
    }
    run_tool(&mut command, project, Some(probe))?;
    let libraries: Vec<PathBuf> = read_note(&note).unwrap_or_default();
    Ok(libraries
        .into_iter()
        .filter(|file| file.is_file())
        .collect())
}
