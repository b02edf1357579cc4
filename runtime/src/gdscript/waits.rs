//! The waits of a GDScript test. Each is an object with a signal, which is emitted when it resolves.

use std::cell::RefCell;

use gdextest_abi::WaitKind;
use gdextest_protocol::failure::{Failure, Kind};
use godot::prelude::*;

use super::calls::call_back;
use crate::objects::Refused;
use crate::record;
use crate::signals::SignalKey;
use crate::test_state::{self, TestState};

const SIGNAL: &str = "resolved";

#[derive(Clone)]
struct ScriptWait {
    id: u64,
    object: Gd<RefCounted>,
    origin: Failure,
    condition: Option<Callable>,
    timeout_ms: Option<u64>,
    /// The script gets its one argument, and not an array of it.
    gives_image: bool,
}

impl ScriptWait {
    fn new(id: u64, object: Gd<RefCounted>, origin: Failure) -> Self {
        Self {
            id,
            object,
            origin,
            condition: None,
            timeout_ms: None,
            gives_image: false,
        }
    }
}

thread_local! {
    static OPEN: RefCell<Vec<ScriptWait>> = const { RefCell::new(Vec::new()) };
    /// The script goes on to await these, which would be two more errors if they were freed.
    static REFUSED: RefCell<Vec<Gd<RefCounted>>> = const { RefCell::new(Vec::new()) };
}

/// `method` is the one that the test called, and `goal` has its arguments, or for input its frames.
pub fn begin(
    test: &TestState,
    object: Gd<RefCounted>,
    method: &str,
    goal: &Variant,
    place: Failure,
) -> Result<(), Refused> {
    let begun = open(test, object.clone(), method, goal, place);
    begun.inspect_err(|_| REFUSED.with_borrow_mut(|refused| refused.push(object)))
}

fn open(
    test: &TestState,
    object: Gd<RefCounted>,
    method: &str,
    goal: &Variant,
    place: Failure,
) -> Result<(), Refused> {
    if method == "screenshot" {
        let origin = Failure::at(Kind::Timeout, place.file, place.line, "screenshot()");
        let viewport = goal.try_to::<i64>().map_or(0, i64::cast_unsigned);
        let (id, _) = test.waits.begin_screenshot(viewport, origin.clone())?;
        OPEN.with_borrow_mut(|open| {
            open.push(ScriptWait {
                gives_image: true,
                ..ScriptWait::new(id, object, origin)
            })
        });
        return Ok(());
    }
    let (mut signal, mut label) = (SignalKey::default(), format!("{method}({goal})"));
    let condition = goal.try_to::<Callable>().ok();
    let kind = match method {
        "frames" => WaitKind::Frames,
        "hold_action" | "hold_key" | "hold_mouse" | "hold" | "swipe" => {
            label = format!("{method}(.., {goal})");
            WaitKind::Frames
        }
        "physics_frames" => WaitKind::PhysicsFrames,
        "seconds" => WaitKind::GameSeconds,
        "sleep" => WaitKind::WallSeconds,
        "until" => {
            label = "until(..)".to_owned();
            WaitKind::Condition
        }
        _ => {
            let parts = goal.try_to::<VarArray>().unwrap_or_default();
            let [object, name] = [0, 1].map(|part| parts.get(part).unwrap_or_default());
            signal = SignalKey::of(object.try_to().unwrap_or(0), &name);
            label = format!("signal_of({:?})", signal.name);
            WaitKind::Signal
        }
    };
    if condition
        .as_ref()
        .is_some_and(|condition| !condition.is_valid())
    {
        return Err("the condition cannot be called".to_owned());
    }
    let origin = Failure::at(Kind::Timeout, place.file, place.line, label);
    let amount = goal.try_to_relaxed().unwrap_or(0.0);
    let id = test.waits.begin(kind, amount, &signal, origin.clone())?;
    let wait = ScriptWait {
        condition,
        ..ScriptWait::new(id, object, origin)
    };
    OPEN.with_borrow_mut(|open| open.push(wait));
    Ok(())
}

pub fn limit(
    test: &TestState,
    object: &Gd<RefCounted>,
    seconds: f64,
    is_wall_time: bool,
) -> Result<(), Refused> {
    OPEN.with_borrow_mut(
        |open| match open.iter_mut().find(|wait| wait.object == *object) {
            Some(wait) if is_wall_time => {
                wait.timeout_ms = Some(((seconds * 1000.0) as u64).max(1));
                Ok(())
            }
            Some(wait) => test.waits.limit(wait.id, seconds),
            // Its beginning was refused, which has failed the test.
            None if record::script_call_has_ended() => Ok(()),
            None => Err("this wait is over, and cannot be awaited again".to_owned()),
        },
    )
}

/// Lets the script go on from one awaited wait that has resolved, and says whether there was one.
pub fn resolve_next() -> bool {
    let Ok(test) = test_state::current() else {
        return false;
    };
    // Only those of the last look count as pending.
    test.waits.take_pending();
    let has_resolved = |wait: &ScriptWait| {
        let holds = |condition: &Callable| {
            let refuse = |reason| {
                let (file, line) = (&wait.origin.file, wait.origin.line);
                let message = format!("the condition {reason}");
                record::report(Failure::at(Kind::Check, file, line, message));
                record::end_script_call();
            };
            let value = call_back(condition).map_err(refuse);
            value.is_ok_and(|value| value.booleanize())
        };
        wait.object.has_connections(SIGNAL)
            && (wait.condition.as_ref().is_some_and(holds)
                || test.waits.poll(wait.id, wait.timeout_ms))
    };
    let Some(mut wait) = OPEN.with_borrow(Vec::clone).into_iter().find(has_resolved) else {
        return false;
    };
    OPEN.with_borrow_mut(|open| open.retain(|other| other.id != wait.id));
    let arguments: VarArray = test
        .waits
        .end(wait.id)
        .into_iter()
        .flat_map(|emitted| emitted.0)
        .collect();
    let image = arguments.front().filter(|_| wait.gives_image);
    (wait.object).emit_signal(SIGNAL, &[image.unwrap_or_else(|| arguments.to_variant())]);
    true
}

/// The test has gone past such a wait as if it had resolved. Says whether there was one.
pub fn report_unawaited() -> bool {
    let unawaited = OPEN.take();
    for ScriptWait { origin, object, .. } in &unawaited {
        let label = &origin.message;
        let advice = if object.has_connections(SIGNAL) {
            "write `await` before the call of the function that has it"
        } else if label.starts_with("until") || label.starts_with("signal_of") {
            "write `await` before it, and `.within(seconds)` or `.done()` after it"
        } else {
            "write `await` before it"
        };
        let message = format!("the test did not wait for {label}: {advice}");
        record::report(Failure::at(Kind::Check, &origin.file, origin.line, message));
    }
    !unawaited.is_empty()
}

pub fn drop_all() {
    REFUSED.take();
    OPEN.take();
}
