//! Which engine a run uses. The lock decides, unless another was asked for.

use std::path::{Path, PathBuf};

use gdextest_protocol::VERSION;
use godot_fetch::{Fetcher, Lock, Pin, Progress, Version};

use super::error::{Error, Result};
use super::requirement::Requirement;
use super::{discover, patch, proofs};
use crate::config::{self, edit::ConfigFile};
use crate::{Project, Ui};

#[derive(Clone, Debug, Default)]
pub struct EngineOptions {
    pub godot: Option<PathBuf>,
    /// Another official release, for this run alone.
    pub version: Option<Version>,
    pub locked: bool,
    pub offline: bool,
}

#[derive(Clone, Debug)]
pub struct Engine {
    pub executable: PathBuf,
    pub version: Version,
    pub pinned: bool,
}

/// An engine that has been chosen, and perhaps not yet downloaded.
#[expect(clippy::large_enum_variant, reason = "a run has one")]
pub enum Choice {
    Pinned(Lock),
    Unpinned(PathBuf),
}

/// The lock that agrees with the config, if there is one.
pub fn current_lock(project: &Project) -> Result<Option<Lock>> {
    let lock = Lock::read(&project.lock_path())?;
    Ok(match &project.config.pin {
        Some(pin) => lock
            .filter(|lock| lock.matches(pin))
            .map(|lock| lock.with_credentials_of(pin)),
        None => lock,
    })
}

fn unpinned(project: &Project, options: &EngineOptions) -> Result<Option<PathBuf>> {
    let pins_nothing = project.config.pin.is_none() && !project.lock_path().exists();
    let from_cwd = |name| Some((name, Path::new(".")));
    let named = match (&options.godot, &project.config.godot) {
        (Some(name), _) => from_cwd(name.clone()),
        _ if options.version.is_some() => None,
        (None, Some(name)) => Some((name.clone(), project.root.as_path())),
        (None, None) => discover::from_environment()
            .filter(|_| pins_nothing)
            .and_then(from_cwd),
    };
    named
        .map(|(name, base)| discover::locate(&name, base, project))
        .transpose()
}

/// Writes nothing. Gives `None` when a lock has to be written first.
pub fn find(project: &Project, options: &EngineOptions) -> Result<Option<Choice>> {
    let refuse = |reason: String| Err(Error::Locked(reason));
    if let Some(executable) = unpinned(project, options)? {
        if options.locked {
            return refuse(format!("the engine {} is not pinned", executable.display()));
        }
        return Ok(Some(Choice::Unpinned(executable)));
    }
    let lock = current_lock(project)?;
    match &lock {
        None if options.locked && project.lock_path().exists() => {
            return refuse("gdextest.lock is not for the engine that the config names".to_owned());
        }
        None if options.locked => return refuse("there is no gdextest.lock".to_owned()),
        Some(lock) if options.locked && lock.written_by() != VERSION => {
            return refuse(format!(
                "gdextest.lock was written by gdextest {}, and this is {VERSION}",
                lock.written_by()
            ));
        }
        _ => {}
    }
    let other = options
        .version
        .map(Pin::Official)
        .filter(|pin| !lock.as_ref().is_some_and(|lock| lock.matches(pin)));
    match other {
        Some(pin) => Ok(Some(Choice::Pinned(
            Fetcher::from_env(options.offline)?.resolve(&pin, VERSION)?,
        ))),
        None => Ok(lock.map(Choice::Pinned)),
    }
}

/// Like `find`, but writes a missing or stale lock. `needed` picks a version where the config names none.
pub fn choose(
    project: &Project,
    options: &EngineOptions,
    needed: Option<&Requirement>,
    ui: &mut dyn Ui,
) -> Result<Choice> {
    if let Some(choice) = find(project, options)? {
        return Ok(choice);
    }
    let pin = match (&project.config.pin, needed) {
        (Some(pin), _) => pin.clone(),
        (None, Some(needed)) => Pin::Official(needed.clone().default_release()?),
        (None, None) => return Err(Error::NoPin),
    };
    let lock = Fetcher::from_env(options.offline)?.resolve(&pin, VERSION)?;
    write_lock(project, &lock, ui)?;
    Ok(Choice::Pinned(lock))
}

