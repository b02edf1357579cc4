//! The working directory and the environment.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use godot::classes::Os;
use godot::obj::Singleton;

use super::{Change, Part};

pub struct Process {
    directory: Option<PathBuf>,
    variables: Vec<(OsString, OsString)>,
}

impl Process {
    pub fn take() -> Self {
        Self {
            directory: env::current_dir().ok(),
            variables: env::vars_os().collect(),
        }
    }
}

impl Part for Process {
    fn restore(&mut self) -> Change {
        let mut change = Change::None;
        let has_moved = |own: &&PathBuf| env::current_dir().ok().as_ref() != Some(own);
        if let Some(own) = self.directory.as_ref().filter(has_moved) {
            change = env::set_current_dir(own).map_or(Change::Lasting, |()| Change::Undone);
        }
        let now: Vec<_> = env::vars_os().collect();
        if now != self.variables {
            let os = Os::singleton();
            for (name, _) in now.iter().filter(|pair| !self.variables.contains(pair)) {
                os.unset_environment(&*name.to_string_lossy());
            }
            for (name, value) in self.variables.iter().filter(|pair| !now.contains(pair)) {
                os.set_environment(&*name.to_string_lossy(), &*value.to_string_lossy());
            }
            // Their order may be another now.
            self.variables = env::vars_os().collect();
            change = change.max(Change::Undone);
        }
        change
    }
}
