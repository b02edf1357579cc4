//! The oldest engine that a project can run on.

use std::path::PathBuf;

use gdextest_fixture::godot_file::{GodotFile, strings};
use gdextest_fixture::{Manifest, find_manifests};
use godot_fetch::{Version, releases};

use super::error::{Error, Result};
use crate::Project;
use crate::config::parse_minimum;
use crate::library::Library;

#[derive(Clone, Debug)]
pub struct Requirement {
    pub version: Version,
    pub cause: String,
    is_api_level: bool,
}

impl Requirement {
    pub fn configured(version: Version) -> Self {
        Self {
            version,
            cause: "`minimum_required_godot_version`".to_owned(),
            is_api_level: false,
        }
    }

    /// A pre-release counts as the release that it leads to.
    pub fn check(self, engine: Version) -> Result<()> {
        if Version::stable(engine.major, engine.minor, engine.patch) < self.version {
            return Err(Error::TooOld {
                engine,
                needed: self.version,
                cause: self.cause,
                is_api_level: self.is_api_level,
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
            .ok_or(Error::NoRelease {
                needed: self.version,
                cause: self.cause,
            })
    }
}

pub fn strictest(project: &Project, library: &Library) -> Result<Requirement> {
    for_game(project, project.godot_project(), library)
}

/// `game` is the folder of the Godot project that will run, if there is one.
pub fn for_game(
    project: &Project,
    game: Option<PathBuf>,
    library: &Library,
) -> Result<Requirement> {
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
        if library.is_cpp() || library.name.is_empty() {
            "godot-cpp"
        } else {
            "the API level of the `godot` crate"
        }
        .to_owned(),
        !library.is_cpp() && !library.name.is_empty(),
    );
    let configured = Requirement::configured(project.config.minimum_godot);
    require(Some(configured.version), configured.cause, false);
    if let Some(folder) = game.filter(|folder| folder.join("project.godot").is_file()) {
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
        let is_tested =
            |manifest: &&Manifest| library.name.is_empty() || manifest.is_for(&library.name);
        for manifest in find_manifests(&folder, &project.skipped())?
            .iter()
            .filter(is_tested)
        {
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