pub fn write_lock(project: &Project, lock: &Lock, ui: &mut dyn Ui) -> Result<()> {
    lock.write(&project.lock_path())?;
    ui.note(&format!("wrote {} for {}", Lock::FILE_NAME, describe(lock)));
    Ok(())
}

/// The config that a first `gdextest test` leaves, which says what it used.
pub(crate) fn write_first_config(project: &Project, ui: &mut dyn Ui) -> Result<()> {
    let mut file = ConfigFile::start(&project.config_path())?;
    if let Some(version) = current_lock(project)?
        .filter(|lock| lock.is_official())
        .and_then(|lock| lock.version())
    {
        file.set_version(version)?;
    }
    file.save()?;
    ui.note(&format!("wrote {}", config::FILE_NAME));
    Ok(())
}

pub fn describe(lock: &Lock) -> String {
    match lock.version() {
        Some(version) if lock.is_official() => format!("Godot {version}"),
        _ => "a custom build of Godot".to_owned(),
    }
}

/// Pins `version`, or again what the project has now. `published` takes the checksums that the
/// release has today over those compiled in.
pub fn pin(
    project: &Project,
    version: Option<Version>,
    published: bool,
    offline: bool,
    ui: &mut dyn Ui,
) -> Result<()> {
    let fetcher = Fetcher::from_env(offline)?;
    let current = if version.is_some() {
        None
    } else {
        current_lock(project)?
    };
    let locked_release = current
        .as_ref()
        .filter(|lock| lock.is_official())
        .and_then(Lock::version);
    let pin = version
        .or(locked_release)
        .map(Pin::Official)
        .or_else(|| project.config.pin.clone());
    let lock = match (pin, current) {
        (Some(Pin::Official(version)), _) if published => {
            fetcher.resolve_published(version, VERSION)?
        }
        (_, Some(current)) => current.with_written_by(VERSION),
        (Some(pin), None) => fetcher.resolve(&pin, VERSION)?,
        (None, None) => return Err(Error::NoPin),
    };
    if let Some(version) = version {
        let mut config = ConfigFile::open_or_start(&project.config_path())?;
        config.set_version(version)?;
        config.save()?;
    }
    write_lock(project, &lock, ui)
}

/// Removes every cached engine and template other than those of `keep`, and stale patched copies.
pub fn prune(keep: Option<&Lock>) -> Result<godot_fetch::Pruned> {
    let fetcher = Fetcher::from_env(true)?;
    let mut pruned = fetcher.prune(keep.as_slice())?;
    pruned.leftovers += patch::prune(&fetcher)?;
    proofs::prune(&fetcher)?;
    Ok(pruned)
}

impl Choice {
    /// Without starting or downloading anything.
    pub fn version(&self) -> Option<Version> {
        match self {
            Self::Pinned(lock) => lock.version(),
            Self::Unpinned(_) => None,
        }
    }

    pub fn executable(&self, offline: bool, progress: &mut dyn Progress) -> Result<PathBuf> {
        match self {
            Self::Pinned(lock) => {
                let fetcher = Fetcher::from_env(offline)?;
                let engine = fetcher.engine(lock, progress)?;
                patch::runnable(&fetcher, engine)
            }
            Self::Unpinned(executable) => Ok(executable.clone()),
        }
    }

    /// An engine that is known to be too old is refused before it is downloaded.
    pub fn obtain(
        &self,
        project: &Project,
        needed: &Requirement,
        offline: bool,
        ui: &mut dyn Ui,
    ) -> Result<Engine> {
        if let Some(version) = self.version() {
            needed.clone().check(version)?;
        }
        let executable = self.executable(offline, ui)?;
        let version = self
            .version()
            .map_or_else(|| discover::version(&executable, project), Ok)?;
        needed.clone().check(version)?;
        Ok(Engine {
            executable,
            version,
            pinned: matches!(self, Self::Pinned(_)),
        })
    }
}
