//! Any error that ends a command, as the user is told it. Its exit code is 2.

use std::io::{self, Write};

use gdextest_runner::Explain;
use gdextest_verdict::Exit;

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub struct Error {
    pub message: String,
    pub hint: Option<String>,
}

impl<E: Explain> From<E> for Error {
    fn from(error: E) -> Self {
        Self {
            message: error.with_causes(),
            hint: error.hint(),
        }
    }
}

impl Error {
    pub fn usage(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            hint: None,
        }
    }

    pub fn with_hint(self, hint: String) -> Self {
        Self {
            hint: Some(hint),
            ..self
        }
    }

    pub fn report(self) -> Exit {
        let _ = writeln!(io::stderr(), "gdextest: error: {}", self.message);
        if let Some(hint) = self.hint {
            let _ = writeln!(io::stderr(), "hint: {hint}");
        }
        Exit::Error
    }
}
