//! Writes files into the user's project, keeps what they replace, and says what it did.

use std::path::Path;

use crate::Ui;
use crate::build::sdk::Sdk;
use crate::files::{relative, slashes, write_atomically};
use crate::setup::error::Result;

pub struct Writer<'a> {
    pub root: &'a Path,
    pub force: bool,
    pub ui: &'a mut dyn Ui,
}

impl Writer<'_> {
    pub fn say(&mut self, verb: &str, path: &Path) {
        self.ui
            .note(&format!("{verb} {}", slashes(&relative(path, self.root))));
    }

    /// Moves a file out of the way, under a name that is free.
    pub fn back_up(&mut self, path: &Path) -> Result<()> {
        let names = (1..).map(|number| {
            path.with_added_extension(if number == 1 {
                "bak".to_owned()
            } else {
                format!("bak{number}")
            })
        });
        if let Some(backup) = names
            .into_iter()
            .find(|name| !name.exists())
            .filter(|_| path.exists())
        {
            fs_err::rename(path, &backup)?;
            self.say("kept the old file as", &backup);
        }
        Ok(())
    }

    pub fn create(&mut self, path: &Path, text: &str) -> Result<()> {
        if std::fs::read_to_string(path).is_ok_and(|old| old == text) {
            return Ok(());
        }
        if path.exists() && !self.force {
            self.say("--force would replace", path);
            return Ok(());
        }
        self.back_up(path)?;
        write_atomically(path, text.as_bytes())?;
        self.say("wrote", path);
        Ok(())
    }

    pub fn install(&mut self, sdk: &Sdk, folder: &Path) -> Result<()> {
        if self.force && Sdk::is_copy(folder) {
            sdk.compare(folder)
                .edited
                .iter()
                .try_for_each(|path| self.back_up(&folder.join(path)))?;
        }
        let differences = sdk.install(folder)?;
        if !differences.outdated.is_empty() {
            self.say("wrote the SDK, for you to commit, to", folder);
        }
        differences.edited.iter().for_each(|path| {
            self.say("kept your edits; --force would replace", &folder.join(path))
        });
        Ok(())
    }
}
