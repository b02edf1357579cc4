//! Finds the package that builds the extension.

use std::path::{Path, PathBuf};

use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Target};
use serde::{Deserialize, Serialize};

use super::command::{CargoFlags, FEATURE, command, manifest_path, stdout_of};
use super::godot_crate::GodotCrate;
use crate::Project;
use crate::build::error::{Error, Result};
use crate::config::CargoConfig;
use crate::library::Library;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Package {
    pub name: String,
    pub manifest: PathBuf,
    /// The library's name and root source file.
    pub library: String,
    pub library_source: PathBuf,
    /// The root files of the libraries that may hold engine tests: this one, and the members it depends on.
    pub library_roots: Vec<PathBuf>,
    /// Those of the package's integration tests, which are compiled only under `cfg(test)`.
    pub test_roots: Vec<PathBuf>,
    pub workspace_root: PathBuf,
    pub workspace_manifests: Vec<PathBuf>,
    pub path_dependencies: Vec<PathBuf>,
    /// Where the user's own builds keep their compiled dependencies.
    pub build_dir: PathBuf,
    pub has_test_feature: bool,
    /// Where its `gdextest` dependency is, if that is a path.
    pub sdk: Option<PathBuf>,
    /// The key of `godot` in its manifest, and what the manifest alone says of that crate.
    pub godot_key: String,
    pub declared_godot: GodotCrate,
    other_cdylibs: Vec<Cdylib>,
}

/// A member of the workspace that builds a shared library.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cdylib {
    pub name: String,
    pub manifest: PathBuf,
    pub library: String,
}

impl Package {
    pub fn folder(&self) -> &Path {
        self.manifest.parent().unwrap_or(&self.manifest)
    }

    /// The member that builds the consumer extension, and the path at which the config expects its library.
    pub fn consumer(&self, project: &Project) -> Option<(&Cdylib, PathBuf)> {
        project.consumer_libraries().into_iter().find_map(|path| {
            let name = path.file_name()?.to_str()?.split('.').next()?;
            let is_its_library = |member: &&Cdylib| {
                name == member.library || name.strip_prefix("lib") == Some(&member.library)
            };
            Some((self.other_cdylibs.iter().find(is_its_library)?, path))
        })
    }

    pub fn resolve_godot(&self, features: &[String], flags: CargoFlags) -> Result<GodotCrate> {
        GodotCrate::resolved(&self.manifest, &self.name, features, flags)
    }

    pub fn library_with(&self, godot: &GodotCrate, project: &Project) -> Library {
        let (name, api_level) = (self.library.clone(), godot.api_level());
        Library::rust(name, api_level, &project.root, &self.workspace_root)
    }

    pub fn find(root: &Path, config: &CargoConfig) -> Result<Self> {
        let (metadata, manifest) = metadata(root, config)?;
        let cdylibs = cdylibs(&metadata);
        let (package, library) = choose(&metadata, manifest, config)?;
        let dependency = |name: &str| {
            package
                .dependencies
                .iter()
                .find(|found| found.name == name && found.kind == DependencyKind::Normal)
        };
        let godot =
            dependency("godot").ok_or_else(|| Error::NoGodotCrate(package.name.to_string()))?;
        let manifests = metadata
            .packages
            .iter()
            .map(|package| package.manifest_path.clone().into());
        let members = metadata.packages.iter().filter(|member| {
            let has_sdk = member
                .dependencies
                .iter()
                .any(|found| found.name == FEATURE);
            member.id == package.id || (has_sdk && dependency(member.name.as_str()).is_some())
        });
        let libraries = members
            .flat_map(|member| &member.targets)
            .filter(|target| target.is_cdylib() || target.is_lib() || target.is_rlib());
        let tests = package.targets.iter().filter(|target| target.is_test());
        Ok(Self {
            library_roots: libraries
                .map(|target| target.src_path.clone().into())
                .collect(),
            test_roots: tests.map(|target| target.src_path.clone().into()).collect(),
            name: package.name.to_string(),
            manifest: package.manifest_path.clone().into(),
            library: library.name.replace('-', "_"),
            library_source: library.src_path.clone().into(),
            workspace_root: metadata.workspace_root.clone().into(),
            workspace_manifests: manifests
                .chain([metadata.workspace_root.join("Cargo.toml").into()])
                .collect(),
            path_dependencies: package
                .dependencies
                .iter()
                .filter_map(|found| Some(found.path.clone()?.into()))
                .collect(),
            build_dir: build_dir_of(&metadata),
            has_test_feature: package.features.contains_key(FEATURE),
            sdk: dependency(FEATURE)
                .and_then(|sdk| sdk.path.clone())
                .map(Into::into),
            godot_key: godot.rename.clone().unwrap_or_else(|| godot.name.clone()),
            declared_godot: GodotCrate::declared(godot)?,
            other_cdylibs: cdylibs
                .iter()
                .filter(|(other, _)| other.id != package.id)
                .map(|&other| Cdylib::of(other))
                .collect(),
        })
    }
}

