//! `gdextest.lock`: the exact archives behind a pin.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::address::Address;
use crate::pin::custom_address;
use crate::releases::Sums;
use crate::{Checksum, Error, Pin, Platform, Result, Version, platform};

const FORMAT: u32 = 1;

const HEADER: &str = "# Written by `gdextest godot pin`. Commit this file; do not edit it.\n";

/// Holds either `custom`, or `version` and `platforms`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lock(Document);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Document {
    format: u32,
    gdextest: String,
    version: Option<Version>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    platforms: BTreeMap<String, Archive>,
    templates: Option<Archive>,
    custom: Option<Archive>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Archive {
    pub url: Address,
    #[serde(flatten)]
    pub checksum: Checksum,
    pub executable: Option<String>,
}

impl Lock {
    pub const FILE_NAME: &str = "gdextest.lock";

    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Format {
            format: u32,
        }

        let text = match fs_err::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            text => text?,
        };
        // Alone at first, since a later format may change every other key.
        let Format { format } = parse(path, &text)?;
        if format > FORMAT {
            return Err(Error::NewerLock {
                path: path.into(),
                expected: FORMAT,
                actual: format,
            });
        }
        let document: Document = parse(path, &text)?;
        let reason = match (&document.custom, document.platforms.is_empty()) {
            _ if format != FORMAT => "there is no such `format`",
            (None, true) | (Some(_), false) => "expected exactly one of `platforms` and `custom`",
            (None, false) if document.version.is_none() => "missing field `version`",
            _ => return Ok(Some(Self(document))),
        };
        Err(Error::InvalidLock {
            path: path.into(),
            reason: reason.into(),
        })
    }

    /// Replaces the file in one step. Equal locks give equal bytes.
    pub fn write(&self, path: &Path) -> Result<()> {
        let body =
            toml::to_string(&self.0).expect("a lock holds only tables, strings and a number");
        let replace = || {
            // Opened by us, since a temporary file would otherwise be readable by its owner alone.
            let mut file = tempfile::Builder::new()
                .make_in(path.parent().unwrap_or(path), |path| {
                    std::fs::File::create_new(path)
                })?;
            file.write_all(format!("{HEADER}{body}").as_bytes())?;
            file.as_file().sync_all()?;
            file.persist(path)?;
            Ok(())
        };
        replace().map_err(|source| Error::WriteLock {
            path: path.into(),
            source,
        })
    }

    /// Whether this lock is for that pin. Credentials play no part.
    pub fn matches(&self, pin: &Pin) -> bool {
        match pin {
            Pin::Official(version) => self.official_version() == Some(*version),
            Pin::Custom {
                url,
                checksum,
                executable,
                version,
            } => {
                self.0.version == *version
                    && self.0.custom.as_ref().is_some_and(|archive| {
                        custom_address(url).is_ok_and(|url| url == archive.url)
                            && archive.checksum == *checksum
                            && archive.executable == *executable
                    })
            }
        }
    }

    /// Restores the credentials that the file leaves out, if the pin is for the same URL.
    #[must_use]
    pub fn with_credentials_of(mut self, pin: &Pin) -> Self {
        if let (Some(archive), Pin::Custom { url, .. }) = (&mut self.0.custom, pin)
            && let Ok(url) = custom_address(url)
            && url == archive.url
        {
            archive.url = url;
        }
        self
    }

    /// The same archives, credited to another version of gdextest.
    #[must_use]
    pub fn with_written_by(mut self, gdextest_version: &str) -> Self {
        self.0.gdextest = gdextest_version.into();
        self
    }

    /// `None` for a custom build that states no version.
    pub fn version(&self) -> Option<Version> {
        self.0.version
    }

    /// The version of gdextest that wrote this lock.
    pub fn written_by(&self) -> &str {
        &self.0.gdextest
    }

    pub fn is_official(&self) -> bool {
        self.0.custom.is_none()
    }

    pub(crate) fn official_version(&self) -> Option<Version> {
        self.0.version.filter(|_| self.is_official())
    }

    /// Takes the platforms that `sums` lists; `None` if it lists none. URLs are always upstream's,
    /// so that the bytes do not depend on who has a mirror.
    pub(crate) fn official(version: Version, sums: &Sums, gdextest: &str) -> Result<Option<Self>> {
        let base = Address::official()?;
        let archive = |file: String, executable| {
            let checksum = sums.get(&file)?.clone();
            Some(Archive {
                url: base.join(&version.tag(), &file),
                checksum,
                executable,
            })
        };
        let platforms: BTreeMap<_, _> = Platform::ALL
            .into_iter()
            .filter_map(|platform| {
                let (file, executable) = platform.layout(version);
                Some((platform.name().into(), archive(file, Some(executable))?))
            })
            .collect();
        Ok((!platforms.is_empty()).then(|| {
            Self(Document {
                format: FORMAT,
                gdextest: gdextest.into(),
                version: Some(version),
                platforms,
                templates: archive(platform::templates_file(version), None),
                custom: None,
            })
        }))
    }

    pub(crate) fn custom(archive: Archive, version: Option<Version>, gdextest: &str) -> Self {
        Self(Document {
            format: FORMAT,
            gdextest: gdextest.into(),
            version,
            platforms: BTreeMap::new(),
            templates: None,
            custom: Some(archive),
        })
    }

    pub(crate) fn engine(&self, platform: &str) -> Result<&Archive> {
        let archive = self
            .0
            .custom
            .as_ref()
            .or_else(|| self.0.platforms.get(platform));
        archive.ok_or_else(|| Error::NoBuild {
            platform: platform.into(),
        })
    }

    pub(crate) fn templates(&self) -> Option<&Archive> {
        self.0.templates.as_ref()
    }

    pub(crate) fn archives(&self) -> impl Iterator<Item = &Archive> {
        self.0
            .platforms
            .values()
            .chain(&self.0.templates)
            .chain(&self.0.custom)
    }
}

/// The parser's own rendering quotes the line, which may hold a password that someone typed in.
fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = 1 + text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count();
        Error::InvalidLock {
            path: path.into(),
            reason: format!("line {line}: {}", error.message()),
        }
    })
}
