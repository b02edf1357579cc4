//! The record of what an install wrote, and the check of the files against it.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::address::Address;
use crate::{Checksum, Result, Version, os};

/// The mtime of every unpacked file: 2000-01-01. Any write moves it, even one in the same clock tick
/// as the install, and an even second survives every file system and CI cache.
pub(crate) static UNTOUCHED: LazyLock<SystemTime> =
    LazyLock::new(|| SystemTime::UNIX_EPOCH + Duration::from_secs(946_684_800));

const FILE_NAME: &str = "receipt.json";

#[derive(Serialize, Deserialize)]
pub(crate) struct Receipt {
    pub url: Address,
    pub checksum: Checksum,
    pub release: Option<Version>,
    pub members: BTreeMap<String, Member>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Member {
    File {
        size: u64,
        checksum: Checksum,
        executable: bool,
        is_program: bool,
    },
    Link {
        target: String,
    },
}

/// Which files a check reads.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rehash {
    Touched,
    All,
}

impl Receipt {
    /// `None` if it is missing or unreadable: either way the entry has to be installed again.
    pub fn read(entry: &Path) -> Option<Self> {
        serde_json::from_slice(&fs_err::read(entry.join(FILE_NAME)).ok()?).ok()
    }

    pub fn write(&self, entry: &Path) -> Result<()> {
        let json = serde_json::to_vec(self).expect("every key of a receipt is a string");
        Ok(fs_err::write(entry.join(FILE_NAME), json)?)
    }

    pub fn bytes(&self) -> u64 {
        let size = |member: &Member| match member {
            Member::File { size, .. } => *size,
            Member::Link { .. } => 0,
        };
        self.members.values().map(size).fold(0, u64::saturating_add)
    }

    /// The members below `root` that are missing or changed.
    pub fn damaged(&self, root: &Path, rehash: Rehash) -> Vec<String> {
        let members = self.members.iter();
        members
            .filter(|(name, member)| !member.is_intact(&root.join(name), rehash))
            .map(|(name, _)| name.clone())
            .collect()
    }
}

impl Member {
    fn is_intact(&self, path: &Path, rehash: Rehash) -> bool {
        let (size, checksum, executable) = match self {
            Self::Link { target } => {
                return fs_err::read_link(path).is_ok_and(|found| found == Path::new(target));
            }
            Self::File {
                size,
                checksum,
                executable,
                ..
            } => (*size, checksum, *executable),
        };
        let Ok(found) = fs_err::symlink_metadata(path) else {
            return false;
        };
        if !found.is_file() || found.len() != size || (executable && !os::is_executable(&found)) {
            return false;
        }
        if rehash == Rehash::Touched && found.modified().is_ok_and(|time| time == *UNTOUCHED) {
            return true;
        }
        let intact = checksum
            .hash_file(path)
            .is_ok_and(|hasher| hasher.checksum() == *checksum);
        // The mtime carries the verdict to the next check: a cache that was merely copied is hashed
        // once, and silent damage is now seen. A read-only cache cannot take it, and still works.
        let time = if intact {
            *UNTOUCHED
        } else {
            SystemTime::now()
        };
        let _ = File::options()
            .read(true)
            .write(cfg!(windows))
            .open(path)
            .and_then(|file| file.set_modified(time));
        intact
    }
}
