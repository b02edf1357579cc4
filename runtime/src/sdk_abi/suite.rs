//! Finds the test library's table and reads its tests.

use gdextest_abi::{self as abi, Case, Suite, flag};
use gdextest_protocol::test::{Allow, Isolate, Test};
use gdextest_protocol::wire::Unusable;
use godot::classes::{ClassDb, Os};
use godot::obj::Singleton;

fn address() -> Option<i64> {
    let mut classes = ClassDb::singleton();
    if classes.class_exists(abi::SUITE_CLASS) {
        return classes
            .class_call_static(abi::SUITE_CLASS, abi::SUITE_METHOD, &[])
            .try_to()
            .ok();
    }
    let address = std::env::var(abi::SUITE_VARIABLE).ok()?;
    // It means nothing to a process that a test starts.
    Os::singleton().unset_environment(abi::SUITE_VARIABLE);
    address.parse().ok()
}

pub fn attach() -> Result<(&'static Suite, Vec<Test>), Unusable> {
    let table = address().ok_or(Unusable::NoTests)? as *const Suite;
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
    let tests = list(suite);
    if tests.is_empty() {
        return Err(Unusable::NoTests);
    }
    Ok((suite, tests))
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
    }
}
