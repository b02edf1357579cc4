//! Tells whether a project has tests in Rust or C++, and so a test library. It starts no tool.

use std::path::Path;

use gdextest_fixture::Pattern;
use toml_edit::{DocumentMut, Item};

use super::cargo::{FEATURE, manifest_path};
use super::cpp::{self, scons, sources};
use crate::Project;

pub fn exist(project: &Project) -> bool {
    if cpp::is_cpp(project) {
        in_cpp(project)
    } else {
        in_rust(project)
    }
}

/// The files in `tests/` may be for another framework.
fn in_cpp(project: &Project) -> bool {
    let config = &project.config.cpp;
    let is_ours = |file: &Path| {
        let text = std::fs::read(project.root.join(file)).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        text.contains("GDEX_") || text.contains("gdextest/")
    };
    config.sources.is_some()
        || config.library.is_some()
        || scons::is_wired(project).unwrap_or(false)
        || sources::find(project).is_ok_and(|files| files.iter().any(|file| is_ours(file)))
}

fn in_rust(project: &Project) -> bool {
    let config = &project.config.cargo;
    let read = |file: &Path| {
        std::fs::read_to_string(file)
            .ok()?
            .parse::<DocumentMut>()
            .ok()
    };
    let is_tested = |manifest: DocumentMut| {
        let name = manifest
            .get("package")
            .and_then(|package| package.get("name")?.as_str());
        has_sdk(&manifest)
            && config
                .package
                .as_ref()
                .is_none_or(|chosen| Some(&**chosen) == name)
    };
    let file = manifest_path(&project.root, config);
    let Some(manifest) = read(&file) else {
        return false;
    };
    let members = manifest
        .get("workspace")
        .and_then(|workspace| workspace.get("members")?.as_array());
    let members = members
        .into_iter()
        .flatten()
        .filter_map(|member| member.as_str());
    let patterns = members.filter_map(|member| Pattern::new(&format!("{member}/Cargo.toml")).ok());
    let folder = file.with_file_name("");
    let files: Vec<_> = patterns
        .flat_map(|pattern| pattern.files(&folder))
        .collect();
    is_tested(manifest)
        || files
            .iter()
            .filter_map(|file| read(&folder.join(file)))
            .any(is_tested)
}

/// An optional dependency is a feature too.
fn has_sdk(manifest: &DocumentMut) -> bool {
    let targets = manifest
        .get("target")
        .and_then(Item::as_table_like)
        .into_iter();
    let tables = targets.flat_map(|targets| targets.iter().map(|(_, table)| table));
    let lists = tables
        .chain([manifest.as_item()])
        .filter_map(|table| table.get("dependencies"));
    lists
        .chain(manifest.get("features"))
        .any(|list| list.get(FEATURE).is_some())
}
