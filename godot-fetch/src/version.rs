//! Godot's version names, as people type them and as the engine prints them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Debug, thiserror::Error)]
pub enum BadVersion {
    #[error("`{0}` is not a Godot version")]
    Unreadable(String),
    #[error("Godot {0} is too old: gdextest needs {oldest} or later", oldest = Version::OLDEST)]
    TooOld(Version),
}

/// A Godot release or pre-release. `4.5` is exactly `4.5-stable`, never "the newest 4.5".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
    stage: Stage,
    /// The 2 of `beta2`. Builds from source print a stage with no number.
    number: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Stage {
    Dev,
    Alpha,
    Beta,
    Rc,
    Stable,
}

impl Stage {
    const ALL: [Self; 5] = [Self::Dev, Self::Alpha, Self::Beta, Self::Rc, Self::Stable];

    fn name(self) -> &'static str {
        match self {
            Self::Dev => "dev",
            Self::Alpha => "alpha",
            Self::Beta => "beta",
            Self::Rc => "rc",
            Self::Stable => "stable",
        }
    }
}

impl Version {
    /// The first stable release that can be pinned.
    pub const OLDEST: Self = Self::stable(4, 5, 0);

    pub const fn stable(major: u32, minor: u32, patch: u32) -> Self {
        Self {
            major,
            minor,
            patch,
            stage: Stage::Stable,
            number: None,
        }
    }

    /// The release's name upstream, such as `4.5-stable` or `4.5.1-rc1`.
    pub fn tag(&self) -> String {
        let suffix = if self.is_stable() { "-stable" } else { "" };
        format!("{self}{suffix}")
    }

    pub fn is_stable(&self) -> bool {
        self.stage == Stage::Stable
    }

    /// Whether this belongs to the 4.5 series or a later one.
    pub fn is_supported(&self) -> bool {
        (self.major, self.minor) >= (Self::OLDEST.major, Self::OLDEST.minor)
    }

    /// Finds the version in the output of `godot --version`, however old the engine is.
    pub fn from_engine_output(output: &str) -> Option<Self> {
        // Loader warnings can come first, so every line is tried.
        output.lines().find_map(|line| {
            let (numbers, rest) = split_at_letter(line.trim());
            let status = rest.split('.').next()?;
            Self::from_parts(numbers.strip_suffix('.')?, status)
        })
    }

    fn from_parts(numbers: &str, status: &str) -> Option<Self> {
        let numbers: Vec<u32> = numbers.split('.').map(digits).collect::<Option<_>>()?;
        let (major, minor, patch) = match numbers[..] {
            [major, minor] => (major, minor, 0),
            [major, minor, patch] => (major, minor, patch),
            _ => return None,
        };
        let (stage, number) = Stage::ALL
            .into_iter()
            .find_map(|stage| Some((stage, status.strip_prefix(stage.name())?)))?;
        let number = match (stage, number) {
            (_, "") => None,
            (Stage::Stable, _) => return None,
            (_, number) => Some(digits(number.strip_prefix(SEPARATORS).unwrap_or(number))?),
        };
        Some(Self {
            major,
            minor,
            patch,
            stage,
            number,
        })
    }
}

const SEPARATORS: [char; 4] = ['-', '.', '_', ' '];

/// Unlike `parse`, refuses a sign.
fn digits(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn split_at_letter(text: &str) -> (&str, &str) {
    text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()))
}

impl FromStr for Version {
    type Err = BadVersion;

    fn from_str(text: &str) -> Result<Self, BadVersion> {
        let lower = text.trim().to_ascii_lowercase();
        let name = lower.strip_prefix('v').unwrap_or(&lower).trim_start();
        let version = match split_at_letter(name) {
            (numbers, "") => Self::from_parts(numbers, Stage::Stable.name()),
            (numbers, status) => Self::from_parts(numbers.trim_end_matches(SEPARATORS), status),
        };
        match version {
            Some(version) if version.is_supported() => Ok(version),
            Some(version) => Err(BadVersion::TooOld(version)),
            None => Err(BadVersion::Unreadable(text.into())),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut name = format!("{}.{}", self.major, self.minor);
        if self.patch != 0 {
            name += &format!(".{}", self.patch);
        }
        if !self.is_stable() {
            name += &format!("-{}", self.stage.name());
        }
        name.extend(self.number.map(|number| number.to_string()));
        f.pad(&name)
    }
}

impl TryFrom<String> for Version {
    type Error = BadVersion;

    fn try_from(text: String) -> Result<Self, BadVersion> {
        text.parse()
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}
