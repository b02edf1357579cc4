//! `--update-snapshots`: gathers new pictures during the run, and stores them after it.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use gdextest_protocol::results::{Results, Status, TestResult};
use gdextest_protocol::text::count;
use gdextest_screenshot::Image;
use walkdir::{DirEntry, WalkDir};

use super::stored::{FOLDER, Stored};
use crate::config::FILE_NAME;
use crate::files::{relative, resolve, slashes, write_atomically};
use crate::{Project, Ui};

pub struct Update {
    folder: PathBuf,
    /// By their paths in lower case, since names that differ only in case are one file on some systems.
    used: BTreeMap<String, Use>,
}

struct Use {
    stored: Stored,
    /// The ids of the tests that check it, in order.
    tests: Vec<String>,
    /// What has changed, and the file that has the new picture meanwhile.
    new: Option<(String, PathBuf)>,
}

fn key(file: &Path) -> String {
    slashes(file).to_lowercase()
}

impl Update {
    pub fn new(scratch: &Path) -> Self {
        Self {
            folder: scratch.join("updates"),
            used: BTreeMap::new(),
        }
    }

    /// `new` says what has changed, unless the stored picture still passes.
    pub(super) fn use_first(
        &mut self,
        stored: Stored,
        test: &str,
        new: Option<(String, &Image)>,
    ) -> io::Result<()> {
        let file = self.folder.join(format!("{}.png", self.used.len()));
        if let Some((_, image)) = &new {
            write_atomically(&file, &image.to_small_png()?)?;
        }
        let (tests, new) = (vec![test.to_owned()], new.map(|(change, _)| (change, file)));
        self.used
            .insert(key(&stored.file), Use { stored, tests, new });
        Ok(())
    }

    /// If the run has checked this picture before, gives the test that did and what the picture is to be.
    pub(super) fn use_again(
        &mut self,
        stored: &Stored,
        test: &str,
    ) -> io::Result<Option<(String, Image)>> {
        let Some(known) = self.used.get_mut(&key(&stored.file)) else {
            return Ok(None);
        };
        if known.stored.file != stored.file {
            let other = &known.stored.shown;
            return Err(io::Error::other(format!(
                "its name differs from {other} only in letter case"
            )));
        }
        known.tests.push(test.to_owned());
        let file = known.new.as_ref().map_or(&stored.file, |(_, file)| file);
        Ok(Some((
            known.tests[0].clone(),
            Image::from_png(&fs_err::read(file)?)?,
        )))
    }

    /// `ran_all` says that nothing was left out by the selection. `file_of` finds a result's source file.
    pub fn finish(
        self,
        project: &Project,
        results: &Results,
        ran_all: bool,
        file_of: impl Fn(&TestResult) -> PathBuf,
        ui: &mut dyn Ui,
    ) -> io::Result<()> {
        let others = || {
            results
                .results
                .iter()
                .filter(|result| result.status != Status::Pass)
        };
        let not_passed: HashSet<String> = others().map(TestResult::id).collect();
        let mut written = 0;
        for Use { stored, tests, new } in self.used.values() {
            let Some((change, file)) = new else { continue };
            // A test that went wrong may have drawn the wrong thing.
            if let Some(test) = tests.iter().find(|test| not_passed.contains(*test)) {
                ui.note(&format!(
                    "did not store {}, since `{test}` did not pass",
                    stored.shown
                ));
                continue;
            }
            stored.write(&fs_err::read(file)?)?;
            ui.note(&format!("stored {}: {change}", stored.shown));
            written += 1;
        }
        ui.note(&format!(
            "stored {} of the {} that the tests checked",
            written,
            count(self.used.len(), "picture")
        ));
        if !ran_all {
            ui.note("only a run of all tests can list the pictures that none uses");
            return Ok(());
        }
        // A test that stopped early, or never ran, may use any picture beside it.
        let in_doubt: HashSet<PathBuf> = (others().filter(|result| result.is_test()))
            .filter_map(|result| Some(resolve(file_of(result).parent()?).join(FOLDER)))
            .collect();
        for file in stored_files(project).filter(|file| !self.used.contains_key(&key(file))) {
            let shown = slashes(&relative(&file, &project.root));
            ui.note(
                &match file.ancestors().any(|folder| in_doubt.contains(folder)) {
                    true => {
                        format!("no test that passed uses {shown}; a failed or skipped one may")
                    }
                    false => format!("no test uses {shown}, so it can be deleted"),
                },
            );
        }
        Ok(())
    }
}

/// Those of other projects inside this one, and copies in build folders, are left out.
fn stored_files(project: &Project) -> impl Iterator<Item = PathBuf> {
    let game = project.godot_project().map(|game| resolve(&game));
    let roots = [project.root.clone()]
        .into_iter()
        .chain(game.filter(|game| !game.starts_with(&project.root)));
    let is_own = |entry: &DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        let is_apart = || {
            gdextest_fixture::owned::is_ours(path)
                || [FILE_NAME, "CACHEDIR.TAG"]
                    .iter()
                    .any(|mark| path.join(mark).exists())
        };
        entry.depth() == 0
            || !(name.starts_with('.')
                || name == "node_modules"
                || (entry.file_type().is_dir() && is_apart()))
    };
    let is_picture = |file: &PathBuf| {
        file.extension().is_some_and(|end| end == "png") && file.iter().any(|part| part == FOLDER)
    };
    roots
        .flat_map(move |root| {
            WalkDir::new(root)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(is_own)
        })
        .flatten()
        .map(DirEntry::into_path)
        .filter(is_picture)
}
