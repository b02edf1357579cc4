//! The frames of scripts on the calling thread.
//!
//! It calls the engine by methods' names, since gdext's own tables are for the main thread alone.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use gdextest_protocol::suites;
use gdextest_protocol::trace::{Frame, Place};
use godot::classes::{Engine, GDScript};
use godot::prelude::*;

use crate::engine_abi::unwind::NativeStack;
use crate::engine_abi::variants::Arguments;

const MAX_FRAMES: i64 = 100;

/// Made ahead, since the engine may log an error while it holds the lock that making a name needs.
#[derive(Clone)]
struct Calls {
    engine: Arguments,
    names: [StringName; 7],
}

static CALLS: Mutex<Option<Calls>> = Mutex::new(None);

fn calls() -> MutexGuard<'static, Option<Calls>> {
    CALLS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Scripts exist only while the engine has its scene classes. There are no frames before this, or after `end`.
pub fn begin() {
    let names = [
        "capture_script_backtraces",
        "size",
        "get",
        "get_frame_count",
        "get_frame_function",
        "get_frame_file",
        "get_frame_line",
    ];
    let made = Calls {
        engine: Arguments(vec![Engine::singleton().to_variant()]),
        names: names.map(StringName::from),
    };
    *calls() = Some(made);
}

pub fn end() {
    let _dropped_with_no_lock_held = calls().take();
}

/// The innermost first.
pub fn frames() -> Vec<Frame> {
    let Some(Calls { engine, names }) = calls().clone() else {
        return Vec::new();
    };
    read(&engine.0[0].call(&names[0], &[]))
}

/// `backtraces` is an Array with a ScriptBacktrace for each language.
pub fn read(backtraces: &Variant) -> Vec<Frame> {
    let Some(Calls { names, .. }) = calls().clone() else {
        return Vec::new();
    };
    let [_, size, get, count, function, file, line] = &names;
    let number = |value: Variant| value.try_to::<i64>().unwrap_or(0);
    let mut frames = Vec::new();
    for language in 0..number(backtraces.call(size, &[])) {
        let backtrace = backtraces.call(get, vslice![language]);
        for index in 0..number(backtrace.call(count, &[])).min(MAX_FRAMES) {
            let ask = |method: &StringName| backtrace.call(method, vslice![index]);
            frames.push(Frame {
                function: ask(function).to_string(),
                place: Place {
                    file: ask(file).to_string(),
                    line: number(ask(line)).try_into().unwrap_or(0),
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
/// so with `may_look` the first call on the main thread runs a script to see.
pub fn interpreter(may_look: bool, depth: usize) -> Option<usize> {
    static FOUND: OnceLock<Option<usize>> = OnceLock::new();
    // The probe needs room on the script stack, which has a limit.
    if may_look
        && FOUND.get().is_none()
        && godot::init::is_main_thread()
        && depth < MAX_FRAMES as usize
    {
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