impl Cdylib {
    /// Asks nothing of the package's bindings.
    pub fn find(root: &Path, config: &CargoConfig) -> Result<Self> {
        let (metadata, manifest) = metadata(root, config)?;
        Ok(Self::of(choose(&metadata, manifest, config)?))
    }

    fn of((package, library): Member) -> Self {
        Self {
            name: package.name.to_string(),
            manifest: package.manifest_path.clone().into(),
            library: library.name.replace('-', "_"),
        }
    }

    pub fn folder(&self) -> &Path {
        self.manifest.parent().unwrap_or(&self.manifest)
    }
}

/// A package and its shared library.
type Member<'a> = (&'a cargo_metadata::Package, &'a Target);

/// With the manifest that the config names.
fn metadata(root: &Path, config: &CargoConfig) -> Result<(Metadata, PathBuf)> {
    let manifest = manifest_path(root, config);
    if !manifest.is_file() {
        return Err(Error::NoManifest(manifest));
    }
    Ok((metadata_of(&manifest)?, manifest))
}

/// Where the user's own builds keep their compiled dependencies.
pub fn build_dir(manifest: &Path) -> Result<PathBuf> {
    Ok(build_dir_of(&metadata_of(manifest)?))
}

fn build_dir_of(metadata: &Metadata) -> PathBuf {
    let folder = metadata.build_directory.as_ref();
    folder.unwrap_or(&metadata.target_directory).into()
}

fn metadata_of(manifest: &Path) -> Result<Metadata> {
    let mut cargo = command("metadata", manifest, CargoFlags::default());
    let json = stdout_of("metadata", cargo.args(["--no-deps", "--format-version=1"]))?;
    MetadataCommand::parse(json).map_err(|error| Error::Cargo {
        command: "metadata",
        output: error.to_string(),
    })
}

fn cdylibs(metadata: &Metadata) -> Vec<Member<'_>> {
    let packages = metadata.packages.iter();
    packages
        .filter_map(|package| {
            Some((
                package,
                package.targets.iter().find(|target| target.is_cdylib())?,
            ))
        })
        .collect()
}

fn choose<'a>(
    metadata: &'a Metadata,
    manifest: PathBuf,
    config: &CargoConfig,
) -> Result<Member<'a>> {
    let cdylibs = cdylibs(metadata);
    // A member's own manifest chooses that member; a workspace's root does not choose for its members.
    let is_member = manifest.parent() != Some(metadata.workspace_root.as_std_path());
    let chosen = cdylibs.iter().find(|(package, _)| match &config.package {
        Some(name) => package.name == *name,
        None => cdylibs.len() == 1 || (is_member && package.manifest_path == manifest),
    });
    let Some(&chosen) = chosen else {
        let found: Vec<String> = cdylibs
            .iter()
            .map(|(package, _)| package.name.to_string())
            .collect();
        if found.is_empty() {
            return Err(Error::NoCdylib(manifest));
        }
        return Err(Error::WhichPackage {
            wanted: config.package.clone(),
            found,
        });
    };
    Ok(chosen)
}
