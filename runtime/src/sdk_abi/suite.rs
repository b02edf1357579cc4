//! Finds the test library's table and reads its tests.

use gdextest_abi::{self as abi, Case, Step, Suite, flag};
use gdextest_protocol::suites;
use gdextest_protocol::test::{Allow, Isolate, Test};
use gdextest_protocol::wire::Unusable;
use godot::classes::{ClassDb, Os};
use godot::obj::Singleton;

use crate::sdk::Sdk;

impl Sdk for &'static Suite {
    fn before_run(&self) {
        (self.before_run)();
    }

    fn after_run(&self) {
        (self.after_run)();
    }

    fn select(&self, index: usize) {
        (self.select)(index);
    }

    fn resume(&self) -> Step {
        (self.resume)()
    }

    fn stop(&self) {
        (self.stop)();
    }
}

fn address() -> Option<i64> {
    let mut classes = ClassDb::singleton();
    // The Rust SDK of commit 9cdc243, of which projects have copies, gave its class the second name.
    let mut names = [abi::SUITE_CLASS, suites::SUITE_CLASS].into_iter();
    if let Some(class) = names.find(|&class| classes.class_exists(class)) {
        return classes
            .class_call_static(class, abi::SUITE_METHOD, &[])
            .try_to()
            .ok();
    }
    let address = std::env::var(abi::SUITE_VARIABLE).ok()?;
    // It means nothing to a process that a test starts.
    Os::singleton().unset_environment(abi::SUITE_VARIABLE);
    address.parse().ok()
}

/// Gives `None` when no library has a table.
pub fn attach() -> Result<Option<(&'static Suite, Vec<Test>)>, Unusable> {
    let Some(address) = address() else {
        return Ok(None);
    };
    let table = address as *const Suite;
    // SAFETY: only an SDK gives this address, and every version of its table starts with the version.
    let version = unsafe { table.cast::<u32>().read() };
    if !(1..=abi::VERSION).contains(&version) {
        return Err(Unusable::AbiMismatch {
            sdk: version,
            runtime: abi::VERSION,
        });
    }
    // SAFETY: its version is one that we serve, and the library stays loaded for as long as the main loop runs.
    let suite = unsafe { &*table };
    Ok(Some((suite, list(suite))))
}

pub fn list(suite: &Suite) -> Vec<Test> {
    (0..(suite.attach)(&super::host::HOST))
        .map(|index| read((suite.describe)(index)))
        .collect()
}

fn read(case: Case) -> Test {
    let has = |bit| case.flags & bit != 0;
    Test {
        suite: case.suite.read(),
        name: case.name.read(),
        file: case.place.file.read(),
        line: case.place.line,
        tags: case
            .tags
            .read()
            .split_terminator(',')
            .map(str::to_owned)
            .collect(),
        timeout_ms: (case.timeout_ms > 0).then_some(case.timeout_ms),
        ignored: has(flag::IGNORE).then(|| case.ignore_reason.read()),
        real_time: has(flag::REAL_TIME),
        alone: has(flag::ALONE),
        isolate: (has(flag::ISOLATE).then_some(Isolate::Test))
            .or(has(flag::ISOLATE_SUITE).then_some(Isolate::Suite)),
        allow: Allow {
            errors: has(flag::ALLOW_ERRORS),
            panics: has(flag::ALLOW_PANICS),
            leaks: has(flag::ALLOW_LEAKS),
        },
        ..Test::default()
    }
}
