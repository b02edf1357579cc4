//! The test build of a crate.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use cargo_metadata::{Artifact, Message};

use super::command::{CargoFlags, FEATURE, command, stdout_of};
use super::inspect::Crate;
use super::{cfg_tests, coverage, debug_info, inputs};
use crate::Project;
use crate::build::built::{Built, Made};
use crate::build::error::{Error, Result};
use crate::build::inputs::Inputs;
use crate::files::depfile_inputs;

/// One library for cargo to build.
struct Request<'a> {
    package: &'a str,
    manifest: &'a Path,
    profile: &'a str,
    features: Vec<&'a str>,
}

impl Crate {
    /// Cargo's messages go straight to stderr. The libraries land in our build folder, while the
    /// compiled dependencies are those of the user's own builds.
    pub fn build(
        &self,
        project: &Project,
        engine: &Path,
        flags: CargoFlags,
        quiet: bool,
    ) -> Result<Built> {
        let (package, config) = (&self.package, &project.config.cargo);
        let profile = config.profile.as_deref().unwrap_or("dev");
        let mut inputs = Inputs::default();
        let mut compile = |request| {
            let (file, artifacts) = self.compile(project, &request, engine, flags, quiet)?;
            inputs::add(&mut inputs, project, package, &file, &artifacts)?;
            Ok::<_, Error>(file)
        };
        // By a command of its own, so that it gets none of the test build's features.
        let consumer = package.consumer(project).map(|(member, path)| {
            let is_release = path
                .parent()
                .is_some_and(|folder| folder.ends_with("release"));
            compile(Request {
                package: &member.name,
                manifest: &member.manifest,
                profile: if is_release { "release" } else { profile },
                features: Vec::new(),
            })
        });
        let consumer = consumer.transpose()?;
        let request = Request {
            package: &package.name,
            manifest: &package.manifest,
            profile,
            features: config
                .features
                .iter()
                .map(String::as_str)
                .chain([FEATURE])
                .collect(),
        };
        let file = cfg_tests::check_beside(project, package, || compile(request))?;
        let made = Made {
            file: &file,
            consumer: consumer.as_deref(),
            inputs,
        };
        Built::record(
            project,
            self.library(project),
            Default::default(),
            made,
            |_| Ok(()),
        )
    }

    fn compile(
        &self,
        project: &Project,
        request: &Request,
        engine: &Path,
        flags: CargoFlags,
        quiet: bool,
    ) -> Result<(PathBuf, Vec<Artifact>)> {
        let profile = request.profile;
        let mut selection = vec!["--package", request.package];
        selection.extend((request.features.iter()).flat_map(|feature| ["--features", feature]));
        let mut cargo = command("build", request.manifest, flags);
        cargo
            .args(["--lib", "--profile", profile])
            .args(&selection)
            // A failed assertion must end one test, not the engine.
            .args(["--config", &format!("profile.{profile}.panic=\"unwind\"")])
            .args(["--message-format=json-render-diagnostics", "--target-dir"])
            .arg(project.claim_products_dir()?.join("cargo"))
            .args(quiet.then_some("--quiet"))
            .env("CARGO_BUILD_BUILD_DIR", &self.package.build_dir)
            .stderr(Stdio::inherit());
        debug_info::ask_for_lines(&mut cargo, project, request.package, profile);
        if self.godot.needs_engine() {
            cargo.env("GDRUST_GODOT_BIN", engine);
        }
        if project.instrumentation.coverage {
            coverage::instrument(
                &mut cargo,
                project,
                request.manifest,
                &selection,
                profile,
                flags,
            )?;
        }
        let messages = stdout_of("build", &mut cargo)?;
        let artifacts: Vec<Artifact> = Message::parse_stream(messages.as_bytes())
            .filter_map(|message| match message {
                Ok(Message::CompilerArtifact(artifact)) => Some(artifact),
                _ => None,
            })
            .collect();
        if debug_info::note_crates_without_lines(project, request.package, profile, &artifacts)? {
            return self.compile(project, request, engine, flags, quiet);
        }
        let file = artifacts
            .iter()
            .filter(|artifact| {
                artifact.manifest_path == request.manifest && artifact.target.is_cdylib()
            })
            .flat_map(|artifact| &artifact.filenames)
            .find(|file| file.extension() == Some(std::env::consts::DLL_EXTENSION))
            .ok_or_else(|| Error::Cargo {
                command: "build",
                output: "it made no library for this platform".to_owned(),
            })?;
        Ok((file.into(), artifacts))
    }

    /// A guess from the list of sources that cargo left. Only cargo's own answer is ever trusted.
    pub fn looks_fresh(&self, build_dir: &Path, file: &Path) -> bool {
        let modified = |path: &Path| {
            path.metadata()
                .and_then(|metadata| metadata.modified())
                .ok()
        };
        let (Some(built), Ok(sources)) =
            (modified(file), depfile_inputs(&file.with_extension("d")))
        else {
            return false;
        };
        // The user's own build of the package shares this file, and makes cargo build ours again.
        let shared = file
            .strip_prefix(build_dir.join("cargo"))
            .ok()
            .and_then(|inner| {
                Some(
                    self.package
                        .build_dir
                        .join(inner.parent()?)
                        .join("deps")
                        .join(inner.file_name()?),
                )
            });
        sources
            .into_iter()
            .chain(shared)
            .all(|source| modified(&source).is_some_and(|time| time <= built))
    }
}
