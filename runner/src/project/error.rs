//! What can keep a project or its folders from being opened.

use std::path::PathBuf;

use crate::{Explain, config};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Fixture(#[from] gdextest_fixture::Error),
    #[error(transparent)]
    Config(#[from] config::Error),
    #[error("the project's root {} is not a folder", .0.display())]
    NoRoot(PathBuf),
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Fixture(error) => return Explain::hint(error),
            Self::Config(error) => return Explain::hint(error),
            Self::NoRoot(_) => "correct --project-root",
            _ => return None,
        };
        Some(hint.to_owned())
    }
}
