//! Builds archives in memory, hostile ones too.

use std::io::{Cursor, Write};

use godot_fetch::Checksum;
use ring::digest::{SHA256, SHA512, digest};
use tar::EntryType;
use zip::write::SimpleFileOptions;

pub const ELF: &[u8] = b"\x7fELF stands in for the engine";

#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    /// Mode 644.
    File(&'a str, &'a [u8]),
    /// Mode 755.
    Program(&'a str, &'a [u8]),
    Folder(&'a str),
    Link(&'a str, &'a str),
    /// Any other kind of tar member, with its link name.
    Tar(EntryType, &'a str, &'a str),
}

pub fn zip(items: &[Item]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for item in items {
        let mode = if matches!(item, Item::File(..)) {
            0o644
        } else {
            0o755
        };
        let options = SimpleFileOptions::default().unix_permissions(mode);
        match *item {
            Item::File(name, bytes) | Item::Program(name, bytes) => {
                zip.start_file(name, options).unwrap();
                zip.write_all(bytes).unwrap();
            }
            Item::Folder(name) => zip.add_directory(name, options).unwrap(),
            Item::Link(name, target) => zip.add_symlink(name, target, options).unwrap(),
            Item::Tar(..) => panic!("zip has no {item:?}"),
        }
    }
    zip.finish().unwrap().into_inner()
}

pub fn tar_gz(items: &[Item]) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(
        Vec::new(),
        Default::default(),
    ));
    for item in items {
        let (kind, name, mode, bytes, target) = match *item {
            Item::File(name, bytes) => (EntryType::Regular, name, 0o644, bytes, ""),
            Item::Program(name, bytes) => (EntryType::Regular, name, 0o4755, bytes, ""),
            Item::Folder(name) => (EntryType::Directory, name, 0o755, &[][..], ""),
            Item::Link(name, target) => (EntryType::Symlink, name, 0o777, &[][..], target),
            Item::Tar(kind, name, target) => (kind, name, 0o644, &[][..], target),
        };
        let mut header = tar::Header::new_gnu();
        // Copied in, because the setters refuse the names that these tests need.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_size(bytes.len() as u64);
        header.set_cksum();
        tar.append(&header, bytes).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

pub type Pack = fn(&[Item]) -> Vec<u8>;
pub const FORMATS: [Pack; 2] = [zip, tar_gz];

/// A zip of some 64 kB that holds `godot` and incompressible `data`.
pub fn engine() -> Vec<u8> {
    let noise: Vec<u8> = (0..1000u32)
        .flat_map(|n| digest(&SHA512, &n.to_le_bytes()).as_ref().to_vec())
        .collect();
    zip(&[Item::Program("godot", ELF), Item::File("data", &noise)])
}

pub fn sha256(bytes: &[u8]) -> Checksum {
    Checksum::sha256(&hex::encode(digest(&SHA256, bytes))).unwrap()
}

pub fn sha512(bytes: &[u8]) -> Checksum {
    Checksum::sha512(&hex::encode(digest(&SHA512, bytes))).unwrap()
}
