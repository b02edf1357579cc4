//! Write tests for Godot extensions that run in the real engine, with `gdextest test`.
//!
//! This crate registers tests, formats checks and polls futures. Waits, deadlines, clean-up and
//! error capture belong to the runtime that the `gdextest` binary carries.
#![deny(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod abi;
mod checks;
mod context;
mod executor;
mod input;
mod near;
mod panics;
mod registry;
mod screenshots;
mod signals;
mod wait;

pub use context::TestContext;
pub use gdextest_macros::{after_each, after_run, before_each, before_run, test};
pub use input::{TestFinger, TestGamepad, TestInput};
pub use near::Near;
pub use registry::Outcome;
pub use signals::{SignalMonitor, WatchedSignal};
pub use wait::Wait;

/// All that a test file needs, with gdext's own prelude.
pub mod prelude {
    pub use godot::global::{JoyAxis, JoyButton, Key, MouseButton};
    pub use godot::prelude::*;

    pub use crate::{
        TestContext, expect, expect_eq, expect_ge, expect_gt, expect_le, expect_lt, expect_ne,
        expect_near, expect_panic, expect_screenshot, expect_str_contains, expect_str_empty,
        expect_str_ends_with, expect_str_eq, expect_str_ne, expect_str_not_empty,
        expect_str_starts_with, fail, skip,
    };
}

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use gdextest_abi::flag;

    pub use crate::checks::{check_near, check_panic, fail, fail_unequal, fail_with_values, skip};
    pub use crate::registry::{Body, Entry, Kind, Options, register};
    pub use crate::screenshots::ScreenshotOptions;
}
