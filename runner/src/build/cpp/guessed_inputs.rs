//! The sources and flags of a build that does not list them: all in the project that could be one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::sources;
use crate::Project;
use crate::build::inputs::Inputs;

/// The ends of the names of sources, and of the files that say how to build them.
const SOURCES: &str = "c c++ cc cpp cppm cxx def h h++ hh hpp hxx in inc inl ipp ixx m mm tcc tpp \
                       bazel build cmake lua makefile mk py sconscript sconstruct scsub sh";
const VARIABLES: [&str; 4] = ["CFLAGS", "CPPFLAGS", "CXXFLAGS", "LDFLAGS"];
/// CMake reads the variables once, and then goes by these.
const CMAKE_SETTINGS: [&str; 4] = [
    "CMAKE_BUILD_TYPE:",
    "CMAKE_CXX_FLAGS:",
    "CMAKE_C_FLAGS:",
    "CMAKE_SHARED_LINKER_FLAGS:",
];

fn is_source(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let end = name.rsplit('.').next().unwrap_or_default();
    ["CMakeLists.txt", "CMakePresets.json"].contains(&&*name)
        || SOURCES
            .split_whitespace()
            .any(|known| known.eq_ignore_ascii_case(end))
}

/// `words` is the build's command line.
pub fn find(project: &Project, words: &[String], cmake_folder: Option<&Path>) -> Inputs {
    let mut inputs = Inputs::default();
    let tests = sources::find(project).unwrap_or_default();
    let outside = tests.iter().filter(|file| file.starts_with(".."));
    let folders: BTreeSet<PathBuf> = outside
        .map(|file| project.root.join(file).with_file_name(""))
        .chain([project.root.clone()])
        .collect();
    let skipped = project.skipped();
    let is_left_out = |entry: &DirEntry| {
        let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_mesons = entry.file_type().is_dir() && entry.path().join("meson-info").exists();
        // As after a build in the source folder itself.
        let is_cmakes = ["CMakeFiles", "Makefile", "cmake_install.cmake"]
            .iter()
            .any(|name| entry.file_name() == *name)
            && entry.path().with_file_name("cmake_install.cmake").exists();
        is_hidden || is_cmakes || is_mesons || skipped.holds(entry)
    };
    for folder in folders {
        let entries = WalkDir::new(folder).follow_links(true).into_iter();
        let files = entries.filter_entry(|entry| !is_left_out(entry)).flatten();
        inputs.files.extend(
            files
                .map(DirEntry::into_path)
                .filter(|file| is_source(file)),
        );
    }
    inputs
        .flags
        .extend(tests.iter().map(|file| crate::files::slashes(file)));
    inputs.flags.extend_from_slice(words);
    inputs.add_variables(|name| VARIABLES.contains(&name));
    let cache =
        cmake_folder.and_then(|folder| std::fs::read_to_string(folder.join("CMakeCache.txt")).ok());
    let settings = cache.iter().flat_map(|cache| cache.lines());
    let settings = settings.filter(|line| CMAKE_SETTINGS.iter().any(|key| line.starts_with(key)));
    inputs.flags.extend(settings.map(str::to_owned));
    inputs
}
