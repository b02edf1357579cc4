//! The one stream that every reporter reads. Tests appear in the plan's order, whatever the timing.

use std::time::Duration;

use crate::results::{Results, Run, TestResult};
use crate::test::Test;

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Planned {
        run: &'a Run,
        tests: &'a [&'a Test],
    },
    Started(&'a Test),
    /// The one event that comes as it happens, out of order.
    Slow(&'a Test, Duration),
    Finished(&'a TestResult),
    /// A new result for a finished test, whose leak showed when the engine quit.
    Amended(&'a TestResult),
    /// A failed start-up or shutdown, or an interruption.
    RunFailed(&'a TestResult),
    /// Nothing more is ready for now, so buffered output should be shown.
    Idle,
    Ended(&'a Results),
}
