//! Says which frames and places are in the user's own code, and names their files as reports do.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gdextest_protocol::suites::is_frameworks;
use gdextest_protocol::trace::{Frame, Place};

use crate::Project;
use crate::build::Built;
use crate::files::{relative, slashes};
use crate::library::Library;
use crate::project::{OwnCode, is_the_machines};

/// Code that gdext, godot-cpp and our SDKs generate has the line of the macro that made it.
const GENERATING: [&str; 4] = ["#[godot_api", "#[derive(", "#[gdextension", "GDCLASS("];
const GENERATED: [&str; 3] = ["__godot_", "__GDEXTEST_", "::virtual_fn"];

pub struct Sources {
    root: PathBuf,
    /// Where the project was when it was built, which is what debug information knows.
    built_in: PathBuf,
    library: Library,
    own_code: OwnCode,
    names: HashMap<String, Option<String>>,
    lines: HashMap<String, Vec<String>>,
}

impl Sources {
    pub fn new(project: &Project, built: &Built) -> Self {
        Self {
            root: project.root.clone(),
            built_in: built.root.clone().unwrap_or_else(|| project.root.clone()),
            library: built.library.clone(),
            own_code: project.own_code(),
            names: HashMap::new(),
            lines: HashMap::new(),
        }
    }

    pub fn rebase(&self, file: &mut String) {
        self.library.rebase(file);
        // CMake gives the compiler absolute paths.
        if let Ok(inside) = Path::new(file).strip_prefix(&self.built_in) {
            *file = slashes(inside);
        }
    }

    /// For a place that a macro gave. The engine's own are relative too, and do not exist here.
    pub fn is_own(&mut self, place: &Place) -> bool {
        let is_never_the_engines = place.file.contains("://") || place.file.ends_with(".rs");
        let name = self.name(&place.file);
        name.is_some_and(|name| is_never_the_engines || self.root.join(name).is_file())
    }

    pub fn own(&mut self, mut frame: Frame) -> Option<Frame> {
        let is_ours = frame.function.starts_with("gdextest::");
        if frame.place.line == 0
            || is_ours
            || GENERATED.iter().any(|part| frame.function.contains(part))
        {
            return None;
        }
        // Under `-ffile-prefix-map=ROOT=.`, both the compiler's folder and the file count from the root.
        if let Some((_, file)) = frame
            .place
            .file
            .rsplit_once("/./")
            .filter(|_| frame.place.file.starts_with("./"))
        {
            frame.place.file = file.to_owned();
        }
        self.rebase(&mut frame.place.file);
        frame.place.file = self.name(&frame.place.file)?;
        let read = |file: &String| {
            let text = std::fs::read(self.root.join(file)).unwrap_or_default();
            String::from_utf8_lossy(&text)
                .lines()
                .map(str::to_owned)
                .collect()
        };
        let lines = self
            .lines
            .entry(frame.place.file.clone())
            .or_insert_with_key(read);
        let line = lines
            .get(frame.place.line as usize - 1)
            .map_or("", |line| line.trim());
        let is_generated =
            !line.contains("fn ") && GENERATING.iter().any(|start| line.starts_with(start));
        // No other line says whose `OnReady` field could not be filled.
        (!is_generated || frame.function.ends_with("::__before_ready")).then_some(frame)
    }

    fn name(&mut self, file: &str) -> Option<String> {
        if file.contains("://") {
            return (!is_frameworks(file)).then(|| file.to_owned());
        }
        if let Some(known) = self.names.get(file) {
            return known.clone();
        }
        let moved = self.beside_root(file);
        let name = || {
            self.own_code
                .name(Path::new(moved.as_deref().unwrap_or(file)))
        };
        self.names
            .entry(file.to_owned())
            .or_insert_with(name)
            .clone()
    }

    /// Leaves out the folder in which cargo or rustc keeps a dependency, or the way to the project.
    pub fn shorten(&self, mut place: Place) -> Place {
        let file = place.file.replace('\\', "/");
        let inside = [
            "/registry/src/",
            "/git/checkouts/",
            "/rustc/",
            "/rustlib/src/",
        ]
        .iter()
        .find_map(|folder| file.split_once(folder)?.1.split_once('/'));
        place.file = match inside {
            Some((_, inside)) => inside.to_owned(),
            None => self.beside_root(&file).unwrap_or(file),
        };
        place
    }

    /// For a file outside the root that has come along with the project, wherever that was built.
    fn beside_root(&self, file: &str) -> Option<String> {
        let file =
            Some(Path::new(file)).filter(|file| file.is_absolute() && !is_the_machines(file))?;
        let way = relative(file, &self.built_in);
        self.root.join(&way).is_file().then(|| slashes(&way))
    }
}
