//! The engine's environment: private folders, a fixed locale and time zone, and little else.

use std::path::{Path, PathBuf};
use std::process::Command;

use gdextest_protocol::select::wildcard_match;
use tempfile::TempDir;

use super::blender;
use crate::files::{relative, write_atomically};

/// What programs need in order to start at all, and what sanitizers, coverage and backtraces read.
const PASSED: &str = "PATH TMPDIR TMP TEMP LD_LIBRARY_PATH DYLD_* NIX_LD NIX_LD_LIBRARY_PATH \
                      RUST_BACKTRACE RUST_LIB_BACKTRACE RUST_LOG LLVM_PROFILE_FILE *SAN_OPTIONS \
                      SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT";

/// Godot has no flag for `user://`; these move it, with the editor's settings and caches.
const FOLDERS: [(&str, &str); 8] = [
    ("HOME", ""),
    ("USERPROFILE", ""),
    ("XDG_DATA_HOME", "data"),
    ("APPDATA", "data"),
    ("XDG_CONFIG_HOME", "config"),
    ("XDG_CACHE_HOME", "cache"),
    ("LOCALAPPDATA", "cache"),
    ("XDG_STATE_HOME", "state"),
];

/// The folder beside the scratch folder that outlasts a run.
const EDITOR_DOCS: &str = "editor-docs";

fn copy_editor_docs(from: &Path, to: &Path) -> std::io::Result<()> {
    let files = walkdir::WalkDir::new(from).into_iter().flatten();
    for file in files
        .filter(|file| wildcard_match("editor_doc_cache*.res", &file.file_name().to_string_lossy()))
    {
        write_atomically(
            &to.join(relative(file.path(), from)),
            &fs_err::read(file.path())?,
        )?;
    }
    Ok(())
}

#[derive(Clone, Debug)]
pub struct Environment {
    /// Holds one home folder for each running process.
    pub scratch: PathBuf,
    /// Patterns of further variables to pass on. They win over the fixed ones.
    pub pass: Vec<String>,
    pub language: &'static str,
    pub time_zone: &'static str,
    pub blender: Option<PathBuf>,
    /// Where a library that was built for coverage puts its counts. A relative path is in the
    /// process's home, and goes with that.
    pub counts: Option<PathBuf>,
}

impl Environment {
    pub fn new(scratch: &Path, pass: &[String]) -> Self {
        Self {
            scratch: scratch.to_owned(),
            pass: pass.to_vec(),
            language: "en_US.UTF-8",
            time_zone: "UTC",
            blender: None,
            counts: None,
        }
    }

    /// For a process that runs no test, and whose counts nobody reads.
    pub fn unmeasured(&self) -> Self {
        Self {
            counts: (self.counts.as_ref()).map(|_| "counts".into()),
            ..self.clone()
        }
    }

    /// Gives a new editor the class reference that an earlier one built, which saves it a second.
    /// The editor itself checks that the file is for its version.
    pub fn lend_editor_docs(&self, home: &Path) -> std::io::Result<()> {
        copy_editor_docs(&self.scratch.with_file_name(EDITOR_DOCS), home)
    }

    /// Only after a clean end, when the file is whole.
    pub fn keep_editor_docs(&self, home: &Path) -> std::io::Result<()> {
        copy_editor_docs(home, &self.scratch.with_file_name(EDITOR_DOCS))
    }

    /// Gives the process a new home folder, which is removed when the result is dropped.
    pub fn apply(&self, command: &mut Command) -> std::io::Result<TempDir> {
        fs_err::create_dir_all(&self.scratch)?;
        let home = tempfile::Builder::new()
            .prefix("home-")
            .tempdir_in(&self.scratch)?;
        command.env_clear().envs([
            ("LANG", self.language),
            ("LC_ALL", "C.UTF-8"),
            ("TZ", self.time_zone),
        ]);
        command.envs(std::env::vars_os().filter(|(name, _)| {
            let name = name.to_string_lossy().to_uppercase();
            let mut patterns = PASSED
                .split_whitespace()
                .chain(self.pass.iter().map(String::as_str));
            patterns.any(|pattern| wildcard_match(&pattern.to_uppercase(), &name))
        }));
        // These report each place once in a process, so a second test would pass there unless the
        // first had ended the process. An abort gives the runtime the stack. The summary is what marks a report in the output.
        for name in ["UBSAN_OPTIONS", "TSAN_OPTIONS"] {
            let own = std::env::var(name).unwrap_or_default();
            command.env(
                name,
                format!("halt_on_error=1:abort_on_error=1:{own}:print_summary=1"),
            );
        }
        if let Some(folder) = &self.counts {
            let folder = home.path().join(folder);
            // A file for each process and library. With `%c`, the counters live in that file.
            command
                .env("LLVM_PROFILE_FILE", folder.join("%p-%m%c.profraw"))
                .env("GCOV_PREFIX", folder)
                .env_remove("GCOV_PREFIX_STRIP");
        }
        // Last, so that no pattern can let a test at the user's real saves.
        for (name, folder) in FOLDERS {
            let folder: PathBuf = home.path().join(folder).components().collect();
            fs_err::create_dir_all(&folder)?;
            command.env(name, folder);
        }
        if let Some(program) = &self.blender {
            blender::write_editor_settings(program, home.path())?;
        }
        Ok(home)
    }
}
