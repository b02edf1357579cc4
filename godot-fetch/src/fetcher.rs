//! The operations that callers see.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::address::Address;
use crate::cache::Cache;
use crate::download::Source;
use crate::lock::Archive;
use crate::pin::custom_address;
use crate::receipt::{Receipt, Rehash};
use crate::transport::Transport;
use crate::{
    BadVersion, CacheEntry, Checksum, Error, Limits, Lock, Pin, Platform, Progress, Pruned, Result,
    Version, platform, program, releases,
};

const CACHE_VARIABLE: &str = "GDEXTEST_CACHE_DIR";
const MIRROR_VARIABLE: &str = "GDEXTEST_MIRROR";

/// A verified engine, ready to run. Both paths are absolute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Engine {
    pub executable: PathBuf,
    /// The root of the unpacked archive.
    pub folder: PathBuf,
    /// The archive's sum.
    pub checksum: Checksum,
}

#[derive(Debug)]
pub struct Fetcher {
    cache_dir: PathBuf,
    cache: Cache,
    mirror: Option<Address>,
    platform: String,
    transport: Transport,
}

impl Fetcher {
    /// Reads `GDEXTEST_CACHE_DIR` and `GDEXTEST_MIRROR`. An empty variable counts as unset.
    pub fn from_env(offline: bool) -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let cache_dir = match variable(CACHE_VARIABLE) {
            Some(folder) => folder.into(),
            None => etcetera::base_strategy::choose_native_strategy()
                .map_err(|_| Error::NoCacheFolder)?
                .cache_dir()
                .join("gdextest"),
        };
        let mirror = variable(MIRROR_VARIABLE);
        Self::new(
            cache_dir,
            mirror.as_ref().map(|url| url.to_string_lossy()).as_deref(),
            offline,
        )
    }

    /// Touches neither disk nor network. `offline` forbids HTTP; `file://` still works.
    pub fn new(cache_dir: impl AsRef<Path>, mirror: Option<&str>, offline: bool) -> Result<Self> {
        let cache_dir = std::path::absolute(cache_dir)?;
        Ok(Self {
            cache: Cache::new(&cache_dir),
            cache_dir,
            mirror: mirror
                .map(|url| Address::parse(url, MIRROR_VARIABLE))
                .transpose()?,
            platform: platform::host_name(),
            transport: Transport::new(offline),
        })
    }

    /// Fetches official builds for another system than this one.
    #[must_use]
    pub fn with_platform(mut self, platform: Platform) -> Self {
        self.platform = platform.name().into();
        self
    }

    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.transport.limits = limits;
        self
    }

    pub fn cache_dir(&self) -> &Path {
        &self.cache_dir
    }

    /// Makes a request only for an official release that the compiled-in table lacks.
    pub fn resolve(&self, pin: &Pin, gdextest_version: &str) -> Result<Lock> {
        match pin {
            Pin::Official(version) => {
                let sums = releases::compiled_sums(*version);
                match Lock::official(*version, &sums, gdextest_version)? {
                    Some(lock) => Ok(lock),
                    None => self.resolve_published(*version, gdextest_version),
                }
            }
            Pin::Custom {
                url,
                checksum,
                executable,
                version,
            } => {
                let archive = Archive {
                    url: custom_address(url)?,
                    checksum: checksum.clone(),
                    executable: executable.clone(),
                };
                Ok(Lock::custom(archive, *version, gdextest_version))
            }
        }
    }

    /// Takes the sums that the release publishes now, even if the table has it. This is the way
    /// forward after upstream replaces an archive.
    pub fn resolve_published(&self, version: Version, gdextest_version: &str) -> Result<Lock> {
        if !version.is_supported() {
            return Err(BadVersion::TooOld(version).into());
        }
        let base = self.mirror.clone().map_or_else(Address::official, Ok)?;
        let url = base.join(&version.tag(), releases::SUMS_FILE);
        let text = match self.transport.text(&url) {
            Err(error) if error.is_not_found() => {
                return Err(Error::UnknownRelease {
                    version,
                    url: url.to_string(),
                });
            }
            text => text?,
        };
        Lock::official(version, &releases::parse_sums(&text), gdextest_version)?.ok_or_else(|| {
            Error::InvalidSums {
                version,
                url: url.to_string(),
            }
        })
    }

    /// The locked engine, installed first if it is missing or damaged.
    pub fn engine(&self, lock: &Lock, progress: &mut dyn Progress) -> Result<Engine> {
        let archive = lock.engine(&self.platform)?;
        let (folder, receipt) = self.install(lock, archive, progress)?;
        let program = program::choose(&receipt, archive.executable.as_deref())?;
        Ok(Engine {
            executable: folder.join(program),
            folder,
            checksum: receipt.checksum,
        })
    }

    /// The folder that holds `version.txt` and the export templates, installed first if need be.
    pub fn templates(&self, lock: &Lock, progress: &mut dyn Progress) -> Result<PathBuf> {
        let archive = lock.templates().ok_or(Error::NoTemplates)?;
        let (folder, receipt) = self.install(lock, archive, progress)?;
        if !receipt.members.contains_key("templates/version.txt") {
            let source = std::io::Error::other("it holds no templates/version.txt");
            return Err(Error::InvalidArchive {
                url: receipt.url.to_string(),
                source,
            });
        }
        Ok(folder.join("templates"))
    }

    /// Everything installed: custom builds, then official ones from the oldest.
    pub fn list(&self) -> Result<Vec<CacheEntry>> {
        self.cache.list()
    }

    /// Rehashes the engine, and the templates if they are installed, and returns what it checked.
    /// After [`Error::Damaged`], the next use of that entry installs it again.
    pub fn verify(&self, lock: &Lock) -> Result<Vec<CacheEntry>> {
        let verify = |archive: &Archive| -> Result<_> {
            let slot = self.cache.slot(&archive.checksum);
            Ok(slot
                .check(&archive.checksum, Rehash::All)?
                .map(|receipt| slot.describe(receipt)))
        };
        let archive = lock.engine(&self.platform)?;
        // Both are checked before either fails, so that one pass marks all the damage.
        let (engine, templates) = (verify(archive), lock.templates().map_or(Ok(None), verify));
        let engine = engine?.ok_or_else(|| Error::NotInstalled {
            name: archive.url.file_name().into(),
            cache: self.cache_dir.clone(),
        })?;
        Ok([engine].into_iter().chain(templates?).collect())
    }

    /// Removes every entry and abandoned download that none of these locks names.
    pub fn prune(&self, keep: &[&Lock]) -> Result<Pruned> {
        let archives = keep.iter().flat_map(|lock| lock.archives());
        self.cache.prune(archives.map(|archive| &archive.checksum))
    }

    fn install(
        &self,
        lock: &Lock,
        archive: &Archive,
        progress: &mut dyn Progress,
    ) -> Result<(PathBuf, Receipt)> {
        let release = lock.official_version();
        let url = match (&self.mirror, release) {
            (Some(mirror), Some(release)) => mirror.join(&release.tag(), archive.url.file_name()),
            _ => archive.url.clone(),
        };
        let source = Source {
            url,
            checksum: &archive.checksum,
            release,
        };
        let slot = self.cache.slot(&archive.checksum);
        Ok((slot.files(), slot.fill(&self.transport, &source, progress)?))
    }
}
