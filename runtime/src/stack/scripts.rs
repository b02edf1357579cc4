//! The frames of scripts on the calling thread.
//!
//! It calls the engine by methods' names, since gdext's own tables are for the main thread alone.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use gdextest_protocol::suites;
use gdextest_protocol::trace::{Frame, Place};
use godot::classes::{Engine, GDScript};
use godot::prelude::*;

use crate::engine_abi::unwind::NativeStack;

const MAX_FRAMES: i64 = 100;

/// Scripts exist only while the engine has its scene classes.
pub static ARE_THERE: AtomicBool = AtomicBool::new(false);

/// The innermost first.
pub fn frames() -> Vec<Frame> {
    if !ARE_THERE.load(SeqCst) {
        return Vec::new();
    }
    let engine = Engine::singleton().to_variant();
    read(&engine.call("capture_script_backtraces", &[]))
}

/// `backtraces` is an Array with a ScriptBacktrace for each language.
pub fn read(backtraces: &Variant) -> Vec<Frame> {
    let number = |value: Variant| value.try_to::<i64>().unwrap_or(0);
    let mut frames = Vec::new();
    for language in 0..number(backtraces.call("size", &[])) {
        let backtrace = backtraces.call("get", vslice![language]);
        for index in 0..number(backtrace.call("get_frame_count", &[])).min(MAX_FRAMES) {
            let ask = |method: &str| backtrace.call(method, vslice![index]);
            frames.push(Frame {
                function: ask("get_frame_function").to_string(),
                place: Place {
                    file: ask("get_frame_file").to_string(),
                    line: number(ask("get_frame_line")).try_into().unwrap_or(0),
                },
            });
        }
    }
    frames
}

/// The place of the innermost frame that is not of our own scripts.
pub fn users_place(frames: &[Frame]) -> Option<Place> {
    let mut places = frames.iter().map(|frame| &frame.place);
    places.find(|place| !suites::is_ours(&place.file)).cloned()
}

/// Of its three calls, the first two are reached in one way and the third in another. So the only
/// function of the engine's that is on the stack three times is the one that runs a script's function.
const PROBE: &str = "\
var probe
var me = self
var outer:
    get: return me.inner
var inner:
    get: return (func(): probe.call()).call()
";

/// The start of the engine's function that runs one function of a script. The engine has no symbols,
/// so the first call of this on the main thread runs a script to see.
pub fn interpreter(depth: usize) -> Option<usize> {
    static FOUND: OnceLock<Option<usize>> = OnceLock::new();
    // The probe needs room on the script stack, which has a limit.
    if FOUND.get().is_none() && godot::init::is_main_thread() && depth < MAX_FRAMES as usize {
        FOUND.get_or_init(find_interpreter);
    }
    *FOUND.get()?
}

fn find_interpreter() -> Option<usize> {
    static INSIDE: OnceLock<Vec<usize>> = OnceLock::new();
    let functions = || {
        Vec::from_iter(
            NativeStack::capture()
                .frames()
                .iter()
                .map(|frame| frame.function),
        )
    };
    let mut script = GDScript::new_gd();
    script.set_source_code(&format!(
        "@tool\nextends Object\n@warning_ignore_start({IGNORED})\n{PROBE}"
    ));
    script.reload();
    let mut object = script.instantiate(&[]).try_to::<Gd<Object>>().ok()?;
    let probe = Callable::from_fn("gdextest", move |_| _ = INSIDE.get_or_init(functions));
    object.set("probe", &probe.to_variant());
    object.get("outer");
    object.free();
    let (inside, outside) = (INSIDE.get()?, functions());
    let times =
        |stack: &[usize], function| stack.iter().filter(|&&other| other == function).count();
    let mut found = inside.iter().copied();
    found.find(|&function| times(inside, function) == times(&outside, function) + 3)
}

/// A project may have made these warnings errors.
const IGNORED: &str = r#""untyped_declaration", "unsafe_method_access", "unsafe_property_access", "return_value_discarded""#;
