//! What a project's config asks for.

use std::fmt;

use crate::address::Address;
use crate::{Checksum, Result, Version};

#[derive(Clone, PartialEq, Eq)]
pub enum Pin {
    Official(Version),
    /// One zip or tar.gz archive, used on every platform.
    Custom {
        /// May hold credentials.
        url: String,
        checksum: Checksum,
        /// The program's path inside the archive. Needed when there are several.
        executable: Option<String>,
        version: Option<Version>,
    },
}

pub(crate) fn custom_address(url: &str) -> Result<Address> {
    Address::parse(url, "the engine's `url`")
}

// Not derived, because that would print the credentials.
impl fmt::Debug for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Official(version) => f.debug_tuple("Official").field(version).finish(),
            Self::Custom {
                url,
                checksum,
                executable,
                version,
            } => f
                .debug_struct("Custom")
                .field("url", &custom_address(url))
                .field("checksum", checksum)
                .field("executable", executable)
                .field("version", version)
                .finish(),
        }
    }
}
