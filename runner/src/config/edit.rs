//! Writes the config and edits users' TOML files, keeping their formatting.

use std::path::{Path, PathBuf};

use godot_fetch::Version;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use super::error::{Error, Result};
use super::table::TOP;
use super::types::CargoConfig;
use crate::files::{slashes, write_atomically};

/// A TOML file that is saved with the byte order mark and line ends that it came with.
pub struct TomlFile {
    pub path: PathBuf,
    pub document: DocumentMut,
    original: String,
}

impl TomlFile {
    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(path, fs_err::read_to_string(path)?)
    }

    fn parse(path: &Path, original: String) -> Result<Self> {
        let document = original
            .parse()
            .map_err(|error: toml_edit::TomlError| Error::Toml {
                path: path.to_owned(),
                reason: error.message().to_owned(),
            })?;
        Ok(Self {
            path: path.to_owned(),
            document,
            original,
        })
    }

    /// The table at a path of keys, made if it is missing.
    pub fn table(&mut self, keys: &[&str]) -> Result<&mut dyn TableLike> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for key in keys {
            let mut new = Table::new();
            new.set_implicit(true);
            if !table.contains_key(key) {
                table.insert(key, Item::Table(new));
            }
            table = table
                .get_mut(key)
                .and_then(Item::as_table_like_mut)
                .ok_or_else(|| Error::Toml {
                    path: self.path.clone(),
                    reason: format!("`{key}` is not a table"),
                })?;
        }
        Ok(table)
    }

    /// Says whether the file changed.
    pub fn save(&self) -> Result<bool> {
        let mut text = self.document.to_string();
        if self.original.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if self.original.starts_with('\u{feff}') {
            text.insert(0, '\u{feff}');
        }
        let changed = text != self.original || !self.path.exists();
        if changed {
            write_atomically(&self.path, text.as_bytes())?;
        }
        Ok(changed)
    }
}

const STARTER: &str = "# Settings for gdextest. Every key is optional; docs/config.md in its manual lists them.\n[gdextest]\n";

/// The config, or a new one that is written when it is saved.
pub struct ConfigFile(TomlFile);

impl ConfigFile {
    pub fn open_or_start(path: &Path) -> Result<Self> {
        if path.exists() {
            TomlFile::open(path).map(Self)
        } else {
            Self::start(path)
        }
    }

    pub fn start(path: &Path) -> Result<Self> {
        Self::replacing(path, STARTER)
    }

    /// With `text` in place of what the file holds.
    pub fn replacing(path: &Path, text: &str) -> Result<Self> {
        TomlFile::parse(path, text.to_owned()).map(Self)
    }

    pub fn is_ours(text: &str) -> bool {
        STARTER
            .lines()
            .next()
            .is_some_and(|first| text.contains(first))
    }

    /// In its section, or as a flat alias.
    pub fn has(&self, section: &str, key: &str) -> bool {
        let top = self
            .0
            .document
            .get(TOP)
            .unwrap_or(self.0.document.as_item());
        top.get(key)
            .or_else(|| top.get(section)?.get(key))
            .is_some()
    }

    fn section(&mut self, name: &str) -> Result<&mut dyn TableLike> {
        let document = &self.0.document;
        if document.contains_key(TOP) || document.is_empty() {
            self.0.table(&[TOP, name])
        } else {
            self.0.table(&[name])
        }
    }

    pub fn set(&mut self, section: &str, key: &str, mut new: Item) -> Result<()> {
        let section = self.section(section)?;
        match (
            section.get_mut(key).and_then(Item::as_value_mut),
            new.as_value_mut(),
        ) {
            (Some(old), Some(new)) => {
                *new.decor_mut() = old.decor().clone();
                std::mem::swap(old, new);
            }
            _ => drop(section.insert(key, new)),
        }
        Ok(())
    }

    /// An official release takes the place of any custom build.
    pub fn set_version(&mut self, version: Version) -> Result<()> {
        for key in ["url", "sha256", "sha512", "executable"] {
            self.section("engine")?.remove(key);
        }
        self.set("engine", "version", value(version.to_string()))
    }

    pub fn set_cargo(&mut self, cargo: &CargoConfig) -> Result<()> {
        if let Some(manifest) = &cargo.manifest {
            self.set("cargo", "manifest", value(slashes(manifest)))?;
        }
        if let Some(package) = &cargo.package {
            self.set("cargo", "package", value(package))?;
        }
        if !cargo.features.is_empty() {
            self.set(
                "cargo",
                "features",
                value(Array::from_iter(&cargo.features)),
            )?;
        }
        Ok(())
    }

    /// Whether it has this section, even an empty one.
    pub fn has_section(&self, name: &str) -> bool {
        let document = &self.0.document;
        document
            .get(TOP)
            .unwrap_or(document.as_item())
            .get(name)
            .is_some()
    }

    pub fn set_framework_checks(&mut self) -> Result<()> {
        let mut checks = Table::new();
        let comment = "\n# For what GUT or gdUnit4 itself lets pass. Make these \"fail\" once the suite is clean.\n";
        checks.decor_mut().set_prefix(comment);
        checks.extend([("errors", "warn"), ("leaks", "warn")]);
        self.set("suites", "checks", Item::Table(checks))
    }

    pub fn set_project(&mut self, project: &Path) -> Result<()> {
        self.set("fixture", "project", value(slashes(project)))
    }

    pub fn save(&self) -> Result<bool> {
        self.0.save()
    }
}
