//! What cargo says of the user's package, remembered between runs.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::command::{CargoFlags, FEATURE};
use super::godot_crate::GodotCrate;
use super::package::Package;
use crate::Project;
use crate::build::error::{Error, Result};
use crate::files::{read_note, write_note};
use crate::library::Library;

/// A package that is fit to be built for testing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Crate {
    pub package: Package,
    pub godot: GodotCrate,
}

impl Crate {
    /// Asks cargo only when a manifest, its lock or our config has changed.
    pub fn inspect(project: &Project, flags: CargoFlags) -> Result<Self> {
        let note = project.build_dir().join("cargo.json");
        if let Some((key, known)) = read_note::<(u64, Self)>(&note)
            && key == known.key(project)
        {
            return Ok(known);
        }
        let package = Package::find(&project.root, &project.config.cargo)?;
        if !package.has_test_feature {
            return Err(Error::NotInitialised(package.name));
        }
        let mut features = project.config.cargo.features.clone();
        features.push(FEATURE.to_owned());
        let found = Self {
            godot: package.resolve_godot(&features, flags)?,
            package,
        };
        project.claim_build_dir()?;
        write_note(&note, &(found.key(project), &found))?;
        Ok(found)
    }

    fn key(&self, project: &Project) -> u64 {
        let mut hasher = DefaultHasher::new();
        let package = &self.package;
        let homes = package
            .manifest
            .ancestors()
            .skip(1)
            .map(|folder| folder.join(".cargo/config.toml"));
        let files = package
            .workspace_manifests
            .iter()
            .cloned()
            .chain([package.workspace_root.join("Cargo.lock")]);
        files
            .chain(homes)
            .for_each(|file| std::fs::read(file).ok().hash(&mut hasher));
        // Cargo takes each entry there for a target, with no word of it in the manifest.
        let tests = package
            .folder()
            .join("tests")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        tests
            .map(|entry| entry.file_name())
            .collect::<BTreeSet<_>>()
            .hash(&mut hasher);
        [
            "CARGO_TARGET_DIR",
            "CARGO_BUILD_TARGET_DIR",
            "CARGO_BUILD_BUILD_DIR",
        ]
        .map(std::env::var_os)
        .hash(&mut hasher);
        (
            &project.root,
            &project.config.cargo,
            gdextest_protocol::VERSION,
        )
            .hash(&mut hasher);
        hasher.finish()
    }

    pub fn library(&self, project: &Project) -> Library {
        self.package.library_with(&self.godot, project)
    }
}
