//! The attachments, and the pictures among them, which the page holds once each.

use std::collections::{BTreeMap, HashMap};

use gdextest_protocol::attachment::{Attachment, Role};
use gdextest_protocol::text::count;
use imagesize::ImageType;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::files::{Absent, Files};

const MIB_OF_ONE: usize = 8;
const MIB_OF_ALL: usize = 24;

pub struct Picture {
    /// From the bytes, and never from the result file.
    pub content_type: &'static str,
    pub bytes: Vec<u8>,
}

#[derive(Serialize)]
pub struct Attached<'a> {
    name: &'a str,
    role: Role,
    path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    picture: Option<Embedded>,
    #[serde(skip_serializing_if = "Option::is_none")]
    absent: Option<Absent>,
}

#[derive(Clone, Copy, Serialize)]
struct Embedded {
    index: usize,
    width: usize,
    height: usize,
}

#[derive(Default)]
pub struct Pictures {
    pub all: Vec<Picture>,
    by_hash: HashMap<[u8; 32], Embedded>,
    bytes: usize,
    absent: BTreeMap<Absent, usize>,
}

impl Pictures {
    pub fn attach<'a>(
        &mut self,
        files: &dyn Files,
        entry: usize,
        attachment: &'a Attachment,
    ) -> Attached<'a> {
        let picture = files.attachment(entry, &attachment.path).and_then(|file| {
            if !attachment.content_type.starts_with("image/") {
                return Ok(None);
            }
            self.embed(files.read(&file, MIB_OF_ONE << 20)?).map(Some)
        });
        if let Err(absent) = picture {
            *self.absent.entry(absent).or_default() += 1;
        }
        Attached {
            name: &attachment.name,
            role: attachment.role,
            path: &attachment.path,
            picture: picture.unwrap_or_default(),
            absent: picture.err(),
        }
    }

    fn embed(&mut self, bytes: Vec<u8>) -> Result<Embedded, Absent> {
        let content_type = match imagesize::image_type(&bytes) {
            Ok(ImageType::Png) => "image/png",
            Ok(ImageType::Jpeg) => "image/jpeg",
            Ok(ImageType::Gif) => "image/gif",
            Ok(ImageType::Webp) => "image/webp",
            _ => return Err(Absent::NoPicture),
        };
        let size = imagesize::blob_size(&bytes).map_err(|_| Absent::NoPicture)?;
        let hash = Sha256::digest(&bytes).into();
        if let Some(known) = self.by_hash.get(&hash) {
            return Ok(*known);
        }
        if self.bytes + bytes.len() > MIB_OF_ALL << 20 {
            return Err(Absent::NoRoom);
        }
        let embedded = Embedded {
            index: self.all.len(),
            width: size.width,
            height: size.height,
        };
        self.bytes += bytes.len();
        self.by_hash.insert(hash, embedded);
        self.all.push(Picture {
            content_type,
            bytes,
        });
        Ok(embedded)
    }

    pub fn left_out(&self) -> impl Iterator<Item = String> {
        self.absent.iter().map(|(absent, &number)| {
            let why = match absent {
                Absent::Missing => "missing".to_owned(),
                Absent::Outside => "outside the project".to_owned(),
                Absent::Unreadable => "unreadable".to_owned(),
                Absent::TooLarge => format!("over {MIB_OF_ONE} MiB"),
                Absent::NoPicture => "not PNG, JPEG, GIF or WebP".to_owned(),
                Absent::NoRoom => format!("past the first {MIB_OF_ALL} MiB of pictures"),
            };
            format!("{} ({why})", count(number, "attachment"))
        })
    }
}
