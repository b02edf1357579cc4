//! The runtime's side of the GDScript SDK: it finds the tests of each suite, and runs them.

mod api;
mod calls;
mod executor;
mod suites;
mod tolerance;
mod values;
mod waits;

use gdextest_abi::Step;
use gdextest_protocol::suites::SUITE_CLASS;
use gdextest_protocol::test::Test;
use gdextest_protocol::wire::Unusable;
use godot::classes::ClassDb;
use godot::obj::Singleton;

use self::suites::ScriptTests;
use crate::sdk::Sdk;
use crate::suites_file;

/// Gives `None` when the project has no suite in GDScript.
pub fn attach() -> Result<Option<(ScriptTests, Vec<Test>)>, Unusable> {
    let scripts = suites_file::read().scripts;
    if scripts.is_empty() {
        return Ok(None);
    }
    if ClassDb::singleton().class_exists(SUITE_CLASS) {
        return Err(Unusable::SuiteClassTaken);
    }
    Ok(Some(ScriptTests::list(&scripts)))
}

impl Sdk for ScriptTests {
    fn before_run(&self) {
        self.suites
            .iter()
            .for_each(|suite| executor::run_hook(suite, "before_run"));
    }

    fn after_run(&self) {
        self.suites
            .iter()
            .rev()
            .for_each(|suite| executor::run_hook(suite, "after_run"));
    }

    fn select(&self, index: usize) {
        self.cases[index].iter().for_each(executor::select);
    }

    fn resume(&self) -> Step {
        executor::resume()
    }

    fn stop(&self) {
        executor::stop();
    }
}

/// A test that makes the engine quit is still under way, and nothing may outlive the engine.
impl Drop for ScriptTests {
    fn drop(&mut self) {
        executor::abandon();
    }
}
