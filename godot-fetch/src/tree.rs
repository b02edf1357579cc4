//! Writes an archive's members below one folder, and nowhere else.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::address::Address;
use crate::checksum::{CHUNK, Hasher};
use crate::member_path::normalize;
use crate::receipt::{Member, UNTOUCHED};
use crate::{Error, Limits, Result, os, program};

pub(crate) struct Tree<'a> {
    root: &'a Path,
    url: &'a Address,
    limits: Limits,
    members: BTreeMap<String, Member>,
    count: usize,
    bytes: u64,
    buffer: Vec<u8>,
}

impl<'a> Tree<'a> {
    pub fn create(root: &'a Path, url: &'a Address, limits: Limits) -> Result<Self> {
        fs_err::create_dir_all(root)?;
        let (members, buffer) = (BTreeMap::new(), vec![0; CHUNK]);
        Ok(Self {
            root,
            url,
            limits,
            members,
            count: 0,
            bytes: 0,
            buffer,
        })
    }

    pub fn folder(&mut self, name: &str) -> Result<()> {
        let (_, path) = self.place(name)?;
        Ok(fs_err::create_dir_all(path)?)
    }

    pub fn file(&mut self, name: &str, mode: u32, content: &mut dyn Read) -> Result<()> {
        let (name, path) = self.place(name)?;
        let mut file = fs_err::File::create_new(&path)?;
        let mut hasher = Hasher::sha512();
        let mut is_program = false;
        loop {
            let count = content
                .read(&mut self.buffer)
                .map_err(|error| self.unreadable(error))?;
            if count == 0 {
                break;
            }
            // Counted as it comes, because the size in a header can lie.
            self.bytes += count as u64;
            if self.bytes > self.limits.bytes {
                return Err(self.too_large(self.limits.bytes, "bytes when unpacked"));
            }
            let chunk = &self.buffer[..count];
            is_program |= hasher.length() == 0 && program::starts_like_one(chunk);
            file.write_all(chunk)?;
            hasher.update(chunk);
        }
        // An archive made on Windows has no modes.
        let executable = is_program || mode & 0o111 != 0;
        if executable {
            os::make_executable(&path)?;
        }
        file.file().set_modified(UNTOUCHED.to_owned())?;
        let (size, checksum) = (hasher.length(), hasher.checksum());
        self.members.insert(
            name,
            Member::File {
                size,
                checksum,
                executable,
                is_program,
            },
        );
        Ok(())
    }

    /// Only recorded here. Links are made last, so that nothing is ever written through one.
    pub fn symlink(&mut self, name: &str, target: &str) -> Result<()> {
        let (name, _) = self.place(name)?;
        // A `..` after a name is refused, since that name may itself be a link. What is left climbs
        // through real folders and then descends, through links that obey the same rule.
        let mut descent = target;
        let mut climbs = 0;
        while let Some((step @ ("." | ".."), rest)) = first_step(descent) {
            climbs += usize::from(step == "..");
            descent = rest;
        }
        if climbs > name.matches('/').count() || normalize(descent).is_none() {
            return Err(self.refuse(&name, "is a link that may lead out of the archive"));
        }
        self.members.insert(
            name,
            Member::Link {
                target: target.into(),
            },
        );
        Ok(())
    }

    pub fn hard_link(&mut self, name: &str, target: &str) -> Result<()> {
        let (name, path) = self.place(name)?;
        match normalize(target).and_then(|target| self.members.get_key_value(&target)) {
            Some((target, member @ Member::File { .. })) => {
                fs_err::hard_link(self.root.join(target), path)?;
                self.members.insert(name, member.clone());
                Ok(())
            }
            _ => Err(self.refuse(&name, "is a hard link to no file in the archive")),
        }
    }

    pub fn finish(self) -> Result<BTreeMap<String, Member>> {
        for (name, member) in &self.members {
            if let Member::Link { target } = member {
                let path = self.root.join(name);
                if path.is_dir() {
                    return Err(self.refuse(name, "is both a link and a folder"));
                }
                os::symlink(target, &path)?;
            }
        }
        Ok(self.members)
    }

    /// Checks a name and makes its parents, as real folders.
    fn place(&mut self, raw: &str) -> Result<(String, PathBuf)> {
        self.count += 1;
        if self.count > self.limits.members {
            return Err(self.too_large(self.limits.members as u64, "members"));
        }
        let name = normalize(raw).ok_or_else(|| self.refuse(raw, "may lie outside the archive"))?;
        if self.members.contains_key(&name) {
            return Err(self.refuse(raw, "appears twice"));
        }
        if let Some((parent, _)) = name.rsplit_once('/') {
            fs_err::create_dir_all(self.root.join(parent))?;
        }
        let path = self.root.join(&name);
        Ok((name, path))
    }

    pub fn refuse(&self, member: &str, reason: &'static str) -> Error {
        Error::UnsafeMember {
            url: self.url.to_string(),
            member: member.into(),
            reason,
        }
    }

    pub fn unreadable(&self, source: impl Into<io::Error>) -> Error {
        Error::InvalidArchive {
            url: self.url.to_string(),
            source: source.into(),
        }
    }

    fn too_large(&self, limit: u64, unit: &'static str) -> Error {
        Error::TooLarge {
            url: self.url.to_string(),
            limit,
            unit,
        }
    }
}

fn first_step(path: &str) -> Option<(&str, &str)> {
    path.split_once('/')
        .or((!path.is_empty()).then_some((path, "")))
}
