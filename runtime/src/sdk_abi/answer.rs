//! How a refusal crosses the ABI.

use std::cell::RefCell;

use gdextest_abi::{Refusal, Text};

use crate::objects::Refused;
use crate::test_state::{self, TestState};

/// Carries out a request for the running test.
pub fn answer(request: impl FnOnce(&TestState) -> Result<(), Refused>) -> Refusal {
    thread_local!(static LAST: RefCell<String> = const { RefCell::new(String::new()) });
    let Err(reason) = test_state::current().and_then(|test| request(&test)) else {
        return Text::EMPTY;
    };
    LAST.with_borrow_mut(|last| {
        *last = reason;
        // SAFETY: the text lives until the next refusal, which is as long as the ABI promises.
        Text::new(unsafe { &*std::ptr::from_ref(last.as_str()) })
    })
}
