//! The cache's layout, its locks, and the steps that put an entry in or take one out.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::download::{Source, download};
use crate::receipt::{Receipt, Rehash};
use crate::transport::Transport;
use crate::tree::Tree;
use crate::unpack::unpack;
use crate::{Checksum, Error, Progress, Result, Version};

/// A new layout takes a new name, so that versions of gdextest can share a cache.
const BUCKET: &str = "godot-v1";
const FILES: &str = "files";

/// Short, for Windows' limit on paths. The receipt has the whole sum.
const KEY_DIGITS: usize = 32;

/// An unpacked archive in the cache.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CacheEntry {
    /// The archive's file name.
    pub name: String,
    /// The official release; `None` for a custom build.
    pub version: Option<Version>,
    pub checksum: Checksum,
    /// Where the unpacked files are.
    pub folder: PathBuf,
    /// Their total size.
    pub bytes: u64,
}

/// What pruning did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pruned {
    pub removed: Vec<CacheEntry>,
    /// How many abandoned downloads and unreadable entries went too.
    pub leftovers: usize,
    /// How many were spared because a process is installing them.
    pub busy: usize,
}

#[derive(Debug)]
pub(crate) struct Cache {
    bucket: PathBuf,
}

/// The place of one archive in the cache, filled or not.
pub(crate) struct Slot {
    /// Appears and disappears only by a rename, so a reader needs no lock.
    entry: PathBuf,
    /// The download, and trees on their way in or out. It belongs to the holder of the lock.
    work: PathBuf,
    /// Never removed: two processes could then each lock a different file of this name.
    lock: PathBuf,
}

/// A held lock. The system releases it if the process dies.
struct Held(File);

impl Drop for Held {
    fn drop(&mut self) {
        // Closing is not enough while another thread's child shares the file, between fork and exec.
        let _ = self.0.unlock();
    }
}

impl Cache {
    pub fn new(folder: &Path) -> Self {
        Self {
            bucket: folder.join(BUCKET),
        }
    }

    pub fn slot(&self, checksum: &Checksum) -> Slot {
        self.slot_named(key(checksum))
    }

    pub fn list(&self) -> Result<Vec<CacheEntry>> {
        let keys = self.keys()?;
        let mut entries: Vec<_> = keys
            .iter()
            .filter_map(|k| self.slot_named(k).read())
            .collect();
        entries.sort_by(|a, b| (a.version, &a.name).cmp(&(b.version, &b.name)));
        Ok(entries)
    }

    pub fn prune<'a>(&self, keep: impl Iterator<Item = &'a Checksum>) -> Result<Pruned> {
        let keep: BTreeSet<_> = keep.map(key).collect();
        let mut pruned = Pruned::default();
        for key in self
            .keys()?
            .iter()
            .filter(|key| !keep.contains(key.as_str()))
        {
            let slot = self.slot_named(key);
            // Whatever we began has a lock file, and whatever we finished has a receipt.
            if !slot.lock.is_file() && slot.read().is_none() {
                continue;
            }
            let Some(_lock) = slot.try_lock()? else {
                pruned.busy += 1;
                continue;
            };
            match slot.read() {
                Some(entry) => pruned.removed.push(entry),
                None => pruned.leftovers += 1,
            }
            slot.evict()?;
            remove_tree(&slot.work)?;
        }
        Ok(pruned)
    }

    fn slot_named(&self, key: &str) -> Slot {
        let entry = self.bucket.join(key);
        Slot {
            work: entry.with_extension("work"),
            lock: entry.with_extension("lock"),
            entry,
        }
    }

    /// The keys that have an entry or a work folder.
    fn keys(&self) -> Result<BTreeSet<String>> {
        let mut keys = BTreeSet::new();
        for child in if_present(fs_err::read_dir(&self.bucket))?
            .into_iter()
            .flatten()
        {
            let child = child?;
            let name = child.file_name().to_string_lossy().into_owned();
            let key = name.strip_suffix(".work").unwrap_or(&name);
            let is_key = key.len() == KEY_DIGITS && key.bytes().all(|b| b.is_ascii_hexdigit());
            if is_key && child.file_type()?.is_dir() {
                keys.insert(key.into());
            }
        }
        Ok(keys)
    }
}

impl Slot {
    pub fn files(&self) -> PathBuf {
        self.entry.join(FILES)
    }

