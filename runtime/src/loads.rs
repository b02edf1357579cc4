//! Resources that were asked for with `load_threaded_request`, and have not been collected.
//!
//! The engine has no list of them, so each of the project's resources is asked about.

use godot::classes::ResourceLoader;
use godot::prelude::*;

use crate::engine_abi::object_db;
use crate::objects;

/// `ResourceLoader.THREAD_LOAD_INVALID_RESOURCE`.
const NOT_ASKED_FOR: i64 = 0;

/// Each request makes an object that has no class or script of its own.
pub fn may_be_token(id: u64) -> bool {
    object_db::class_of(id).is_some_and(|class| class == "RefCounted")
        && objects::find::<Object>(id).is_ok_and(|object| object.get_script().is_none())
}

fn resources(folder: &str) -> Vec<String> {
    let names = ResourceLoader::singleton().list_directory(folder);
    let paths = names
        .as_slice()
        .iter()
        .map(|name| format!("{folder}{name}"));
    let below = |path: String| {
        if path.ends_with('/') {
            resources(&path)
        } else {
            vec![path]
        }
    };
    paths.flat_map(below).collect()
}

// gdext has these two methods only with its feature for threads.
fn is_pending(path: &str) -> bool {
    let status = ResourceLoader::singleton().call("load_threaded_get_status", vslice![path]);
    status != NOT_ASKED_FOR.to_variant()
}

pub fn any_pending() -> bool {
    resources("res://").iter().any(|path| is_pending(path))
}

/// The engine would cut them short as it quits, with errors, and leak their tokens.
pub fn finish_all() {
    for path in resources("res://") {
        // A path that was asked for several times is collected as often.
        for _ in (0..u16::MAX).take_while(|_| is_pending(&path)) {
            ResourceLoader::singleton().call("load_threaded_get", vslice![path.as_str()]);
        }
    }
}
