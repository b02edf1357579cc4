//! The pictures of failed tests. Each attempt's go to scratch files, and those that a result names are
//! then moved to `attachments/` in the build folder, so that running a test again replaces none.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use gdextest_fixture::{owned, sha256};
use gdextest_protocol::attachment::{Attachment, Role};
use gdextest_protocol::results::TestResult;
use gdextest_screenshot::Image;

use crate::Project;
use crate::files::{relative, slashes};

const LONGEST_NAME: usize = 80;

pub struct Attachments {
    root: PathBuf,
    folder: PathBuf,
    scratch: PathBuf,
    added: usize,
    /// By the scratch file. A result comes by twice: in its event, and at the end of the run.
    moved: HashMap<String, Attachment>,
}

impl Attachments {
    pub fn new(project: &Project, scratch: &Path) -> Self {
        Self {
            root: project.root.clone(),
            folder: project.build_dir().join("attachments"),
            scratch: scratch.join("attachments"),
            added: 0,
            moved: HashMap::new(),
        }
    }

    /// Removes what earlier runs kept of these tests. Those of another shard stay.
    pub fn forget(&self, ids: impl Iterator<Item = String>) {
        let Ok(kept) = self.folder.read_dir() else {
            return;
        };
        let kept: HashSet<_> = kept.flatten().map(|entry| entry.path()).collect();
        let folders = ids
            .take_while(|_| !kept.is_empty())
            .map(|id| self.folder.join(plain(&id)));
        // One that stays is only clutter, since no result names it.
        (folders.filter(|folder| kept.contains(folder)))
            .for_each(|folder| drop(owned::remove(&folder)));
    }

    pub(super) fn add(&mut self, name: &str, role: Role, image: &Image) -> io::Result<Attachment> {
        self.added += 1;
        let file = self.scratch.join(format!("{}.png", self.added));
        fs_err::create_dir_all(&self.scratch)?;
        fs_err::write(&file, image.to_png()?)?;
        Ok(Attachment {
            name: name.to_owned(),
            role,
            path: slashes(&file),
            content_type: "image/png".to_owned(),
        })
    }

    pub fn publish(&mut self, result: &mut TestResult) {
        if result.attachments.is_empty() {
            return;
        }
        let folder = self.folder.join(plain(&result.id()));
        let mut times: HashMap<String, usize> = HashMap::new();
        let mut before = None;
        result.attachments.retain_mut(|attachment| {
            let Attachment {
                name, role, path, ..
            } = attachment.clone();
            // One comparison's pictures come in the order of their roles.
            let goes_on = before
                .replace((name.clone(), role))
                .is_some_and(|(last, of_last)| last == name && of_last < role);
            let time = times.entry(name.clone()).or_default();
            *time += usize::from(!goes_on);
            if let Some(moved) = self.moved.get(&path) {
                attachment.clone_from(moved);
                return true;
            }
            if *time > 1 {
                attachment.name = format!("{name} {time}");
            }
            let end = match role {
                Role::Expected => ".expected",
                Role::Actual => ".actual",
                Role::Difference => ".difference",
                Role::Other => "",
            };
            let file = folder.join(format!(
                "{}{end}.png",
                plain(&attachment.name.replace(' ', "-"))
            ));
            attachment.path = slashes(&relative(&file, &self.root));
            let is_moved = fs_err::create_dir_all(&folder)
                .and_then(|()| fs_err::rename(&path, file))
                .is_ok();
            self.moved
                .extend(is_moved.then(|| (path, attachment.clone())));
            is_moved
        });
    }
}

/// A file name that every system allows, and that no other text gives.
fn plain(text: &str) -> String {
    let is_kept = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    let letters = text
        .chars()
        .map(|letter| if is_kept(letter) { letter } else { '_' });
    let name: String = letters.take(LONGEST_NAME).collect();
    match name.trim_matches('.') {
        name if name == text && !name.is_empty() => name.to_owned(),
        name => format!("{name}-{}", &sha256(text)[..8]),
    }
}
