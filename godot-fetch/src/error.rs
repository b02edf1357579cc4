//! What can go wrong, and the advice for it. No URL in an error holds credentials.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use crate::{BadChecksum, BadVersion, Checksum, Version, releases};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Version(#[from] BadVersion),

    #[error(transparent)]
    Checksum(#[from] BadChecksum),

    #[error("{what} is not a usable URL: {reason}")]
    InvalidUrl { what: &'static str, reason: String },

    #[error("{} is not a valid lock: {reason}", path.display())]
    InvalidLock { path: PathBuf, reason: String },

    #[error("{} has format {actual}, and this gdextest reads format {expected}", path.display())]
    NewerLock {
        path: PathBuf,
        expected: u32,
        actual: u32,
    },

    #[error("cannot write {}", path.display())]
    WriteLock { path: PathBuf, source: io::Error },

    #[error("found no release of Godot {version}: {url} does not exist")]
    UnknownRelease { version: Version, url: String },

    #[error("{url} lists no build of Godot {version}")]
    InvalidSums { version: Version, url: String },

    #[error("the lock has no engine for {platform}")]
    NoBuild { platform: String },

    #[error("the lock has no export templates")]
    NoTemplates,

    #[error("cannot download {url} while offline")]
    Offline { url: String },

    #[error("cannot download {url}")]
    Connection {
        url: String,
        source: Box<dyn std::error::Error + Send + Sync>,
    },

    #[error("cannot download {url}: the server answered with HTTP status {status}")]
    Status { url: String, status: u16 },

    #[error("{url} has the wrong checksum\n  expected: {expected}\n  actual:   {actual}")]
    ChecksumMismatch {
        url: String,
        expected: Checksum,
        actual: Checksum,
        /// `None` for a custom build.
        release: Option<Version>,
        /// Whether what arrived at least starts like an archive.
        is_archive: bool,
    },

    #[error("{url} exceeds the limit of {limit} {unit}")]
    TooLarge {
        url: String,
        limit: u64,
        unit: &'static str,
    },

    #[error("cannot unpack {url}")]
    InvalidArchive { url: String, source: io::Error },

    #[error("refusing to unpack {url}: {member:?} {reason}")]
    UnsafeMember {
        url: String,
        member: String,
        reason: &'static str,
    },

    #[error("{url} {}", no_executable(named.as_deref(), candidates))]
    NoExecutable {
        url: String,
        named: Option<String>,
        candidates: Vec<String>,
    },

    #[error("cannot find this user's cache folder")]
    NoCacheFolder,

    #[error("cannot lock {}", path.display())]
    CacheLock { path: PathBuf, source: io::Error },

    #[error("{name} is not in the cache at {}", cache.display())]
    NotInstalled { name: String, cache: PathBuf },

    #[error("{} is damaged; missing or changed: {}", folder.display(), damaged.join(", "))]
    Damaged {
        folder: PathBuf,
        damaged: Vec<String>,
    },

    /// The message names the operation and the path.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    /// What the user can do about it.
    pub fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Version(BadVersion::Unreadable(_)) => "write it like `4.5`, `4.5.1` or `4.6-rc1`",
            Self::Version(BadVersion::TooOld(_)) => {
                return Some(format!("run `gdextest godot pin {}`", Version::OLDEST));
            }
            Self::Checksum(BadChecksum { algorithm, .. }) => {
                return Some(format!("`{algorithm}sum <archive>` prints it"));
            }
            Self::InvalidUrl { .. } => {
                "start it with `https://`, `http://` or `file:///`, and percent-encode any password"
            }
            Self::InvalidLock { .. } => {
                "restore it from version control, or delete it and run `gdextest godot pin <version>`"
            }
            Self::NewerLock { .. } => "upgrade gdextest",
            Self::UnknownRelease { .. } => {
                let known: Vec<_> = releases::known().map(String::from).collect();
                return Some(format!(
                    "known releases: {}; later ones work too",
                    known.join(", ")
                ));
            }
            Self::NoBuild { .. } => {
                "pin a build for this system with `url` and `sha256` in [gdextest.engine], \
                 or pass `--godot PATH`"
            }
            Self::NoTemplates => "they come with official releases: `gdextest godot pin <version>`",
            Self::Offline { .. } => {
                "run once without `--offline`, or point GDEXTEST_MIRROR at a `file://` folder"
            }
            Self::Connection { .. } => {
                "check the network, HTTPS_PROXY and SSL_CERT_FILE, then run again: the download \
                 resumes. GDEXTEST_MIRROR names another source of official releases"
            }
            Self::Status {
                status: 401 | 403 | 407,
                ..
            } => "check the credentials in the URL, or those of the proxy",
            Self::Status { status: 404, .. } => {
                "check the URL; a mirror must serve `<GDEXTEST_MIRROR>/<tag>/<file>`"
            }
            Self::Status { .. } if self.is_transient() => {
                "the server is in trouble; try again later"
            }
            Self::InvalidSums { .. }
            | Self::ChecksumMismatch {
                is_archive: false, ..
            } => {
                "the server sent something else, perhaps an error or sign-in page; \
                 check the URL and any proxy, then run again"
            }
            Self::ChecksumMismatch {
                release: Some(version),
                ..
            } => {
                return Some(format!(
                    "nothing was installed. If upstream replaced this archive and you trust the new \
                     one, pin it again with `gdextest godot pin {version} --refresh`"
                ));
            }
            Self::ChecksumMismatch { expected, .. } => {
                return Some(format!(
                    "nothing was installed. If you trust this archive, put its sum in `{}` in \
                     [gdextest.engine]",
                    expected.algorithm()
                ));
            }
            Self::NoExecutable { candidates, .. } if !candidates.is_empty() => {
                "set `executable` in [gdextest.engine] to one of them"
            }
            Self::NoCacheFolder | Self::CacheLock { .. } => {
                "set GDEXTEST_CACHE_DIR to a folder that you can write to"
            }
            Self::NotInstalled { .. } => "run `gdextest godot fetch`",
            Self::Damaged { .. } => {
                "`gdextest godot fetch`, without `--offline`, installs it again"
            }
            Self::Io(error) if is_out_of_space(error) => {
                "free some space (`gdextest godot prune`) or move the cache with GDEXTEST_CACHE_DIR, \
                 then run again"
            }
            _ => return None,
        };
        Some(hint.into())
    }

    pub(crate) fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Connection { .. }
                | Self::Status {
                    status: 408 | 429 | 500..=599,
                    ..
                }
        )
    }

    pub(crate) fn is_not_found(&self) -> bool {
        match self {
            Self::Io(error) => error.kind() == ErrorKind::NotFound,
            _ => matches!(self, Self::Status { status: 404, .. }),
        }
    }
}

fn is_out_of_space(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge
    )
}

fn no_executable(named: Option<&str>, candidates: &[String]) -> String {
    let list = candidates.join(", ");
    match (named, candidates) {
        (None, []) => "holds no program".into(),
        (None, _) => format!("holds several programs: {list}"),
        (Some(named), []) => format!("holds no program `{named}`, nor any other"),
        (Some(named), _) => format!("holds no program `{named}`; its programs are: {list}"),
    }
}
