//! The table's entries for input.

use gdextest_abi::{Point, Refusal, Text};
use godot::builtin::Vector2;

use super::answer::answer;
use crate::input::Holdable;

fn vector(point: Point) -> Vector2 {
    Vector2::new(point.x, point.y)
}

pub extern "C" fn action(action: Text, strength: f32) -> Refusal {
    answer(|test| test.input.action(&action.read(), strength))
}

pub extern "C" fn key(keycode: i32, unicode: u32, pressed: bool) -> Refusal {
    answer(|test| test.input.key(keycode.into(), unicode, pressed))
}

pub extern "C" fn move_to(x: f32, y: f32) -> Refusal {
    answer(|test| test.input.move_to(Vector2::new(x, y)))
}

pub extern "C" fn hover(control: u64) -> Refusal {
    answer(|test| test.input.hover(control))
}

pub extern "C" fn button(button: i32, pressed: bool) -> Refusal {
    answer(|test| test.input.button(button.into(), pressed))
}

pub extern "C" fn text(text: Text) -> Refusal {
    answer(|test| test.input.type_text(&text.read()))
}

pub extern "C" fn click(control: u64) -> Refusal {
    answer(|test| test.input.click(control))
}

pub extern "C" fn move_by(offset: Point) -> Refusal {
    answer(|test| test.input.move_by(vector(offset)))
}

pub extern "C" fn scroll(button: i64, factor: f32) -> Refusal {
    answer(|test| test.input.scroll(button, factor))
}

pub extern "C" fn joy_button(device: i64, button: i64, pressed: bool) -> Refusal {
    answer(|test| test.input.joy_button(device, button, pressed))
}

pub extern "C" fn joy_axis(device: i64, axis: i64, value: f32) -> Refusal {
    answer(|test| test.input.joy_axis(device, axis, value))
}

pub extern "C" fn touch(finger: i64, position: Point) -> Refusal {
    answer(|test| test.input.touch(finger, vector(position)))
}

pub extern "C" fn drag(finger: i64, position: Point) -> Refusal {
    answer(|test| test.input.drag(finger, vector(position)))
}

pub extern "C" fn lift(finger: i64) -> Refusal {
    answer(|test| test.input.lift(finger))
}

pub extern "C" fn tap(finger: i64, control: u64) -> Refusal {
    answer(|test| test.input.tap(finger, control))
}

pub extern "C" fn swipe(finger: i64, from: Point, to: Point, frames: i64) -> Refusal {
    answer(|test| test.input.swipe(finger, vector(from), vector(to), frames))
}

pub extern "C" fn hold_action(action: Text, frames: i64) -> Refusal {
    answer(|test| test.input.hold(Holdable::Action(action.read()), frames))
}

pub extern "C" fn hold_key(keycode: i64, frames: i64) -> Refusal {
    answer(|test| test.input.hold(Holdable::Key(keycode), frames))
}

pub extern "C" fn hold_button(button: i64, frames: i64) -> Refusal {
    answer(|test| test.input.hold(Holdable::MouseButton(button), frames))
}

pub extern "C" fn hold_joy_button(device: i64, button: i64, frames: i64) -> Refusal {
    answer(|test| {
        test.input
            .hold(Holdable::JoyButton { device, button }, frames)
    })
}
