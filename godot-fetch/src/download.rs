//! Brings a file to the bytes that a checksum names, keeping what earlier runs fetched.

use std::io::{Read, Write};
use std::path::Path;

use crate::address::Address;
use crate::checksum::{CHUNK, Hasher};
use crate::transport::{Transport, interrupted};
use crate::{Checksum, Error, Progress, Result, Version, unpack};

/// An archive to install, and where it comes from once the mirror is applied.
pub(crate) struct Source<'a> {
    pub url: Address,
    pub checksum: &'a Checksum,
    /// The official release that it belongs to.
    pub release: Option<Version>,
}

/// On success, the file at `path` has the source's checksum.
pub(crate) fn download(
    transport: &Transport,
    source: &Source,
    path: &Path,
    progress: &mut dyn Progress,
) -> Result<()> {
    // Made if missing, so that it can be hashed.
    fs_err::OpenOptions::new()
        .create(true)
        .append(true)
        .open(path)?;
    let hasher = source.checksum.hash_file(path)?;
    let mut download = Download {
        transport,
        source,
        path,
        hasher,
        progress,
        started: false,
        spliced: false,
    };
    let outcome = download.run();
    if download.started {
        download.progress.finish();
    }
    outcome
}

struct Download<'a> {
    transport: &'a Transport,
    source: &'a Source<'a>,
    path: &'a Path,
    /// Covers exactly the bytes in the file.
    hasher: Hasher,
    progress: &'a mut dyn Progress,
    started: bool,
    /// Whether the bytes came from more than one response.
    spliced: bool,
}

impl Download<'_> {
    fn run(&mut self) -> Result<()> {
        // A run that died while unpacking left the whole archive.
        if self.is_verified() {
            return Ok(());
        }
        self.transport.retry(|reached| self.request(reached))?;
        if !self.is_verified() && self.spliced {
            // The first part may have been an error page, or an older upload.
            self.hasher = self.source.checksum.hasher();
            self.transport.retry(|reached| self.request(reached))?;
        }
        if self.is_verified() {
            return Ok(());
        }
        let is_archive = unpack::Format::of(self.path)?.is_some();
        fs_err::remove_file(self.path)?;
        Err(Error::ChecksumMismatch {
            url: self.source.url.to_string(),
            expected: self.source.checksum.clone(),
            actual: self.hasher.checksum(),
            release: self.source.release,
            is_archive,
        })
    }

    fn is_verified(&self) -> bool {
        self.hasher.checksum() == *self.source.checksum
    }

    fn request(&mut self, reached: &mut u64) -> Result<()> {
        let url = &self.source.url;
        let mut body = self.transport.open(url, self.hasher.length())?;
        self.spliced = body.start > 0;
        if !self.spliced {
            self.hasher = self.source.checksum.hasher();
            fs_err::File::create(self.path)?;
        }
        if !self.started {
            self.started = true;
            self.progress.start(url.file_name(), body.total);
        }

        let limit = self.transport.limits.bytes;
        let mut file = fs_err::OpenOptions::new().append(true).open(self.path)?;
        let mut buffer = vec![0; CHUNK];
        loop {
            let count = body
                .reader
                .read(&mut buffer)
                .map_err(|error| interrupted(url, error))?;
            if count == 0 {
                return Ok(());
            }
            if self.hasher.length() + count as u64 > limit {
                drop(file);
                fs_err::remove_file(self.path)?;
                return Err(Error::TooLarge {
                    url: url.to_string(),
                    limit,
                    unit: "bytes",
                });
            }
            file.write_all(&buffer[..count])?;
            self.hasher.update(&buffer[..count]);
            *reached = self.hasher.length();
            self.progress.position(*reached);
        }
    }
}
