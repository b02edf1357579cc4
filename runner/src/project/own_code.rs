//! Tells the user's source files from those of dependencies, the toolchain and the SDK.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::files::{relative, resolve, slashes};

/// The usual names of folders that hold other people's code.
const DEPENDENCY_FOLDERS: [&str; 10] = [
    "3rdparty",
    "_deps",
    "extern",
    "external",
    "godot-cpp",
    "third-party",
    "third_party",
    "thirdparty",
    "vcpkg_installed",
    "vendor",
];

/// A folder with one of these is not the user's code, whatever its name.
const MARKERS: [&str; 8] = [
    // A crate that cargo has downloaded or vendored, and a folder of cargo's or CMake's products.
    ".cargo-ok",
    ".cargo-checksum.json",
    "CACHEDIR.TAG",
    "CMakeCache.txt",
    // godot-cpp and gdext.
    "binding_generator.py",
    "godot-ffi/Cargo.toml",
    // Our C++ SDK and our Rust SDK.
    "gdextest.cmake",
    "src/abi/suite.rs",
];

const SYSTEM_FOLDERS: &str = "/usr/include /usr/lib /usr/lib64 /usr/local/include /usr/local/lib /usr/share \
                              /nix/store /Library /Applications";
const TOOLCHAIN_FOLDERS: &str = "/lib/gcc/ /lib/clang/ /lib/rustlib/ /include/c++/ /sysroot/";

/// Whether it is one of the machine's own headers and libraries.
pub fn is_the_machines(file: &Path) -> bool {
    let text = slashes(file);
    (SYSTEM_FOLDERS.split_whitespace()).any(|folder| file.starts_with(folder))
        || (TOOLCHAIN_FOLDERS.split_whitespace()).any(|folder| text.contains(folder))
}

/// gdext generates its classes in such a folder, which is `build/NAME-HASH/out` wherever cargo builds.
fn is_build_scripts_output(folder: &Path) -> bool {
    let package = folder
        .parent()
        .and_then(Path::file_name)
        .unwrap_or_default()
        .to_string_lossy();
    let hash = package.rsplit('-').next().unwrap_or_default();
    folder.ends_with("out")
        && hash.len() == 16
        && hash.bytes().all(|digit| digit.is_ascii_hexdigit())
}

pub struct OwnCode {
    root: PathBuf,
    build_dir: PathBuf,
    has_marker: HashMap<PathBuf, bool>,
}

impl OwnCode {
    pub(super) fn new(root: PathBuf, build_dir: PathBuf) -> Self {
        Self {
            root,
            build_dir,
            has_marker: HashMap::new(),
        }
    }

    /// The file's path from the project's root, as reports give it, or `None` if it is not the
    /// user's. `file` is absolute or counts from the root. One outside the root must exist.
    pub fn name(&mut self, file: &Path) -> Option<String> {
        let file = resolve(&self.root.join(file));
        let is_inside = file.starts_with(&self.root);
        if file.starts_with(&self.build_dir)
            || !is_inside && (is_the_machines(&file) || !file.is_file())
        {
            return None;
        }
        let name = relative(&file, &self.root);
        let is_dependency = |folder: &std::ffi::OsStr| {
            (DEPENDENCY_FOLDERS.iter()).any(|known| folder.eq_ignore_ascii_case(known))
        };
        if name.parent()?.iter().any(is_dependency) || name.ancestors().any(is_build_scripts_output)
        {
            return None;
        }
        // The project itself may lie in such a folder, as godot-cpp's own tests do.
        let folders = file.ancestors().skip(1);
        let mut folders = folders.take_while(|folder| *folder != self.root);
        let is_marked = folders.any(|folder| {
            let look = || MARKERS.iter().any(|marker| folder.join(marker).exists());
            *(self.has_marker.entry(folder.to_owned())).or_insert_with(look)
        });
        (!is_marked).then(|| slashes(&name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dependencies_are_known_by_their_folders_name_or_contents() {
        let folder = tempfile::tempdir().unwrap();
        let top = resolve(folder.path()).join("vendor");
        let files = [
            ("game/src/a.cpp", Some("src/a.cpp")),
            ("rules/src/lib.rs", Some("../rules/src/lib.rs")),
            ("game/ThirdParty/zlib.c", None),
            ("game/bindings/binding_generator.py", None),
            ("game/bindings/src/node.cpp", None),
            ("game/build/gdextest/sdk/src/state.h", None),
            ("game/out/src/a.rs", Some("out/src/a.rs")),
            ("game/t/build/godot-core-0123456789abcdef/out/node.rs", None),
            ("crates/serde/.cargo-ok", None),
            ("crates/serde/src/lib.rs", None),
        ];
        for (file, _) in files {
            crate::files::write_atomically(&top.join(file), b"").unwrap();
        }
        let mut own = OwnCode::new(top.join("game"), top.join("game/build/gdextest"));
        for (file, name) in files {
            assert_eq!(own.name(&top.join(file)).as_deref(), name, "{file}");
        }
        assert_eq!(
            own.name(Path::new("/rustc/1/library/core/src/lib.rs")),
            None
        );
    }
}
