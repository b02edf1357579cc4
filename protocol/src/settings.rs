//! The settings that decide how one test is run and judged.

use serde::{Deserialize, Serialize};

use crate::test::Test;

/// The sort of engine process that runs a test. The headless ones come first in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Host {
    /// It has a display and a renderer.
    pub renders: bool,
    pub kind: HostKind,
}

/// What the process runs as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HostKind {
    Runtime,
    Editor,
    Gut,
    GdUnit4,
    /// A scene or script that is one test by itself.
    Program,
}

impl HostKind {
    pub const fn headless(self) -> Host {
        Host {
            renders: false,
            kind: self,
        }
    }
}

impl Host {
    /// The values of `host.mode`.
    pub const MODES: [(&str, Self); 3] = [
        ("runtime", HostKind::Runtime.headless()),
        ("editor", HostKind::Editor.headless()),
        (
            "render",
            Self {
                renders: true,
                kind: HostKind::Runtime,
            },
        ),
    ];

    pub fn name_of_mode(self) -> &'static str {
        let known = Self::MODES.iter().find(|(_, mode)| *mode == self);
        known.map_or("runtime", |(name, _)| name)
    }

    /// Another framework runs the tests, a whole script at a time.
    pub fn is_framework(self) -> bool {
        matches!(self.kind, HostKind::Gut | HostKind::GdUnit4)
    }

    /// It runs the tests that are written with our SDKs.
    pub fn is_for_sdks(self) -> bool {
        matches!(self.kind, HostKind::Runtime | HostKind::Editor)
    }
}

/// What a check's finding does, from strict to lax.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    #[default]
    Fail,
    Warn,
    Ignore,
}

impl Level {
    pub const NAMES: [(&str, Self); 3] = [
        ("fail", Self::Fail),
        ("warn", Self::Warn),
        ("ignore", Self::Ignore),
    ];

    fn unless(self, allowed: bool) -> Self {
        if allowed { Self::Ignore } else { self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checks {
    pub errors: Level,
    pub panics: Level,
    pub leaks: Level,
    pub startup: Level,
    pub shutdown: Level,
}

impl Checks {
    pub fn named(&mut self, name: &str) -> Option<&mut Level> {
        Some(match name {
            "errors" => &mut self.errors,
            "panics" => &mut self.panics,
            "leaks" => &mut self.leaks,
            "startup" => &mut self.startup,
            "shutdown" => &mut self.shutdown,
            _ => return None,
        })
    }

    pub fn for_test(self, test: &Test) -> Self {
        Self {
            errors: self.errors.unless(test.allow.errors),
            panics: self.panics.unless(test.allow.panics),
            leaks: self.leaks.unless(test.allow.leaks),
            ..self
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub wait_timeout_ms: u64,
    pub test_timeout_ms: u64,
    /// For the editor's first scan of the project.
    pub scan_timeout_ms: u64,
    /// False under a debugger.
    pub deadlines: bool,
    /// The engine was started with one physics step to a frame.
    pub fixed_step: bool,
    pub flaky_retries: u32,
    pub real_time: bool,
    pub seed: u32,
    pub checks: Checks,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            wait_timeout_ms: 30_000,
            test_timeout_ms: 60_000,
            scan_timeout_ms: 20_000,
            deadlines: true,
            fixed_step: false,
            flaky_retries: 3,
            real_time: false,
            seed: 0,
            checks: Checks::default(),
        }
    }
}

impl Settings {
    pub fn timeout_ms(&self, test: &Test) -> u64 {
        test.timeout_ms.unwrap_or(self.test_timeout_ms)
    }
}
