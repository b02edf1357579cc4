//! `init` for a crate.

use std::path::{Path, PathBuf};

use super::manifest;
use super::writer::Writer;
use crate::build::cargo::{CargoFlags, FEATURE, GodotCrate, Package};
use crate::build::sdk::Sdk;
use crate::files::write_atomically;
use crate::library::Library;
use crate::project::SDK_FOLDER;
use crate::setup::error::Result;
use crate::{Project, build};

const SMOKE_MODULE: &str = "engine_tests";
const SMOKE_TEST: &str = "use gdextest::prelude::*;

#[gdextest::test]
async fn a_node_enters_the_tree(ctx: &TestContext) {
    let node = ctx.add_child(Node::new_alloc());
    ctx.frames(1).await;
    expect!(node.is_inside_tree());
}
";

/// Writes nothing.
pub fn choose_package(project: &Project) -> Result<(Package, Library)> {
    let cargo = &project.config.cargo;
    let package = Package::find(&project.root, cargo)?;
    let godot = package.godot_without_registry(&cargo.features)?;
    let library = package.library_with(&godot, project);
    Ok((package, library))
}

/// The SDK as it should be for this package, and where its copy is or belongs.
pub(crate) fn sdk_for(root: &Path, package: &Package) -> Result<(Sdk, PathBuf)> {
    // A workspace gets one, whichever of its members is set up first.
    let shared = package.workspace_root.join(SDK_FOLDER);
    let own = package.workspace_root.starts_with(root) && !Sdk::is_copy(&shared);
    let folder = package
        .sdk
        .clone()
        .unwrap_or(if own { root.join(SDK_FOLDER) } else { shared });
    Ok((
        Sdk::rust(manifest::godot_dependency(package, &folder)?)?,
        folder,
    ))
}

impl Package {
    /// Cargo can resolve features offline only when it has the dependencies; the manifest is the next best.
    fn godot_without_registry(&self, features: &[String]) -> Result<GodotCrate> {
        let flags = CargoFlags {
            locked: false,
            offline: true,
        };
        match self.resolve_godot(features, flags) {
            Err(build::Error::Cargo { .. } | build::Error::TwoGodotCrates(_)) => {
                Ok(self.declared_godot.clone())
            }
            resolved => Ok(resolved?),
        }
    }
}

impl Writer<'_> {
    pub(super) fn add_rust_sdk(&mut self, package: &Package) -> Result<()> {
        let (sdk, folder) = sdk_for(self.root, package)?;
        // A dependency on some other checkout of the SDK is the user's own business.
        if package.sdk.is_none() || !folder.exists() || Sdk::is_copy(&folder) {
            self.install(&sdk, &folder)?;
            if manifest::exclude_sdk(package, &folder)? {
                self.say(
                    "excluded the SDK from the workspace in",
                    &package.workspace_root.join("Cargo.toml"),
                );
            }
        }
        if manifest::add_sdk(package, &folder)? {
            self.say(
                "added the `gdextest` dependency and feature to",
                &package.manifest,
            );
        }
        if package.sdk.is_none() {
            self.add_smoke_test(package)?;
        }
        Ok(())
    }

    fn add_smoke_test(&mut self, package: &Package) -> Result<()> {
        let source = fs_err::read_to_string(&package.library_source)?;
        let path = package
            .library_source
            .with_file_name(format!("{SMOKE_MODULE}.rs"));
        if path.exists()
            || path.with_extension("").exists()
            || source.contains(&format!("mod {SMOKE_MODULE}"))
        {
            return Ok(());
        }
        self.create(&path, SMOKE_TEST)?;
        let gap = if source.ends_with('\n') { "\n" } else { "\n\n" };
        let mut added = format!("{gap}#[cfg(feature = \"{FEATURE}\")]\nmod {SMOKE_MODULE};\n");
        if source.contains("\r\n") {
            added = added.replace('\n', "\r\n");
        }
        write_atomically(&package.library_source, (source + &added).as_bytes())?;
        self.say("added its `mod` line to", &package.library_source);
        Ok(())
    }
}
