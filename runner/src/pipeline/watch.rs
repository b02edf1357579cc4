//! Waits for the user to save something that a run depends on.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use gdextest_fixture::Skipped;
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use walkdir::WalkDir;

use super::error::Result;
use crate::Project;
use crate::build::cargo::{CargoFlags, Crate};
use crate::build::native_tests;
use crate::build::own::OwnBuild;
use crate::files::resolve;

/// Editors save in several steps; a change is over when they have been still for this long.
const STILL: Duration = Duration::from_millis(20);

pub struct Watcher {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    watched: HashSet<PathBuf>,
    skipped: Skipped,
    /// The project's own build may write its libraries anywhere.
    ignores_libraries: bool,
}

impl Watcher {
    pub fn new() -> Result<Self> {
        let (sender, events) = mpsc::channel();
        Ok(Self {
            watcher: notify::recommended_watcher(sender)?,
            events,
            watched: HashSet::new(),
            skipped: Skipped::default(),
            ignores_libraries: false,
        })
    }

    /// Called before each run, so that a save during the run is seen. `outputs` are the run's own files.
    pub fn cover(&mut self, project: &Project, outputs: &[PathBuf]) -> Result<()> {
        self.skipped = project.skipped();
        let outputs = outputs
            .iter()
            .map(PathBuf::as_path)
            // These two may be redirected to files in the project.
            .chain(["/dev/stdout", "/dev/stderr"].map(std::path::Path::new))
            .flat_map(std::path::absolute)
            .map(|path| resolve(&path));
        self.skipped.0.extend(
            outputs
                .chain([project.fixture_dir(&project.config.fixture)])
                .chain(
                    project
                        .config
                        .cpp
                        .library
                        .as_ref()
                        .map(|library| project.path(library)),
                ),
        );
        let mut roots = vec![project.root.clone()];
        roots.extend(project.godot_project());
        self.ignores_libraries = !native_tests::exist(project);
        if self.ignores_libraries {
            if let Ok(OwnBuild::Cargo(manifest, _)) =
                OwnBuild::choose(project, CargoFlags::default())
            {
                roots.push(manifest.with_file_name(""));
            }
        } else if let Ok(found) = Crate::inspect(project, CargoFlags::default()) {
            roots.push(found.package.workspace_root);
            roots.extend(found.package.path_dependencies);
            self.skipped.0.push(found.package.build_dir);
        }
        self.watched.retain(|folder| folder.is_dir());
        // Folder by folder, since a recursive watch would take in all of `target/`.
        for root in roots {
            let walk = WalkDir::new(root)
                .follow_links(true)
                .into_iter()
                .filter_entry(|entry| !self.skipped.holds(entry));
            for entry in walk.flatten().filter(|entry| entry.file_type().is_dir()) {
                if self.watched.insert(entry.path().to_owned()) {
                    self.watcher
                        .watch(entry.path(), RecursiveMode::NonRecursive)?;
                }
            }
        }
        Ok(())
    }

    /// Gives a file that changed.
    pub fn wait(&mut self) -> Result<PathBuf> {
        loop {
            let event = self
                .events
                .recv()
                .map_err(|_| notify::Error::generic("the watcher stopped"))??;
            if let Some(path) = self.saved(event) {
                while let Ok(Ok(event)) = self.events.recv_timeout(STILL) {
                    self.saved(event);
                }
                return Ok(path);
            }
        }
    }

    fn saved(&mut self, event: Event) -> Option<PathBuf> {
        match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => {}
            EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)) => return None,
            // A folder that is made again needs a new watch.
            EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                event.paths.iter().for_each(|path| {
                    self.watched.remove(path);
                })
            }
            _ => {}
        }
        event.paths.into_iter().find(|path| self.matters(path))
    }

    /// Not what a run or its build writes, and not an editor's scratch files.
    fn matters(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_scratch = (name.starts_with(['.', '#'])
            && name != crate::config::FILE_NAME
            && !name.ends_with(".json"))
            || (self.ignores_libraries && name.ends_with(std::env::consts::DLL_SUFFIX))
            || ["~", ".log", ".o", ".os", ".obj", ".a", ".pyc"]
                .iter()
                .any(|end| name.ends_with(end));
        let is_ours = self
            .skipped
            .0
            .iter()
            .any(|skipped| path.starts_with(skipped) || skipped.starts_with(path));
        // Cargo makes its folder under a passing name, such as `targetAbC123`.
        let is_cargos = name == "Cargo.lock"
            || (name.starts_with("target") && !name.contains('.') && !path.exists());
        !is_scratch && !is_ours && !is_cargos && !path.join("CMakeCache.txt").exists()
    }
}
