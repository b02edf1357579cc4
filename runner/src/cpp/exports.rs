//! The settings that a wired SConstruct hands to the SConscript.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::config::Host;
use crate::engine::requirement::parse_minimum;
use crate::{Error, Project, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exports {
    fixture_dir: Option<PathBuf>,
    project_name: Option<String>,
    entry_symbol: Option<String>,
    host_mode: Option<String>,
    manifest_name: Option<String>,
    scan_timeout_ms: Option<u64>,
    native_extensions: Option<Vec<String>>,
    extension_library: Option<PathBuf>,
    extension_manifest: Option<PathBuf>,
    fixture_assets: Option<Vec<String>>,
    minimum_required_godot_version: Option<String>,
}

impl Exports {
    /// The project with these in place of its config's values.
    pub fn apply(&self, project: &Project) -> Result<Project> {
        let (given, mut project) = (self.clone(), project.clone());
        let config = &mut project.config;
        let refuse = |key: &str, value: &str| {
            Error::Usage(format!(
                "the SConstruct gives `{key}` as `{value}`, which is not valid"
            ))
        };
        let fixture = &mut config.fixture;
        fixture.directory = given.fixture_dir.or(fixture.directory.take());
        fixture.consumer_library = given.extension_library.or(fixture.consumer_library.take());
        fixture.consumer_manifest = given
            .extension_manifest
            .or(fixture.consumer_manifest.take());
        replace(&mut fixture.project_name, given.project_name);
        replace(&mut fixture.native_extensions, given.native_extensions);
        replace(&mut fixture.assets, given.fixture_assets);
        replace(&mut config.settings.scan_timeout_ms, given.scan_timeout_ms);
        config.host.entry_symbol = given.entry_symbol.or(config.host.entry_symbol.take());
        if let Some(name) = given.manifest_name {
            fixture.manifest_name = Some(name.clone())
                .filter(|name| crate::config::is_manifest_name(name))
                .ok_or_else(|| refuse("manifest_name", &name))?;
        }
        if let Some(version) = given.minimum_required_godot_version {
            config.minimum_godot = parse_minimum(&version)
                .ok_or_else(|| refuse("minimum_required_godot_version", &version))?;
        }
        config.host.mode = match given.host_mode.as_deref() {
            None => config.host.mode,
            Some("editor") => Host::Editor,
            Some("runtime") => Host::Runtime,
            Some(other) => return Err(refuse("host_mode", other)),
        };
        Ok(project)
    }
}

fn replace<T>(setting: &mut T, given: Option<T>) {
    if let Some(given) = given {
        *setting = given;
    }
}
