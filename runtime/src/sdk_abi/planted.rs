//! The runtime's own tests, each with one fault that the checks must see on any engine.

use std::sync::atomic::{AtomicUsize, Ordering};

use gdextest_abi::{Case, Host, Place, Step, Suite, Text, VERSION};
use gdextest_protocol::test::Test;
use gdextest_protocol::wire::Planted;
use godot::classes::RenderingServer;
use godot::prelude::*;

static SELECTED: AtomicUsize = AtomicUsize::new(0);

static SUITE: Suite = Suite {
    abi_version: VERSION,
    attach: count,
    describe,
    before_run: nothing,
    after_run: nothing,
    select,
    resume,
    stop: nothing,
};

pub fn attach() -> (&'static Suite, Vec<Test>) {
    (&SUITE, super::suite::list(&SUITE))
}

extern "C" fn nothing() {}

extern "C" fn count(_: &'static Host) -> usize {
    Planted::ALL.len()
}

extern "C" fn describe(index: usize) -> Case {
    Case {
        suite: Text::new("planted"),
        name: Text::new(["error", "object", "rid"][index]),
        place: Place {
            file: Text::EMPTY,
            line: 0,
        },
        tags: Text::EMPTY,
        ignore_reason: Text::EMPTY,
        timeout_ms: 0,
        flags: 0,
    }
}

extern "C" fn select(index: usize) {
    SELECTED.store(index, Ordering::Relaxed);
}

extern "C" fn resume() -> Step {
    match Planted::ALL[SELECTED.load(Ordering::Relaxed)] {
        Planted::Error => godot_error!("a planted error"),
        Planted::Object => _ = Node::new_alloc(),
        // The engine words the leaks of these two differently.
        Planted::Rid => {
            RenderingServer::singleton().canvas_item_create();
            RenderingServer::singleton().scenario_create();
        }
    }
    Step::Done
}
