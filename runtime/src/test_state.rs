//! All that the runtime holds for the running test. It begins with the job, and `end` is its one end.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use gdextest_protocol::failure::Failure;
use gdextest_protocol::wire::Finish;

use crate::cleanup::Cleanup;
use crate::input::Devices;
use crate::objects::Refused;
use crate::record;
use crate::signals::WatchedSignals;
use crate::waits::Waits;

#[derive(Default)]
pub struct TestState {
    /// Its id, and the file that declares it. A run hook has neither.
    pub test: OnceCell<(String, String)>,
    pub cleanup: Cleanup,
    /// Those that the body has left, for its teardowns.
    pub suspended_scripts: Cell<Vec<u64>>,
    pub waits: Waits,
    pub signals: WatchedSignals,
    pub input: Devices,
    /// The place of the test's `expect_quit`.
    pub expected_quit: OnceCell<Failure>,
    /// The SDK has cut short a task, which an autoload may have started.
    pub has_ended_work: Cell<bool>,
}

thread_local!(static CURRENT: RefCell<Option<Rc<TestState>>> = const { RefCell::new(None) });

/// A run hook gets one too. Findings from every thread belong to the job from here on.
pub fn begin() -> Rc<TestState> {
    record::open();
    let state = Rc::default();
    CURRENT.set(Some(Rc::clone(&state)));
    state
}

pub fn current() -> Result<Rc<TestState>, Refused> {
    let state = CURRENT.try_with(|state| state.borrow().clone());
    (state.ok().flatten()).ok_or_else(|| "no test is running on this thread".to_owned())
}

/// Lets go of all that the job held, and reports what it left unsettled. Does nothing between jobs.
pub fn end() -> Finish {
    if let Some(state) = CURRENT.take() {
        state.drop_recordings();
    }
    record::close()
}

impl TestState {
    /// Recorded arguments hold references that the leak checks must not see.
    pub fn drop_recordings(&self) {
        self.waits.end_all();
        self.signals.unwatch_all();
    }
}
