//! The class that the GDScript SDK calls. Each method hands over to the module in charge.

use crate::stack::scripts;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::trace::{Frame, RawFrame, Trace};
use godot::classes::ScriptBacktrace;
use godot::prelude::*;

use super::{calls, tolerance, values, waits};
use crate::input::Holdable;
use crate::objects::{self, Refused};
use crate::render::screenshot;
use crate::signals::SignalKey;
use crate::test_state::{self, TestState};
use crate::{diff, link, record, scene, script_loading};

#[derive(GodotClass)]
#[class(no_init, tool, base = Object)]
struct GdextestRuntime {}

/// The line of the user's script that has called the SDK.
fn caller(kind: Kind) -> Failure {
    place(kind, scripts::frames())
}

fn place(kind: Kind, frames: Vec<Frame>) -> Failure {
    let place = scripts::users_place(&frames).unwrap_or_default();
    let frames = frames.into_iter().filter(|_| link::is_supervised());
    let trace = Trace::of(frames.map(RawFrame::Script).collect(), false);
    Failure::at(kind, place.file, place.line, "").with(trace)
}

/// Carries out a request for the running test. A refusal fails the test, and ends it at its next await.
fn answer<T: Default>(request: impl FnOnce(&TestState) -> Result<T, Refused>) -> T {
    test_state::current()
        .and_then(|test| request(&test))
        .unwrap_or_else(|reason| {
            record::report(caller(Kind::Check).saying(reason));
            record::end_script_call();
            T::default()
        })
}

/// The check as the user wrote it, if it fits on its line.
fn source_text(place: &Failure, check: &str) -> String {
    let source = script_loading::line_text(&place.file, place.line);
    let line = source.as_deref();
    let call = line.and_then(|line| Some(line[line.find(&format!("{check}("))?..].trim_end()));
    let call = call.filter(|call| call.ends_with(')'));
    call.map_or_else(|| format!("{check}(..)"), str::to_owned)
}

#[godot_api]
impl GdextestRuntime {
    #[func]
    fn fail(
        backtraces: Array<Gd<ScriptBacktrace>>,
        check: String,
        shown: VarDictionary,
        note: String,
    ) {
        let place = place(Kind::Check, scripts::read(&backtraces.to_variant()));
        let mut message = match source_text(&place, &check) {
            _ if check.is_empty() => note,
            call if note.is_empty() || call.contains(&format!("{note:?})")) => {
                format!("{call} failed")
            }
            call => format!("{call} failed: {note}"),
        };
        if check == "expect_eq" {
            let [left, right] = ["left", "right"].map(|label| shown.get_or_nil(label));
            let [left, right] = values::show_for_diff([&left, &right]);
            message += &format!("\n{}", diff::describe(&left, &right));
        } else {
            for (label, value) in shown.iter_shared() {
                message += &format!("\n{:>7}: {}", label.to_string(), values::show(&value));
            }
        }
        record::report(place.saying(message));
    }

    #[func]
    fn skip(reason: String) {
        record::skip(reason);
        record::end_script_call();
    }

    #[func]
    fn expect_error(text: String) {
        record::expect_error(caller(Kind::MissingError).saying(text));
    }

    #[func]
    fn expect_screenshot(image: i64, name: String, options: AnyDictionary) {
        answer(|test| {
            let (place, tolerance) = (caller(Kind::Check), tolerance::read(&options)?);
            screenshot::check(
                test.test.get(),
                place,
                image.cast_unsigned(),
                name,
                tolerance,
            )
        });
    }

    #[func]
    fn expect_quit() {
        answer(|test| {
            test.expected_quit.get_or_init(|| caller(Kind::Check));
            Ok(())
        });
    }

    #[func]
    fn begin_wait(wait: Gd<RefCounted>, method: String, goal: Variant) {
        answer(|test| waits::begin(test, wait, &method, &goal, caller(Kind::Timeout)));
    }

    #[func]
    fn limit_wait(wait: Gd<RefCounted>, seconds: f64, is_wall_time: bool) {
        answer(|test| waits::limit(test, &wait, seconds, is_wall_time));
    }

    #[func]
    fn add_child(node: i64) {
        answer(|test| scene::add_child(node.cast_unsigned(), &test.cleanup));
    }

    #[func]
    fn instantiate(path: String, is_mounted: bool) -> Option<Gd<Node>> {
        answer(|test| {
            let id = scene::instantiate(&path, &test.cleanup)?;
            if is_mounted {
                scene::mount(id, &test.cleanup)?;
            }
            objects::find(id).map(Some)
        })
    }

    #[func]
    fn autofree(object: i64) {
        answer(|test| test.cleanup.free_at_teardown(object.cast_unsigned()));
    }

