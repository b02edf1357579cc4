//! Finds the sources and attachments that results name. A result file may come from anywhere, and
//! the HTML report goes to others, so nothing is read outside the project or that file's own folder.

use std::io::Read;
use std::path::{Path, PathBuf};

use gdextest_report::{Absent, Files};

use crate::Project;
use crate::files::{is_special, resolve};

/// The ends of the names whose lines are shown. That keeps out `.env`, `.git/config` and keys.
const CODE: &str = "c c++ cc cjs cpp cppm cs cts cxx gd gdshader gdshaderinc glsl h h++ hh hpp hxx inc \
                    inl ipp js jsx mjs mm mts rs tpp tres ts tscn tsx";

pub struct NamedFiles {
    root: PathBuf,
    /// Where `res://` leads.
    game: PathBuf,
    /// The root, and the folders of the config that may lie outside it.
    project_folders: Vec<PathBuf>,
    /// The folder of each result file, after the number of entries up to that file's last.
    result_folders: Vec<(usize, Option<PathBuf>)>,
}

impl NamedFiles {
    pub fn of(project: &Project) -> Self {
        let root = project.root.clone();
        let game = project.godot_project().unwrap_or_else(|| root.clone());
        let web_tests = project.path(&project.config.web.tests);
        Self {
            project_folders: vec![root.clone(), game.clone(), project.build_dir(), web_tests],
            root,
            game,
            result_folders: Vec::new(),
        }
    }

    /// Merging needs no project, so a broken config only leaves its folders unknown.
    pub fn around(start: &Path) -> Self {
        Project::open(start).map_or_else(
            |_| {
                let root = Project::find_root(start).unwrap_or_else(|_| start.to_owned());
                Self {
                    project_folders: vec![root.clone()],
                    game: root.clone(),
                    root,
                    result_folders: Vec::new(),
                }
            },
            |project| Self::of(&project),
        )
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Says that the next `entries` of the results came from this file.
    pub(super) fn add_result_file(&mut self, file: &Path, entries: usize) {
        let before = self.result_folders.last().map_or(0, |(end, _)| *end);
        let file = std::path::absolute(file).ok().filter(|it| !is_special(it));
        let folder = file.and_then(|file| Some(resolve(file.parent()?)));
        self.result_folders.push((before + entries, folder));
    }

    fn result_folder(&self, entry: usize) -> Option<&PathBuf> {
        let place = (self.result_folders).partition_point(|(end, _)| *end <= entry);
        self.result_folders.get(place)?.1.as_ref()
    }

    /// A file must be in an allowed folder both as it is named, and once links are followed.
    fn first_allowed(
        &self,
        entry: usize,
        candidates: impl IntoIterator<Item = PathBuf>,
    ) -> Result<PathBuf, Absent> {
        let folders = || self.project_folders.iter().chain(self.result_folder(entry));
        let mut absent = Absent::Missing;
        let is_inside = |file: &Path| folders().any(|folder| file.starts_with(folder));
        for named in candidates {
            // On Windows, only looking for a file can already call another machine.
            match is_inside(&named).then(|| dunce::canonicalize(&named)) {
                Some(Ok(file)) if is_inside(&file) && file.is_file() => return Ok(file),
                Some(Ok(file)) if is_inside(&file) => {}
                Some(Err(_)) => {}
                _ => absent = Absent::Outside,
            }
        }
        Err(absent)
    }
}

impl Files for NamedFiles {
    fn source(&self, entry: usize, file: &str) -> Result<PathBuf, Absent> {
        let (folder, file) = match file.strip_prefix("res://") {
            Some(inside) => (&self.game, inside),
            None => (&self.root, file),
        };
        let folders = [folder].into_iter().chain(self.result_folder(entry));
        let found = self.first_allowed(entry, folders.map(|folder| folder.join(file)))?;
        let end = found.extension().unwrap_or_default();
        let is_code = (CODE.split_whitespace()).any(|known| end.eq_ignore_ascii_case(known));
        is_code.then_some(found).ok_or(Absent::Unreadable)
    }

    /// A shard's own copy comes first: the project may hold another run's file of the same name.
    fn attachment(&self, entry: usize, path: &str) -> Result<PathBuf, Absent> {
        // Where the result file was written into the build folder, and copied with what lay beside it.
        let in_build = path.find("/attachments/").map(|slash| &path[slash + 1..]);
        let beside = self.result_folder(entry).into_iter().flat_map(|folder| {
            let paths = [path].into_iter().chain(in_build);
            paths.map(|path| folder.join(path))
        });
        self.first_allowed(entry, beside.chain([self.root.join(path)]))
    }

    fn read(&self, file: &Path, most_bytes: usize) -> Result<Vec<u8>, Absent> {
        let mut bytes = Vec::new();
        std::fs::File::open(file)
            .and_then(|file| file.take(most_bytes as u64 + 1).read_to_end(&mut bytes))
            .map_err(|_| Absent::Unreadable)?;
        match bytes.len() > most_bytes {
            true => Err(Absent::TooLarge),
            false => Ok(bytes),
        }
    }
}
