//! The oldest engine that a project can run on.

use gdextest_fixture::find_own_manifest;
use gdextest_fixture::godot_file::{GodotFile, strings};
use godot_fetch::{Version, releases};

use crate::build::Library;
use crate::{Error, Project, Result};

#[derive(Clone, Debug)]
pub struct Requirement {
    pub version: Version,
    pub cause: String,
    is_api_level: bool,
}

impl Requirement {
    pub(crate) fn hint(&self, engine: Version) -> String {
        let pin = format!(
            "pin a newer engine with `gdextest godot pin {}`",
            self.version
        );
        if self.is_api_level && engine.is_supported() {
            return format!(
                "add the feature \"api-{}-{}\" to the `godot` dependency, or {pin}",
                engine.major, engine.minor
            );
        }
        pin
    }

    /// A pre-release counts as the release that it leads to.
    pub fn check(self, engine: Version) -> Result<()> {
        if Version::stable(engine.major, engine.minor, engine.patch) < self.version {
            return Err(Error::EngineTooOld {
                engine,
                needed: self,
            });
        }
        Ok(())
    }

    /// The newest patch of the oldest series that will do.
    pub fn default_release(self) -> Result<Version> {
        let oldest = releases::known()
            .filter(|&release| release >= self.version)
            .min();
        oldest
            .and_then(|release| releases::newest_patch(release.major, release.minor))
            .ok_or(Error::NoRelease(self))
    }
}

/// Reads `4.5` or `4.5.1`, however old.
pub fn parse_minimum(text: &str) -> Option<Version> {
    let numbers: Vec<u32> = text
        .trim()
        .split('.')
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()?;
    match numbers[..] {
        [major, minor] => Some(Version::stable(major, minor, 0)),
        [major, minor, patch] => Some(Version::stable(major, minor, patch)),
        _ => None,
    }
}

pub fn strictest(project: &Project, library: &Library) -> Result<Requirement> {
    let mut strictest = Requirement {
        version: Version::OLDEST,
        cause: "gdextest".to_owned(),
        is_api_level: false,
    };
    let mut require = |version: Option<Version>, cause: String, is_api_level| {
        if let Some(version) = version.filter(|&version| version > strictest.version) {
            strictest = Requirement {
                version,
                cause,
                is_api_level,
            };
        }
    };
    require(
        library.api_level.as_deref().and_then(parse_minimum),
        if library.is_cpp() {
            "godot-cpp"
        } else {
            "the API level of the `godot` crate"
        }
        .to_owned(),
        !library.is_cpp(),
    );
    require(
        Some(project.config.minimum_godot),
        "`minimum_required_godot_version`".to_owned(),
        false,
    );
    if let Some(folder) = project
        .godot_project()
        .filter(|folder| folder.join("project.godot").is_file())
    {
        let file = folder.join("project.godot");
        let features = strings(
            GodotFile::read(&file)?
                .value("application", "config/features")
                .unwrap_or_default(),
        );
        let version = features.iter().find_map(|feature| parse_minimum(feature));
        require(
            version,
            format!("`config/features` in {}", file.display()),
            false,
        );
        if let Some(manifest) = find_own_manifest(&folder, &library.name, &project.skipped())? {
            let version = manifest.compatibility_minimum().and_then(parse_minimum);
            require(
                version,
                format!("`compatibility_minimum` in {}", manifest.path.display()),
                false,
            );
        }
    }
    Ok(strictest)
}
