//! The table that the runtime calls, and the engine class through which it finds the table.

use gdextest_abi::{Case, Host, Step, Suite, VERSION};
use godot::prelude::{GodotClass, godot_api};

use crate::executor;
use crate::registry::{Kind, REGISTRY};

/// gdext registers it along with the user's classes, so their entry point needs no change.
#[derive(GodotClass)]
#[class(no_init, tool, base = Object)]
struct GdextestTable {}

#[godot_api]
impl GdextestTable {
    #[func]
    fn table() -> i64 {
        std::ptr::from_ref(&SUITE).expose_provenance() as i64
    }
}

static SUITE: Suite = Suite {
    abi_version: VERSION,
    attach,
    describe,
    before_run,
    after_run,
    select,
    resume,
    stop,
};

extern "C" fn attach(host: &'static Host) -> usize {
    super::host::attach(host);
    REGISTRY.tests.len()
}

extern "C" fn describe(index: usize) -> Case {
    let (test, options) = REGISTRY.tests[index];
    test.describe(options)
}

extern "C" fn before_run() {
    executor::run_hooks(
        REGISTRY
            .hooks
            .iter()
            .filter(|hook| matches!(hook.kind, Kind::BeforeRun)),
    );
}

extern "C" fn after_run() {
    executor::run_hooks(
        REGISTRY
            .hooks
            .iter()
            .rev()
            .filter(|hook| matches!(hook.kind, Kind::AfterRun)),
    );
}

extern "C" fn select(index: usize) {
    let (test, options) = REGISTRY.tests[index];
    executor::select(test, options);
}

extern "C" fn resume() -> Step {
    executor::resume()
}

extern "C" fn stop() {
    executor::stop();
}