    /// The receipt, if the archive is installed and its files pass the check.
    pub fn check(&self, checksum: &Checksum, rehash: Rehash) -> Result<Option<Receipt>> {
        let damaged = match Receipt::read(&self.entry) {
            Some(receipt) if receipt.checksum != *checksum => return Ok(None),
            Some(receipt) => match receipt.damaged(&self.files(), rehash) {
                damaged if damaged.is_empty() => return Ok(Some(receipt)),
                damaged => damaged,
            },
            None if self.entry.exists() => vec!["the receipt".into()],
            None => return Ok(None),
        };
        Err(Error::Damaged {
            folder: self.files(),
            damaged,
        })
    }

    /// Installs the archive, unless it is there and intact.
    pub fn fill(
        &self,
        transport: &Transport,
        source: &Source,
        progress: &mut dyn Progress,
    ) -> Result<Receipt> {
        if let Ok(Some(receipt)) = self.check(source.checksum, Rehash::Touched) {
            return Ok(receipt);
        }
        let _lock = self.lock(|| progress.waiting(source.url.file_name()))?;
        let damage = match self.check(source.checksum, Rehash::Touched) {
            Ok(Some(receipt)) => return Ok(receipt),
            outcome => outcome.err(),
        };

        let archive = self.work.join("archive");
        fs_err::create_dir_all(&self.work)?;
        match (download(transport, source, &archive, progress), damage) {
            (Err(Error::Offline { .. }), Some(damage)) => return Err(damage),
            (outcome, _) => outcome?,
        }

        let staged = self.work.join("new");
        let receipt = stage(&archive, &staged, source, transport).inspect_err(|_| {
            // The disk may be full. The archive stays, so the next run need not fetch it again.
            let _ = remove_tree(&staged);
        })?;
        self.evict()?;
        fs_err::rename(&staged, &self.entry)?;
        // The entry is whole, even if Windows will not yet let go of the one it replaced.
        let _ = remove_tree(&self.work);
        Ok(receipt)
    }

    pub fn describe(&self, receipt: Receipt) -> CacheEntry {
        CacheEntry {
            name: receipt.url.file_name().into(),
            version: receipt.release,
            folder: self.files(),
            bytes: receipt.bytes(),
            checksum: receipt.checksum,
        }
    }

    fn read(&self) -> Option<CacheEntry> {
        Receipt::read(&self.entry).map(|receipt| self.describe(receipt))
    }

    /// Moves the entry into the work folder, so that no reader finds half of one.
    fn evict(&self) -> io::Result<()> {
        let old = self.work.join("old");
        remove_tree(&old)?;
        fs_err::create_dir_all(&self.work)?;
        if_present(fs_err::rename(&self.entry, old)).map(drop)
    }

    fn lock(&self, on_wait: impl FnOnce()) -> Result<Held> {
        if let Some(held) = self.try_lock()? {
            return Ok(held);
        }
        on_wait();
        let file = self.open_lock()?;
        file.lock().map_err(|source| Error::CacheLock {
            path: self.lock.clone(),
            source,
        })?;
        Ok(Held(file))
    }

    fn try_lock(&self) -> Result<Option<Held>> {
        let file = self.open_lock()?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Held(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(source)) => Err(Error::CacheLock {
                path: self.lock.clone(),
                source,
            }),
        }
    }

    fn open_lock(&self) -> Result<File> {
        self.lock
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| File::create(&self.lock))
            .map_err(|source| Error::CacheLock {
                path: self.lock.clone(),
                source,
            })
    }
}

fn stage(archive: &Path, staged: &Path, source: &Source, transport: &Transport) -> Result<Receipt> {
    remove_tree(staged)?;
    let files = staged.join(FILES);
    let mut tree = Tree::create(&files, &source.url, transport.limits)?;
    unpack(archive, &mut tree)?;
    let receipt = Receipt {
        url: source.url.clone(),
        checksum: source.checksum.clone(),
        release: source.release,
        members: tree.finish()?,
    };
    receipt.write(staged)?;
    Ok(receipt)
}

fn key(checksum: &Checksum) -> &str {
    &checksum.hex()[..KEY_DIGITS]
}

fn remove_tree(path: &Path) -> io::Result<()> {
    if_present(fs_err::remove_dir_all(path)).map(drop)
}

fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
