//! The settings that a wired SConstruct hands to the SConscript.

use std::path::PathBuf;

use gdextest_protocol::settings::Host;
use godot_fetch::Version;
use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use crate::config::{Config, FixtureConfig, HostConfig, is_manifest_name, parse_minimum};

/// The part of the config that a build may have its own values for.
#[derive(Clone, Debug)]
pub struct FixtureSettings {
    pub fixture: FixtureConfig,
    pub host: HostConfig,
    pub scan_timeout_ms: u64,
    pub minimum_godot: Version,
}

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
    /// These, and the config's values for the rest.
    pub fn over(&self, config: &Config) -> Result<FixtureSettings> {
        let given = self.clone();
        let mut config = FixtureSettings {
            fixture: config.fixture.clone(),
            host: config.host.clone(),
            scan_timeout_ms: config.settings.scan_timeout_ms,
            minimum_godot: config.minimum_godot,
        };
        let refuse = |key, value: &str| Error::BadExport {
            key,
            value: value.to_owned(),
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
        replace(&mut config.scan_timeout_ms, given.scan_timeout_ms);
        config.host.entry_symbol = given.entry_symbol.or(config.host.entry_symbol.take());
        if let Some(name) = given.manifest_name {
            fixture.manifest_name = Some(name.clone())
                .filter(|name| is_manifest_name(name))
                .ok_or_else(|| refuse("manifest_name", &name))?;
        }
        if let Some(version) = given.minimum_required_godot_version {
            config.minimum_godot = parse_minimum(&version)
                .ok_or_else(|| refuse("minimum_required_godot_version", &version))?;
        }
        if let Some(name) = given.host_mode {
            let mode = Host::MODES.iter().find(|(known, _)| *known == name);
            config.host.mode = mode.ok_or_else(|| refuse("host_mode", &name))?.1;
        }
        Ok(config)
    }
}

fn replace<T>(setting: &mut T, given: Option<T>) {
    if let Some(given) = given {
        *setting = given;
    }
}
