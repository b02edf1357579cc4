//! The sources and flags of a cargo build.

use std::path::Path;

use cargo_metadata::Artifact;
use toml_edit::Item;
use walkdir::WalkDir;

use super::config_files;
use super::package::Package;
use crate::Project;
use crate::build::error::Result;
use crate::build::inputs::Inputs;
use crate::files::depfile_inputs;

/// Adds those of one library. `artifacts` is all that cargo built for it, or found fresh.
pub fn add(
    inputs: &mut Inputs,
    project: &Project,
    package: &Package,
    library: &Path,
    artifacts: &[Artifact],
) -> Result<()> {
    // Cargo lists the sources of path dependencies there too, and what build scripts watch.
    let (sources, skipped) = (
        depfile_inputs(&library.with_extension("d"))?,
        project.skipped(),
    );
    for source in sources
        .iter()
        .filter(|source| !source.starts_with(&package.build_dir))
    {
        let entries = WalkDir::new(package.workspace_root.join(source)).into_iter();
        let entries = entries
            .filter_entry(|entry| !skipped.holds(entry))
            .flatten();
        inputs
            .files
            .extend(entries.map(walkdir::DirEntry::into_path));
    }
    inputs
        .files
        .extend(["Cargo.toml", "Cargo.lock"].map(|name| package.workspace_root.join(name)));

    let mut flags = Vec::new();
    let own = artifacts
        .iter()
        .filter(|artifact| artifact.package_id.repr.starts_with("path+"));
    for artifact in own {
        let (name, profile) = (&artifact.target.name, &artifact.profile);
        inputs.files.push(artifact.manifest_path.clone().into());
        flags.push(format!(
            "{name} {:?} {} {} {}",
            artifact.features, profile.opt_level, profile.debug_assertions, profile.overflow_checks
        ));
    }
    flags.extend(compiled_in_variables(package, library));
    flags.sort();
    inputs.flags.extend(flags);
    inputs.flags.extend(configured_flags(package));
    inputs.add_variables(|name| {
        name == "RUSTFLAGS" || (name.starts_with("CARGO_") && name.ends_with("_RUSTFLAGS"))
    });
    Ok(())
}

/// What the library read with `env!`, which only the compiler's own list of dependencies has.
fn compiled_in_variables(package: &Package, library: &Path) -> Vec<String> {
    let list = || -> Option<String> {
        let (profile, stem) = (
            library.parent()?.file_name()?,
            library.file_stem()?.to_str()?,
        );
        let name = stem.strip_prefix(std::env::consts::DLL_PREFIX)?;
        std::fs::read_to_string(
            package
                .build_dir
                .join(profile)
                .join(format!("deps/{name}.d")),
        )
        .ok()
    };
    let list = list().unwrap_or_default();
    let variables = list
        .lines()
        .filter_map(|line| line.strip_prefix("# env-dep:"));
    let is_cargos = |variable: &&str| {
        ["CARGO", "OUT_DIR"]
            .iter()
            .any(|start| variable.starts_with(start))
    };
    variables
        .filter(|variable| !is_cargos(variable))
        .map(str::to_owned)
        .collect()
}

/// Only the `rustflags` of cargo's config files, since the rest of them describes the machine.
fn configured_flags(package: &Package) -> Vec<String> {
    let mut flags = Vec::new();
    for (_, config) in config_files::read(package.folder()) {
        let targets = config
            .get("target")
            .and_then(Item::as_table_like)
            .into_iter();
        let tables = targets.flat_map(|targets| targets.iter().map(|(_, table)| table));
        for given in tables
            .chain(config.get("build"))
            .filter_map(|table| table.get("rustflags"))
        {
            let words = given
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|word| word.as_str());
            flags.extend(words.chain(given.as_str()).map(str::to_owned));
        }
    }
    flags
}
