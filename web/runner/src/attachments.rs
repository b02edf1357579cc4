//! From the files that Playwright attaches to a test to our attachments.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use gdextest_protocol::attachment::{Attachment, Role};
use gdextest_runner::files::{relative, slashes};
use serde::Deserialize;

/// What `toHaveScreenshot` and `toMatchSnapshot` add to the name, before its extension.
const ROLES: [(&str, Role); 3] = [
    ("-expected", Role::Expected),
    ("-actual", Role::Actual),
    ("-diff", Role::Difference),
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attached {
    name: String,
    content_type: String,
    pub path: Option<PathBuf>,
    /// In base64, for what the test attached from memory.
    body: Option<String>,
}

impl Attached {
    /// Gives a body a file, which is `stem` with an extension.
    pub fn save_body(&mut self, stem: &Path) -> std::io::Result<()> {
        let Some(body) = self.body.take().filter(|_| self.path.is_none()) else {
            return Ok(());
        };
        let bytes = BASE64_STANDARD.decode(body);
        let subtype = self.content_type.split(['/', ';', '+']).nth(1);
        let file = stem.with_extension(match subtype.unwrap_or_default() {
            "plain" => "txt",
            known @ ("gif" | "html" | "jpeg" | "json" | "png" | "svg" | "webp" | "zip") => known,
            _ => "bin",
        });
        file.parent().map_or(Ok(()), fs_err::create_dir_all)?;
        fs_err::write(&file, bytes.map_err(std::io::Error::other)?)?;
        self.path = Some(file);
        Ok(())
    }

    /// The name of the comparison that it seems to be a part of.
    fn comparison(&self) -> Option<(&str, Role)> {
        let (stem, _) = self.name.rsplit_once('.')?;
        (ROLES.iter()).find_map(|(suffix, role)| Some((stem.strip_suffix(suffix)?, *role)))
    }
}

/// Paths count from `root`.
pub fn attachments(all: &[Attached], root: &Path) -> Vec<Attachment> {
    let has_partner = |&(name, role): &(&str, Role)| {
        let mut parts = all.iter().filter_map(Attached::comparison);
        parts.any(|other| other.0 == name && other.1 != role)
    };
    let mut attachments = Vec::new();
    for attached in all {
        let comparison = attached.comparison().filter(has_partner);
        let (name, role) = comparison.unwrap_or((&attached.name, Role::Other));
        attachments.extend(attached.path.as_ref().map(|path| Attachment {
            name: name.to_owned(),
            role,
            path: slashes(&relative(path, root)),
            content_type: attached.content_type.clone(),
        }));
    }
    attachments
}
