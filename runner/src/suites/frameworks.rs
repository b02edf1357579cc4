//! GUT and gdUnit4: where a project has them, and which of their versions our adapters can drive.

use gdextest_fixture::godot_file::{GodotFile, strings};
use gdextest_protocol::suites::is_within;

use super::error::{Error, Result};
use super::scripts::Files;

pub struct Framework {
    pub name: &'static str,
    /// In `[gdextest.suites]`.
    pub key: &'static str,
    pub addon: &'static str,
    /// The script that its tests extend.
    pub base: &'static str,
    supported: &'static str,
    is_supported: fn(u32, u32) -> bool,
    /// The names and texts of the adapter's scripts. The first is the main loop.
    pub adapter: &'static [(&'static str, &'static str)],
}

pub const GUT: Framework = Framework {
    name: "GUT",
    key: "gut",
    addon: "addons/gut",
    base: "addons/gut/test.gd",
    supported: "9.4 and later in the 9 series",
    is_supported: |major, minor| major == 9 && minor >= 4,
    adapter: &[
        ("gut.gd", include_str!("../../adapters/gut.gd")),
        ("gut_pause.gd", include_str!("../../adapters/gut_pause.gd")),
    ],
};

pub const GDUNIT4: Framework = Framework {
    name: "gdUnit4",
    key: "gdunit4",
    addon: "addons/gdUnit4",
    base: "addons/gdUnit4/src/GdUnitTestSuite.gd",
    supported: "versions 5 and 6",
    is_supported: |major, _| [5, 6].contains(&major),
    adapter: &[
        ("gdunit4.gd", include_str!("../../adapters/gdunit4.gd")),
        (
            "gdunit4_errors.gd",
            include_str!("../../adapters/gdunit4_errors.gd"),
        ),
    ],
};

impl Framework {
    /// `None` when the project has no copy.
    pub fn version(&self, files: &Files) -> Result<Option<String>> {
        let Some(file) = files.get(&*format!("{}/plugin.cfg", self.addon)) else {
            return Ok(None);
        };
        let plugin = GodotFile::read(file)?;
        let version = strings(plugin.value("plugin", "version").unwrap_or_default()).pop();
        Ok(Some(version.unwrap_or_else(|| "of no version".to_owned())))
    }

    /// `paths` are the folders and scripts that the config gives it.
    pub fn check(&self, paths: &[String], files: &Files) -> Result<()> {
        let version = self.version(files)?.ok_or_else(|| Error::NoFramework {
            key: self.key,
            file: format!("{}/plugin.cfg", self.addon),
        })?;
        let mut numbers = version
            .trim()
            .trim_start_matches('v')
            .split(['.', '-'])
            .map(str::parse);
        if !matches!([numbers.next(), numbers.next()], [Some(Ok(major)), Some(Ok(minor))] if (self.is_supported)(major, minor))
        {
            return Err(Error::Version {
                name: self.name,
                version,
                supported: self.supported,
            });
        }
        match paths.iter().find(|path| !holds_script(path, files)) {
            None => Ok(()),
            Some(path) => Err(Error::BadPath {
                key: self.key,
                path: path.clone(),
                reason: "is no script, and no folder that holds one".to_owned(),
            }),
        }
    }
}

/// Whether the path is that of a script, or of a folder that holds one.
pub fn holds_script(path: &str, files: &Files) -> bool {
    (files.keys()).any(|file| is_within(file, path) && file.ends_with(".gd"))
}
