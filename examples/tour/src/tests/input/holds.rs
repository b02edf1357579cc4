use gdextest::prelude::*;
use godot::classes::{Input, InputEventScreenDrag, InputEventScreenTouch};

use super::listener::{Polled, listen, root};

#[gdextest::test]
async fn a_hold_lasts_for_its_frames_in_both_loops(ctx: &TestContext) {
    for device in ["key", "action"] {
        let listener = listen(ctx);
        match device {
            "key" => ctx.input().hold_key(Key::SPACE, 10).await,
            _ => ctx.input().hold_action("ui_accept", 10).await,
        }
        expect!(!Input::singleton().is_anything_pressed());
        ctx.frames(2).await;
        let expected = Polled {
            just_pressed: 1,
            pressed: 10,
            just_released: 1,
        };
        expect_eq!(listener.bind().process, expected, "{device}");
        expect_eq!(listener.bind().physics, expected, "{device}");
    }
}

#[gdextest::test]
async fn holds_overlap(ctx: &TestContext) {
    let input = Input::singleton();
    let aim = ctx.input().hold_mouse(MouseButton::XBUTTON1, 5);
    ctx.input().gamepad(1).hold(JoyButton::X, 2).await;
    expect!(input.is_mouse_button_pressed(MouseButton::XBUTTON1));
    expect!(!input.is_joy_button_pressed(1, JoyButton::X));
    aim.await;
    expect!(!input.is_anything_pressed());
}

/// Whichever case comes second finds nothing of the first.
#[gdextest::test(cases(first(1), second(2)))]
async fn nothing_reaches_the_next_test(ctx: &TestContext, finger: i32) {
    let (input, listener) = (Input::singleton(), listen(ctx));
    expect!(!input.is_anything_pressed());
    expect_eq!(input.get_joy_axis(3, JoyAxis::LEFT_X), 0.0);
    expect_eq!(input.get_joy_vibration_strength(3), Vector2::ZERO);
    expect_eq!(root(ctx).gui_get_hovered_control(), None);
    ctx.frames(10).await;
    expect_eq!(listener.bind().events, []);
    expect_eq!(listener.bind().physics, Polled::default());
    expect_eq!(listener.bind().process, Polled::default());

    // The engine emulates the mouse from one finger, and from no other until that one has lifted.
    ctx.input().finger(finger).press(Vector2::ONE);
    expect!(input.is_mouse_button_pressed(MouseButton::LEFT));
    ctx.input().gamepad(3).set_axis(JoyAxis::LEFT_X, 0.1);
    ctx.input().gamepad(3).press(JoyButton::Y);
    Input::singleton().start_joy_vibration(3, 1.0, 1.0);
    let _hold = ctx.input().hold_key(Key::SPACE, 8);
    let _swipe = ctx.input().finger(0).swipe(Vector2::ONE, Vector2::ZERO, 8);
    ctx.frames(1).await;
    expect_eq!(listener.bind().all::<InputEventScreenTouch>().len(), 2);
    expect_eq!(listener.bind().all::<InputEventScreenDrag>().len(), 1);
}
