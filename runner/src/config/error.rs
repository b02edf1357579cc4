//! What can be wrong with a config, or with a TOML file that is being edited.

use std::path::PathBuf;

use crate::Explain;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{}:{line}: {reason}", path.display())]
    Invalid {
        path: PathBuf,
        line: usize,
        reason: String,
    },
    #[error("{}: {reason}", path.display())]
    Toml { path: PathBuf, reason: String },
}

impl Explain for Error {}
