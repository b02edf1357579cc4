//! Remembers, in the user's cache, which planted faults the checks missed on each engine build.

use std::io;
use std::path::{Path, PathBuf};

use gdextest_fixture::{Runtime, Stamp, owned, sha256};
use gdextest_protocol::wire::Planted;
use godot_fetch::Fetcher;

use crate::files::{read_note, write_note};

/// Beside the verified engines. A new layout takes a new name.
const BUCKET: &str = "proofs-v1";

/// Where the answer for one engine and one runtime is kept. With no cache to keep it in, every run asks again.
pub struct ProofNote(Option<PathBuf>);

impl ProofNote {
    pub fn of(executable: &Path, runtime: Runtime) -> io::Result<Self> {
        let key = sha256(format!("{:?} {}", Stamp::of(executable)?, runtime.sha256));
        let fetcher = Fetcher::from_env(true).ok();
        let folder = fetcher.map(|fetcher| fetcher.cache_dir().join(BUCKET));
        Ok(Self(folder.map(|folder| folder.join(key))))
    }

    pub fn read(&self) -> Option<Vec<Planted>> {
        read_note(self.0.as_ref()?)
    }

    pub fn write(&self, unseen: &[Planted]) {
        let _ = self.0.as_ref().map(|path| write_note(path, &unseen));
    }
}

pub fn prune(fetcher: &Fetcher) -> io::Result<()> {
    owned::remove(&fetcher.cache_dir().join(BUCKET))
}
