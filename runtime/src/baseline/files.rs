//! The files in `res://` and `user://`, which belong to this process alone.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use gdextest_protocol::picture::SHADER_CACHES;
use godot::classes::ProjectSettings;
use godot::init::is_editor_hint;
use godot::obj::Singleton;

use self::notice::Notice;
use super::{Change, Part};
use crate::render;

/// A saved file may be written again within one tick of the clock, so small ones are compared whole.
const MAX_COMPARED: u64 = 64 * 1024;

#[derive(PartialEq)]
enum Entry {
    Folder,
    Content(Vec<u8>),
    Stamp(u64, Option<SystemTime>),
}

type Listing = BTreeMap<PathBuf, Entry>;

pub struct Files {
    project: PathBuf,
    user: PathBuf,
    listing: Listing,
    /// Without it, the folders are listed after every test.
    notice: Option<Notice>,
}

impl Files {
    pub fn take() -> Self {
        let path = |name| {
            ProjectSettings::singleton()
                .globalize_path(name)
                .to_string()
                .into()
        };
        let mut files = Self {
            project: path("res://"),
            user: path("user://"),
            listing: Listing::new(),
            notice: None,
        };
        files.listing = files.list();
        let folders = (files.listing.iter()).filter(|(_, entry)| **entry == Entry::Folder);
        files.notice = Notice::new(folders.map(|(path, _)| path.as_path()));
        files
    }

    fn list(&self) -> Listing {
        let mut listing = Listing::new();
        for folder in [&self.project, &self.user] {
            self.add_folder(folder, &mut listing);
        }
        listing
    }

    fn add_folder(&self, folder: &Path, listing: &mut Listing) {
        let Ok(children) = fs::read_dir(folder) else {
            return;
        };
        listing.insert(folder.to_owned(), Entry::Folder);
        let is_users = folder.starts_with(&self.user);
        // The engine keeps its caches there.
        let is_cache = |name: OsString| match is_users {
            true => {
                render::is_on()
                    && folder == self.user
                    && SHADER_CACHES.iter().any(|cache| name == *cache)
            }
            false => name == ".godot",
        };
        let children = children
            .flatten()
            .filter(|child| !is_cache(child.file_name()));
        for (path, about) in
            children.filter_map(|child| Some((child.path(), child.metadata().ok()?)))
        {
            if about.is_dir() {
                self.add_folder(&path, listing);
                continue;
            }
            let is_compared = is_users && about.is_file() && about.len() <= MAX_COMPARED;
            let content = is_compared.then(|| fs::read(&path).ok()).flatten();
            let stamp = Entry::Stamp(about.len(), about.modified().ok());
            listing.insert(path, content.map_or(stamp, Entry::Content));
        }
    }
}

impl Part for Files {
    fn restore(&mut self) -> Change {
        if self
            .notice
            .as_mut()
            .is_some_and(|notice| !notice.has_come())
        {
            return Change::None;
        }
        let now = self.list();
        let is_lost = |(path, entry)| now.get(path) != Some(entry);
        let mut change = Change::lasting_if(self.listing.iter().any(is_lost));
        // Backwards, so that a folder comes after what is in it.
        for (path, entry) in
            (now.iter().rev()).filter(|(path, _)| !self.listing.contains_key(*path))
        {
            // The editor remembers the files that it has seen.
            let may_remove = !is_editor_hint() || path.starts_with(&self.user);
            let is_removed = may_remove
                && match entry {
                    Entry::Folder => fs::remove_dir(path).is_ok(),
                    _ => fs::remove_file(path).is_ok(),
                };
            change = change
                .max(Change::Undone)
                .max(Change::lasting_if(!is_removed));
        }
        change
    }
}

#[cfg(target_os = "linux")]
mod notice {
    use std::path::Path;

    use inotify::{Inotify, WatchMask};

    /// The system's word that something was written in some folders.
    pub struct Notice(Inotify);

    impl Notice {
        pub fn new<'a>(folders: impl Iterator<Item = &'a Path>) -> Option<Self> {
            let writes =
                WatchMask::CREATE | WatchMask::DELETE | WatchMask::MODIFY | WatchMask::MOVE;
            let inotify = Inotify::init().ok()?;
            for folder in folders {
                inotify.watches().add(folder, writes).ok()?;
            }
            Some(Self(inotify))
        }

        pub fn has_come(&mut self) -> bool {
            let (mut buffer, mut has_come) = ([0; 4096], false);
            while self.0.read_events(&mut buffer).is_ok() {
                has_come = true;
            }
            has_come
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod notice {
    use std::path::Path;

    pub enum Notice {}

    impl Notice {
        pub fn new<'a>(_: impl Iterator<Item = &'a Path>) -> Option<Self> {
            None
        }

        pub fn has_come(&mut self) -> bool {
            match *self {}
        }
    }
}