    #[func]
    fn add_teardown(teardown: Callable) {
        answer(|test| {
            let place = caller(Kind::Check);
            test.cleanup.add_teardown(move || {
                // As with `node.free`, when the node is gone already.
                if teardown.is_valid()
                    && let Err(reason) = calls::call_back(&teardown)
                {
                    record::report(place.saying(format!("a teardown {reason}")));
                }
            });
            Ok(())
        });
    }

    #[func]
    fn track(object: i64, is_counted: bool) {
        let (place, id) = (caller(Kind::TrackedLeak), object.cast_unsigned());
        answer(|test| match is_counted {
            true => test.cleanup.track_ref(place, id, 1),
            false => test.cleanup.track_object(place, id),
        });
    }

    #[func]
    fn watch(object: i64, name: StringName) {
        answer(|test| test.signals.watch(SignalKey::of(object, &name)));
    }

    #[func]
    fn unwatch(object: i64, name: StringName) {
        answer(|test| test.signals.unwatch(&SignalKey::of(object, &name)));
    }

    #[func]
    fn reset_signal(object: i64, name: StringName) {
        answer(|test| test.signals.reset(&SignalKey::of(object, &name)));
    }

    #[func]
    fn count_emissions(object: i64, name: StringName) -> i64 {
        answer(|test| test.signals.count(&SignalKey::of(object, &name))) as i64
    }

    #[func]
    fn emission(object: i64, name: StringName, index: i64) -> VarArray {
        answer(|test| {
            let index =
                usize::try_from(index).map_err(|_| format!("there is no emission {index}"))?;
            let emitted = test
                .signals
                .arguments(&SignalKey::of(object, &name), index)?;
            Ok(emitted.0.into_iter().collect())
        })
    }

    #[func]
    fn input_action(action: StringName, strength: f32) {
        answer(|test| test.input.action(&action.to_string(), strength));
    }

    #[func]
    fn input_key(keycode: i64, is_pressed: bool) {
        answer(|test| test.input.key(keycode, 0, is_pressed));
    }

    #[func]
    fn input_move(position: Vector2) {
        answer(|test| test.input.move_to(position));
    }

    #[func]
    fn input_hover(control: i64) {
        answer(|test| test.input.hover(control.cast_unsigned()));
    }

    #[func]
    fn input_button(button: i64, is_pressed: bool) {
        answer(|test| test.input.button(button, is_pressed));
    }

    #[func]
    fn input_text(text: String) {
        answer(|test| test.input.type_text(&text));
    }

    #[func]
    fn input_click(control: i64) {
        answer(|test| test.input.click(control.cast_unsigned()));
    }

    #[func]
    fn input_move_by(offset: Vector2) {
        answer(|test| test.input.move_by(offset));
    }

    #[func]
    fn input_scroll(button: i64, factor: f32) {
        answer(|test| test.input.scroll(button, factor));
    }

    #[func]
    fn input_joy_button(device: i64, button: i64, is_pressed: bool) {
        answer(|test| test.input.joy_button(device, button, is_pressed));
    }

    #[func]
    fn input_joy_axis(device: i64, axis: i64, value: f32) {
        answer(|test| test.input.joy_axis(device, axis, value));
    }

    #[func]
    fn input_touch(finger: i64, position: Vector2) {
        answer(|test| test.input.touch(finger, position));
    }

    #[func]
    fn input_drag(finger: i64, position: Vector2) {
        answer(|test| test.input.drag(finger, position));
    }

    #[func]
    fn input_lift(finger: i64) {
        answer(|test| test.input.lift(finger));
    }

    #[func]
    fn input_tap(finger: i64, control: i64) {
        answer(|test| test.input.tap(finger, control.cast_unsigned()));
    }

    #[func]
    fn input_swipe(finger: i64, from: Vector2, to: Vector2, frames: i64) {
        answer(|test| test.input.swipe(finger, from, to, frames));
    }

    #[func]
    fn input_hold_action(action: StringName, frames: i64) {
        answer(|test| {
            test.input
                .hold(Holdable::Action(action.to_string()), frames)
        });
    }

    #[func]
    fn input_hold_key(keycode: i64, frames: i64) {
        answer(|test| test.input.hold(Holdable::Key(keycode), frames));
    }

    #[func]
    fn input_hold_button(button: i64, frames: i64) {
        answer(|test| test.input.hold(Holdable::MouseButton(button), frames));
    }

    #[func]
    fn input_hold_joy_button(device: i64, button: i64, frames: i64) {
        answer(|test| {
            test.input
                .hold(Holdable::JoyButton { device, button }, frames)
        });
    }
}
