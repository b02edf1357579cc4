//! Where the user's pictures are: in a folder beside the file that declares the test.

use std::io;
use std::path::{Path, PathBuf};

use gdextest_screenshot::Image;

use crate::Project;
use crate::files::{relative, resolve, slashes, write_atomically};

pub const FOLDER: &str = "__screenshots__";

pub struct Stored {
    pub folder: PathBuf,
    pub file: PathBuf,
    /// From the project's root.
    pub shown: String,
}

impl Stored {
    pub fn new(project: &Project, test_file: &Path, name: &str) -> Result<Self, String> {
        let show = |path: &Path| slashes(&relative(path, &project.root));
        // Under `--no-build` the sources may be absent, and the pictures must then have come along.
        let beside = test_file.parent().filter(|folder| folder.is_dir());
        let beside = beside.ok_or_else(|| {
            format!(
                "cannot find the folder of {}, which holds this test's pictures",
                show(test_file)
            )
        })?;
        let folder = resolve(beside).join(FOLDER);
        let file = folder.join(name);
        Ok(Self {
            shown: show(&file),
            folder,
            file,
        })
    }

    pub fn read(&self) -> io::Result<Option<Image>> {
        match std::fs::read(&self.file) {
            Ok(bytes) if bytes.starts_with(b"version https://git-lfs") => Err(io::Error::other(
                "it is only a pointer of Git LFS, so run `git lfs pull`",
            )),
            Ok(bytes) => Image::from_png(&bytes).map(Some),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn write(&self, png: &[u8]) -> io::Result<()> {
        // First, so that an open editor never sees the picture.
        let marker = self.folder.join(".gdignore");
        if !marker.exists() {
            write_atomically(&marker, b"")?;
        }
        write_atomically(&self.file, png)
    }
}
