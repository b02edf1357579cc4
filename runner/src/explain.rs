//! How an error reads to the user: what happened, and what to do about it.

use gdextest_supervisor::CannotStart;

/// A fault of usage, config, build or environment. A failed test is a result, never one of these.
pub trait Explain: std::error::Error {
    fn hint(&self) -> Option<String> {
        None
    }

    fn with_causes(&self) -> String {
        let causes = std::iter::successors(self.source(), |error| error.source());
        causes.fold(self.to_string(), |text, cause| format!("{text}: {cause}"))
    }
}

impl Explain for std::io::Error {}

impl Explain for godot_fetch::Error {
    fn hint(&self) -> Option<String> {
        self.hint()
    }
}

impl Explain for gdextest_fixture::Error {
    fn hint(&self) -> Option<String> {
        self.hint().map(str::to_owned)
    }
}

pub(crate) const MISSING_LOADER: &str = "the program, its loader or a library that it needs is missing. On NixOS, \
                                         official Godot builds find a loader only through gdextest's flake or nix-ld";

impl Explain for CannotStart {
    fn hint(&self) -> Option<String> {
        let hint = if self.program.is_file() {
            MISSING_LOADER
        } else {
            "install it, or add it to PATH"
        };
        Some(hint.to_owned())
    }
}
