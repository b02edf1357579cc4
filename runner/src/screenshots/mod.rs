//! Answers the pictures that engines hand over: compares screenshots with the stored ones, and keeps
//! what a failed test should show.

mod attachments;
mod stored;
mod update;

use std::io;
use std::path::{Path, PathBuf};

use gdextest_protocol::attachment::Role;
use gdextest_protocol::picture::{Picture, RawImage, ScreenshotCheck};
use gdextest_protocol::wire::Message;
use gdextest_screenshot::{Comparison, Image, Mismatch, file_name};

pub use self::attachments::Attachments;
use self::stored::Stored;
use self::update::Update;
use crate::Project;

const HOW_TO_UPDATE: &str = "`gdextest test --update-snapshots`";

pub struct Screenshots<'a> {
    project: &'a Project,
    pub attachments: Attachments,
    /// There under `--update-snapshots`.
    pub update: Option<Update>,
}

/// A check that has failed, with the pictures that show it.
struct Failed {
    message: String,
    pictures: Vec<(Role, Image)>,
}

impl From<String> for Failed {
    fn from(message: String) -> Self {
        let pictures = Vec::new();
        Self { message, pictures }
    }
}

impl<'a> Screenshots<'a> {
    pub fn new(project: &'a Project, scratch: &Path, updates: bool) -> Self {
        Self {
            project,
            attachments: Attachments::new(project, scratch),
            update: updates.then(|| Update::new(scratch)),
        }
    }

    /// `test_file` finds the file that declares a test, from the name that the engine has for it.
    pub fn examine(
        &mut self,
        picture: Picture,
        test_file: impl FnOnce(String) -> PathBuf,
    ) -> Vec<Message> {
        let (name, finding, pictures) = match picture {
            Picture::LastFrame(raw) => {
                let frame = read(&raw).map(|image| (Role::Other, image));
                ("last frame".to_owned(), None, frame.into_iter().collect())
            }
            Picture::Check(check) => {
                match self.compare(&check, &test_file(check.test_file.clone())) {
                    Ok(()) => return Vec::new(),
                    Err(failed) => {
                        let finding =
                            Message::Finding(check.serial, check.place.saying(failed.message));
                        (check.name, Some(finding), failed.pictures)
                    }
                }
            }
        };
        // A full disk costs the pictures, and never the failure.
        let attached =
            (pictures.iter()).flat_map(|(role, image)| self.attachments.add(&name, *role, image));
        finding
            .into_iter()
            .chain(attached.map(Message::Attached))
            .collect()
    }

    fn compare(&mut self, check: &ScreenshotCheck, test_file: &Path) -> Result<(), Failed> {
        let name = &check.name;
        let mut actual = read(&check.image)
            .map_err(|error| format!("the screenshot {name:?} was lost: {error}"))?;
        actual.renderer.clone_from(&check.renderer);
        let stored = Stored::new(self.project, test_file, &file_name(name)?)?;
        let comparison = Comparison::new(&actual, &check.tolerance)?;
        let shown = &stored.shown;
        let unreadable =
            |error: io::Error| format!("cannot read the stored picture {shown}: {error}");

        let Some(update) = &mut self.update else {
            let Some(expected) = stored.read().map_err(unreadable)? else {
                return Err(Failed {
                    message: format!(
                        "there is no stored picture {shown}\nif this screenshot is right, store it with {HOW_TO_UPDATE}"
                    ),
                    pictures: vec![(Role::Actual, actual)],
                });
            };
            return comparison.with(&expected).map_or(Ok(()), |mismatch| {
                let renderers = renderers(&expected, &actual);
                let message = format!(
                    "the screenshot differs from {shown}: {mismatch}{renderers}\nif the change is meant, run {HOW_TO_UPDATE}"
                );
                Err(failed(message, expected, actual.clone(), mismatch))
            });
        };

        // The first screenshot of a name settles what the others in this run must be like.
        if let Some((first_test, expected)) = update
            .use_again(&stored, &check.test_id)
            .map_err(unreadable)?
        {
            return comparison.with(&expected).map_or(Ok(()), |mismatch| {
                let message = format!(
                    "the screenshot differs from the one that `{first_test}` took for {shown} in this run: {mismatch}\n\
                     give different pictures different names, and mask what changes from run to run"
                );
                Err(failed(message, expected, actual.clone(), mismatch))
            });
        }
        let change = match stored.read() {
            Ok(Some(expected)) => comparison
                .with(&expected)
                .map(|mismatch| mismatch.to_string()),
            Ok(None) => Some("it is new".to_owned()),
            Err(error) => Some(format!("the old file could not be read: {error}")),
        };
        let new = change.map(|change| (change, &actual));
        let lost = |error| format!("cannot keep the screenshot {name:?}: {error}");
        Ok(update
            .use_first(stored, &check.test_id, new)
            .map_err(lost)?)
    }
}

fn read(raw: &RawImage) -> io::Result<Image> {
    let bytes = fs_err::read(&raw.file)?;
    fs_err::remove_file(&raw.file)?;
    Image::from_rgba(raw.width, raw.height, bytes)
}

fn renderers(expected: &Image, actual: &Image) -> String {
    match (&expected.renderer, &actual.renderer) {
        (Some(stored), Some(now)) if stored != now => {
            format!("\nanother renderer made the stored picture\n stored: {stored}\n    now: {now}")
        }
        _ => String::new(),
    }
}

fn failed(message: String, expected: Image, actual: Image, mismatch: Mismatch) -> Failed {
    let mut pictures = vec![(Role::Expected, expected), (Role::Actual, actual)];
    if let Mismatch::Pixels { difference, .. } = mismatch {
        pictures.push((Role::Difference, difference));
    }
    Failed { message, pictures }
}
