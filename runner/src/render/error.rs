//! Why tests cannot render.

use crate::Explain;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("tests that render with `{method}` need {what}, which could not be found")]
    Missing {
        method: String,
        what: String,
        install: String,
    },
    #[error("cannot start a display with Xvfb: {0}")]
    Xvfb(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Explain for Error {
    fn hint(&self) -> Option<String> {
        match self {
            Self::Missing { install, .. } => Some(install.clone()),
            _ => None,
        }
    }
}
