//! Edits the user's Cargo.toml files.

use std::path::Path;

use toml_edit::{Array, InlineTable, Item, value};

use crate::build::cargo::{FEATURE, Package};
use crate::config::edit::TomlFile;
use crate::files::{relative, resolve, slashes};
use crate::setup::error::Result;
use crate::{build, config};

/// The user's `godot` dependency as the SDK must write it: the same package, with no features.
pub fn godot_dependency(package: &Package, sdk: &Path) -> Result<InlineTable> {
    let mut manifest = TomlFile::open(&package.manifest)?;
    let document = manifest.document.as_item();
    let for_targets = document
        .get("target")
        .and_then(Item::as_table_like)
        .into_iter()
        .flat_map(|targets| targets.iter().map(|(_, item)| item));
    let mut declared = [document]
        .into_iter()
        .chain(for_targets)
        .find_map(|item| item.get("dependencies")?.get(&package.godot_key))
        .cloned();
    if declared
        .as_ref()
        .is_some_and(|item| item.get("workspace").is_some())
    {
        manifest = TomlFile::open(&package.workspace_root.join("Cargo.toml"))?;
        declared = manifest
            .table(&["workspace", "dependencies"])?
            .get(&package.godot_key)
            .cloned();
    }
    let declared = declared.ok_or_else(|| build::Error::NoGodotCrate(package.name.clone()))?;
    let mut dependency = InlineTable::new();
    for key in ["version", "registry", "git", "branch", "tag", "rev", "path"] {
        let text = declared
            .get(key)
            .and_then(Item::as_str)
            .or(declared.as_str().filter(|_| key == "version"));
        match text {
            Some(path) if key == "path" && Path::new(path).is_relative() => {
                let folder = resolve(&manifest.path.with_file_name(path));
                dependency.insert(key, slashes(&relative(&folder, sdk)).into())
            }
            Some(text) => dependency.insert(key, text.into()),
            None => None,
        };
    }
    dependency.insert("default-features", false.into());
    Ok(dependency)
}

/// Adds the optional dependency and its feature where they are missing. Says whether it changed the file.
pub fn add_sdk(package: &Package, sdk: &Path) -> Result<bool> {
    let mut manifest = TomlFile::open(&package.manifest)?;
    let dependencies = manifest.table(&["dependencies"])?;
    if package.sdk.is_none() && !dependencies.contains_key(FEATURE) {
        let mut dependency = InlineTable::new();
        dependency.insert("path", slashes(&relative(sdk, package.folder())).into());
        dependency.insert("optional", true.into());
        dependencies.insert(FEATURE, value(dependency));
    }
    let is_optional = dependencies
        .get(FEATURE)
        .and_then(|sdk| sdk.get("optional")?.as_bool())
        == Some(true);
    let enables = is_optional.then(|| format!("dep:{FEATURE}"));
    add_to_list(&mut manifest, "features", FEATURE, enables.as_deref())?;
    Ok(manifest.save()?)
}

/// A path dependency inside a workspace's folder would otherwise become a member of it.
pub fn exclude_sdk(package: &Package, sdk: &Path) -> Result<bool> {
    let mut manifest = TomlFile::open(&package.workspace_root.join("Cargo.toml"))?;
    match sdk.strip_prefix(&package.workspace_root) {
        Ok(inside) if manifest.document.contains_key("workspace") => {
            add_to_list(
                &mut manifest,
                "workspace",
                "exclude",
                Some(&slashes(inside)),
            )?;
            Ok(manifest.save()?)
        }
        _ => Ok(false),
    }
}

/// Makes the list if it is missing, even with nothing to add.
fn add_to_list(manifest: &mut TomlFile, table: &str, key: &str, item: Option<&str>) -> Result<()> {
    let path = manifest.path.clone();
    let list = manifest
        .table(&[table])?
        .entry(key)
        .or_insert(value(Array::new()))
        .as_array_mut();
    let list = list.ok_or_else(|| config::Error::Toml {
        path,
        reason: format!("`{table}.{key}` is not a list"),
    })?;
    if let Some(item) = item.filter(|item| !list.iter().any(|known| known.as_str() == Some(item))) {
        list.push(item);
    }
    Ok(())
}
