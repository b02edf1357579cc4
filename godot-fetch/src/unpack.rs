//! Reads zip and tar.gz archives into a [`Tree`], which decides what is safe to write.

use std::io::{self, BufReader, Read};
use std::path::Path;

use tar::EntryType;

use crate::Result;
use crate::checksum::CHUNK;
use crate::tree::Tree;

/// Longer than any system allows a link's target to be.
const LINK_LIMIT: u64 = 8192;

pub(crate) enum Format {
    Zip,
    TarGz,
}

impl Format {
    /// By content, since a URL need not end in a file name.
    pub fn of(path: &Path) -> io::Result<Option<Self>> {
        let mut head = Vec::new();
        fs_err::File::open(path)?.take(2).read_to_end(&mut head)?;
        Ok(match head[..] {
            [b'P', b'K'] => Some(Self::Zip),
            [0x1f, 0x8b] => Some(Self::TarGz),
            _ => None,
        })
    }
}

pub(crate) fn unpack(archive: &Path, tree: &mut Tree) -> Result<()> {
    let reader = BufReader::with_capacity(CHUNK, fs_err::File::open(archive)?);
    match Format::of(archive)? {
        Some(Format::Zip) => unzip(reader, tree),
        Some(Format::TarGz) => untar(reader, tree),
        None => Err(tree.unreadable(io::Error::other("it is neither a zip nor a tar.gz file"))),
    }
}

fn unzip(reader: BufReader<fs_err::File>, tree: &mut Tree) -> Result<()> {
    let mut archive = zip::ZipArchive::new(reader).map_err(|error| tree.unreadable(error))?;
    for index in 0..archive.len() {
        let mut member = archive
            .by_index(index)
            .map_err(|error| tree.unreadable(error))?;
        let name = member
            .name()
            .map_err(|error| tree.unreadable(error))?
            .into_owned();
        if member.is_dir() {
            tree.folder(&name)?;
        } else if member.is_symlink() {
            let target = io::read_to_string(member.take(LINK_LIMIT));
            tree.symlink(&name, &target.map_err(|error| tree.unreadable(error))?)?;
        } else {
            tree.file(&name, member.unix_mode().unwrap_or(0), &mut member)?;
        }
    }
    Ok(())
}

fn untar(reader: BufReader<fs_err::File>, tree: &mut Tree) -> Result<()> {
    let mut archive = tar::Archive::new(flate2::bufread::MultiGzDecoder::new(reader));
    for member in archive.entries().map_err(|error| tree.unreadable(error))? {
        let mut member = member.map_err(|error| tree.unreadable(error))?;
        let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
        let target = member.link_name_bytes().unwrap_or_default();
        let target = String::from_utf8_lossy(&target).into_owned();
        match member.header().entry_type() {
            EntryType::Directory => tree.folder(&name)?,
            EntryType::Symlink => tree.symlink(&name, &target)?,
            EntryType::Link => tree.hard_link(&name, &target)?,
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                tree.file(&name, member.header().mode().unwrap_or(0), &mut member)?;
            }
            // `git archive` stores its commit id in one of these.
            EntryType::XGlobalHeader => {}
            _ => return Err(tree.refuse(&name, "is not a file, folder or link")),
        }
    }
    Ok(())
}
