//! The SDK that the binary carries, and its copy in the user's project.

use std::collections::BTreeMap;
use std::path::Path;

use gdextest_fixture::sha256;
use include_dir::{Dir, include_dir};
use toml_edit::{DocumentMut, InlineTable, value};

use super::error::{Error, Result};
use crate::files::{slashes, write_atomically};
use crate::suites;

/// Each crate's folder in the copy, its manifest and its sources.
const CRATES: [(&str, &str, Dir); 3] = [
    (
        "",
        include_str!("../../../sdk/rust/Cargo.toml"),
        include_dir!("$CARGO_MANIFEST_DIR/../sdk/rust/src"),
    ),
    (
        "macros/",
        include_str!("../../../sdk/rust/macros/Cargo.toml"),
        include_dir!("$CARGO_MANIFEST_DIR/../sdk/rust/macros/src"),
    ),
    (
        "abi/",
        include_str!("../../../protocol/abi/Cargo.toml"),
        include_dir!("$CARGO_MANIFEST_DIR/../protocol/abi/src"),
    ),
];

const CPP: Dir = include_dir!("$CARGO_MANIFEST_DIR/../sdk/cpp");

/// The hash of each file as we wrote it, in the format of `sha256sum`. It tells our files from edited ones.
const RECEIPT: &str = "SHA256SUMS";

pub struct Sdk(BTreeMap<String, String>);

/// How a copy differs from the SDK, by path.
#[derive(Default)]
pub struct Differences {
    /// Missing, or as an older gdextest wrote them.
    pub outdated: Vec<String>,
    pub edited: Vec<String>,
    /// Written by an older gdextest, unedited, and no longer part of the SDK.
    obsolete: Vec<String>,
}

/// Git may have changed the line ends since.
fn hash(text: &str) -> String {
    sha256(text.replace("\r\n", "\n"))
}

fn add_sources(files: &mut BTreeMap<String, String>, prefix: &str, folder: &Dir) {
    for file in folder.files() {
        files.insert(
            format!("{prefix}{}", slashes(file.path())),
            String::from_utf8_lossy(file.contents()).into_owned(),
        );
    }
    folder
        .dirs()
        .for_each(|inner| add_sources(files, prefix, inner));
}

impl Sdk {
    /// `godot` is the dependency that names the user's own `godot` package.
    pub fn rust(godot: InlineTable) -> Result<Self> {
        let mut files = BTreeMap::new();
        for (prefix, manifest, sources) in &CRATES {
            let manifest: String = manifest
                .lines()
                .skip_while(|line| line.starts_with('#'))
                .flat_map(|line| [line, "\n"])
                .collect();
            files.insert(
                format!("{prefix}Cargo.toml"),
                format!("# Written by `gdextest init`, which upgrades it.\n{manifest}"),
            );
            add_sources(&mut files, &format!("{prefix}src/"), sources);
        }
        let mut manifest: DocumentMut =
            files["Cargo.toml"].parse().map_err(std::io::Error::other)?;
        manifest["dependencies"]["gdextest-abi"] = value(InlineTable::from_iter([("path", "abi")]));
        manifest["dependencies"]["godot"] = value(godot);
        files.insert("Cargo.toml".to_owned(), manifest.to_string());
        // `cargo fmt --all` reaches path dependencies, and the user's style would count as an edit.
        files.insert(
            "rustfmt.toml".to_owned(),
            "disable_all_formatting = true\n".to_owned(),
        );
        Ok(Self::with(files))
    }

    pub fn cpp() -> Self {
        let mut files = BTreeMap::new();
        add_sources(&mut files, "", &CPP);
        Self::with(files)
    }

    /// It has no `.gdignore`, since the user's editor is to know its classes.
    pub fn gdscript() -> Self {
        let mut sdk = Self::with(suites::sdk_files().collect());
        sdk.0.remove(".gdignore");
        sdk
    }

    fn with(mut files: BTreeMap<String, String>) -> Self {
        files.insert(
            "LICENSE".to_owned(),
            include_str!("../../../LICENSE").to_owned(),
        );
        files.insert(".gdignore".to_owned(), String::new());
        Self(files)
    }

    pub fn is_copy(folder: &Path) -> bool {
        folder.join(RECEIPT).is_file()
    }

    fn receipt(folder: &Path) -> BTreeMap<String, String> {
        let text = std::fs::read_to_string(folder.join(RECEIPT)).unwrap_or_default();
        let entries = text.lines().filter_map(|line| line.split_once("  "));
        let stays_inside = |path: &str| {
            Path::new(path)
                .components()
                .all(|part| matches!(part, std::path::Component::Normal(_)))
        };
        entries
            .filter(|(_, path)| stays_inside(path))
            .map(|(hash, path)| (path.to_owned(), hash.to_owned()))
            .collect()
    }

    pub fn compare(&self, folder: &Path) -> Differences {
        let receipt = Self::receipt(folder);
        let on_disk = |path: &str| {
            std::fs::read(folder.join(path))
                .ok()
                .map(|bytes| hash(&String::from_utf8_lossy(&bytes)))
        };
        let mut differences = Differences::default();
        for (path, text) in &self.0 {
            match on_disk(path) {
                Some(found) if found == hash(text) => {}
                Some(found) if receipt.get(path) != Some(&found) => {
                    differences.edited.push(path.clone())
                }
                _ => differences.outdated.push(path.clone()),
            }
        }
        let gone = receipt.into_iter().filter(|(path, hash)| {
            !self.0.contains_key(path) && on_disk(path).as_ref() == Some(hash)
        });
        differences.obsolete = gone.map(|(path, _)| path).collect();
        differences
    }

    /// Brings the copy up to date, apart from the edited files, and says what differed.
    pub fn install(&self, folder: &Path) -> Result<Differences> {
        if !Self::is_copy(folder)
            && folder
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_some())
        {
            return Err(Error::SdkFolderTaken(folder.to_owned()));
        }
        let differences = self.compare(folder);
        if !Self::is_copy(folder) {
            // First, so that an install that is cut short can be taken up again.
            write_atomically(&folder.join(RECEIPT), b"")?;
        }
        for path in &differences.outdated {
            write_atomically(&folder.join(path), self.0[path].as_bytes())?;
        }
        for path in &differences.obsolete {
            fs_err::remove_file(folder.join(path))?;
        }
        let receipt: BTreeMap<String, String> = self
            .0
            .iter()
            .map(|(path, text)| (path.clone(), hash(text)))
            .collect();
        if receipt != Self::receipt(folder) {
            let lines: String = receipt
                .iter()
                .map(|(path, hash)| format!("{hash}  {path}\n"))
                .collect();
            write_atomically(&folder.join(RECEIPT), lines.as_bytes())?;
        }
        Ok(differences)
    }
}
