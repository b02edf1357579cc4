use gdextest::prelude::*;
use godot::classes::{Input, InputEventJoypadButton, InputEventJoypadMotion, InputMap};

use super::listener::{classes, listen};

#[gdextest::test]
fn a_stick_moves_its_actions(ctx: &TestContext) {
    for (action, value) in [("left", -1.0), ("right", 1.0)] {
        let mut stick = InputEventJoypadMotion::new_gd();
        stick.set_axis(JoyAxis::LEFT_X);
        stick.set_axis_value(value);
        InputMap::singleton().add_action(action);
        InputMap::singleton().action_add_event(action, &stick);
    }
    let input = Input::singleton();
    let direction = || input.get_vector("left", "right", "ui_up", "ui_down");
    let pad = ctx.input().gamepad(0);
    pad.set_axis(JoyAxis::LEFT_X, -1.0);
    expect_eq!(direction(), Vector2::LEFT);
    pad.set_axis(JoyAxis::LEFT_X, 1.0);
    expect_eq!(direction(), Vector2::RIGHT);
    // Within the dead zone.
    pad.set_axis(JoyAxis::LEFT_X, 0.125);
    expect_eq!(direction(), Vector2::ZERO);
    expect_eq!(input.get_joy_axis(0, JoyAxis::LEFT_X), 0.125);
}

#[gdextest::test]
fn each_gamepad_has_its_own_state(ctx: &TestContext) {
    let (input, listener) = (Input::singleton(), listen(ctx));
    ctx.input().gamepad(2).press(JoyButton::PADDLE1);
    ctx.input().gamepad(1).set_axis(JoyAxis::TRIGGER_LEFT, 0.5);
    expect_eq!(
        [1, 2].map(|device| input.is_joy_button_pressed(device, JoyButton::PADDLE1)),
        [false, true]
    );
    expect_eq!(
        [1, 2].map(|device| input.get_joy_axis(device, JoyAxis::TRIGGER_LEFT)),
        [0.5, 0.0]
    );
    expect_eq!(
        classes(&listener.bind().unhandled),
        ["InputEventJoypadButton", "InputEventJoypadMotion"]
    );
    expect_eq!(
        listener.bind().all::<InputEventJoypadButton>()[0].get_device(),
        2
    );
    ctx.input().gamepad(2).release(JoyButton::PADDLE1);
    expect!(!input.is_anything_pressed());
}
