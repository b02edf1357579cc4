//! Reads what the fixture says of the project's scripts with tests.

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::suites::{FILE, Suites};
use godot::classes::{FileAccess, GDExtensionManager};
use godot::obj::Singleton;

use crate::record;

/// A project whose tests are all in a library has no such file.
pub fn read() -> Suites {
    let file = format!("res://{FILE}");
    if !FileAccess::file_exists(&file) {
        return Suites::default();
    }
    let text = FileAccess::get_file_as_bytes(&file);
    serde_json::from_slice(text.as_slice()).expect("gdextest has written this file")
}

/// Scripts may well pass, or skip themselves, when the classes that they test are missing.
pub fn check_extensions() {
    for manifest in read().extensions {
        if !GDExtensionManager::singleton().is_extension_loaded(&manifest) {
            let message = "the engine could not load this extension";
            record::report(Failure::at(Kind::Environment, manifest, 1, message));
        }
    }
}
