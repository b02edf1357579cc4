//! Reads the counts of C++. The compiler leaves a `.gcno` file of notes beside each object, and the
//! library adds its counts to a `.gcda` file of the same name.

use std::path::{Component, Path, PathBuf};

use gdextest_fixture::owned;
use gdextest_supervisor::CannotStart;
use serde::Deserialize;

use super::error::{Error, Result};
use super::gcov_tool::{Compiler, GcovTool};
use super::own_lines::FileCounts;

/// The `.gcda` files that a library writes. Its folder may also hold objects that it no longer has.
pub fn data_files(library: &Path) -> Result<Vec<PathBuf>> {
    let bytes = fs_err::read(library)?;
    let path_at = |end: usize| {
        let start = memchr::memrchr(0, &bytes[..end]).map_or(0, |zero| zero + 1);
        // What lies before it need not end in a zero.
        let mut paths = (start..end).filter_map(|start| str::from_utf8(&bytes[start..end]).ok());
        let is_whole = |path: &&str| {
            Path::new(path).is_absolute() && Path::new(&format!("{path}.gcno")).is_file()
        };
        Some(PathBuf::from(format!("{}.gcda", paths.find(is_whole)?)))
    };
    let ends = memchr::memmem::find_iter(&bytes, b".gcda\0");
    let mut files: Vec<PathBuf> = ends.filter_map(path_at).collect();
    files.sort();
    files.dedup();
    Ok(files)
}

/// The objects of one library, for one run.
pub struct Objects {
    tool: GcovTool,
    /// Holds each object's notes under its number.
    folder: PathBuf,
    data_files: Vec<PathBuf>,
}

/// The name of an object's notes in a folder of ours.
pub fn notes_name(number: usize) -> String {
    format!("{number}.gcno")
}

impl Objects {
    /// Copies the notes from `stored` to `folder`, where no later build can change them.
    pub fn open(data_files: Vec<PathBuf>, stored: &Path, folder: PathBuf) -> Result<Self> {
        fs_err::create_dir_all(&folder)?;
        for name in (0..data_files.len()).map(notes_name) {
            fs_err::copy(stored.join(&name), folder.join(&name))?;
        }
        let file = stored.join(notes_name(0));
        let compiler = Compiler::of_notes(&fs_err::read(&file)?).ok_or(Error::Unreadable {
            file,
            reason: "it holds no notes of GCC or Clang".to_owned(),
        })?;
        Ok(Self {
            tool: GcovTool::find(compiler)?,
            folder,
            data_files,
        })
    }

    /// `counts` is the folder that the engines had as `GCOV_PREFIX`.
    pub fn read(&self, counts: &Path) -> Result<Vec<FileCounts>> {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let read_from = |first: usize| -> Result<Vec<_>> {
            let numbers = (first..self.data_files.len()).step_by(threads);
            numbers.map(|n| self.read_object(n, counts)).collect()
        };
        std::thread::scope(|scope| {
            let start = |first| scope.spawn(move || read_from(first));
            let mut files = Vec::new();
            for thread in (0..threads).map(start).collect::<Vec<_>>() {
                let read = thread.join();
                let objects = read.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                files.extend(objects.into_iter().flatten());
            }
            Ok(files)
        })
    }

    fn read_object(&self, number: usize, counts: &Path) -> Result<Vec<FileCounts>> {
        let is_below_root =
            |part: &Component| !matches!(part, Component::Prefix(_) | Component::RootDir);
        let inner: PathBuf = self.data_files[number]
            .components()
            .filter(is_below_root)
            .collect();
        let (written, notes) = (counts.join(inner), notes_name(number));
        let data = self.folder.join(&notes).with_extension("gcda");
        let has_run = written.exists();
        owned::remove(&data)?;
        if has_run {
            fs_err::copy(&written, &data)?;
        }
        let mut command = self.tool.command();
        command.current_dir(&self.folder);
        command.args(match self.tool.compiler {
            Compiler::Gcc(_) => &["--json-format", "--stdout"][..],
            Compiler::Clang => &["--intermediate-format"],
        });
        let output = command.arg(&notes).output();
        let output = output.map_err(|error| CannotStart::new(&command, &error))?;
        let unreadable = |reason: String| Error::Unreadable {
            file: written.clone(),
            reason,
        };
        // Both tools take a damaged file for one of zeros, and only say so.
        let complaint = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() || has_run && !complaint.trim().is_empty() {
            return Err(unreadable(complaint.into_owned()));
        }
        match self.tool.compiler {
            Compiler::Gcc(_) => from_json(&output.stdout).map_err(|e| unreadable(e.to_string())),
            Compiler::Clang => {
                let text = fs_err::read(self.folder.join(notes + ".gcov"))?;
                let files = from_text(&String::from_utf8_lossy(&text));
                files.ok_or_else(|| unreadable("llvm-cov wrote an unknown format".to_owned()))
            }
        }
    }
}

fn from_json(json: &[u8]) -> serde_json::Result<Vec<FileCounts>> {
    #[derive(Deserialize)]
    struct Object {
        #[serde(default)]
        current_working_directory: PathBuf,
        files: Vec<File>,
    }
    #[derive(Deserialize)]
    struct File {
        file: PathBuf,
        lines: Vec<Line>,
    }
    #[derive(Deserialize)]
    struct Line {
        line_number: u32,
        /// gcov works counts out from each other, and a `longjmp` or a thread can make one negative.
        count: i64,
    }
    let object: Object = serde_json::from_slice(json)?;
    let count = |line: &Line| (line.line_number, line.count.try_into().unwrap_or(0));
    let convert = |file: &File| {
        let path = object.current_working_directory.join(&file.file);
        (path, file.lines.iter().map(count).collect())
    };
    Ok(object.files.iter().map(convert).collect())
}

fn from_text(text: &str) -> Option<Vec<FileCounts>> {
    let mut files: Vec<FileCounts> = Vec::new();
    for line in text.lines() {
        if let Some(path) = line.strip_prefix("file:") {
            files.push((path.into(), Vec::new()));
        } else if let Some(fields) = line.strip_prefix("lcount:") {
            let (line, count) = fields.split_once(',')?;
            // A negative count is printed as one beyond that range.
            let count = count
                .parse::<i64>()
                .map_or(0, |count| count.max(0).unsigned_abs());
            files.last_mut()?.1.push((line.parse().ok()?, count));
        }
    }
    Some(files)
}
