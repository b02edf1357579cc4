//! Answers go to stdout and all else to stderr. In JSON mode stdout holds exactly one document.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use crate::{Error, Result};

pub struct Output {
    pub is_json: bool,
    has_printed: bool,
}

pub fn notice(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

impl Output {
    pub fn new(is_json: bool) -> Self {
        Self {
            is_json,
            has_printed: false,
        }
    }

    pub fn line(&mut self, text: impl Display) -> Result<()> {
        self.has_printed = true;
        Ok(writeln!(io::stdout(), "{text}")?)
    }

    pub fn indented(&mut self, value: &impl Serialize) -> Result<()> {
        self.line(serde_json::to_string_pretty(value)?)
    }

    pub fn either(&mut self, value: &impl Serialize, text: &str) -> Result<()> {
        if self.is_json {
            self.line(serde_json::to_string(value)?)
        } else {
            self.line(text)
        }
    }

    pub fn fail(&mut self, error: &Error) {
        notice(format_args!("Error: {error}"));
        if self.is_json && !self.has_printed {
            let code = if matches!(error, Error::Usage(_)) {
                "invalid_usage"
            } else {
                "operation_failed"
            };
            let _ = self.line(
                json!({ "ok": false, "error": { "code": code, "message": error.to_string() } }),
            );
        }
    }
}
