use gdextest::prelude::*;
use godot::classes::window::ContentScaleMode;
use godot::classes::{
    Input, InputEventMouseButton, InputEventMouseMotion, InputEventScreenDrag,
    InputEventScreenTouch,
};

use super::listener::{button_at, listen, stretch_twice};

#[gdextest::test]
fn two_fingers_pinch(ctx: &TestContext) {
    let listener = listen(ctx);
    let [left, right] = [0, 1].map(|index| ctx.input().finger(index));
    left.press(Vector2::new(400.0, 300.0));
    right.press(Vector2::new(600.0, 300.0));
    left.drag(Vector2::new(450.0, 300.0));
    right.drag(Vector2::new(550.0, 300.0));
    right.release();

    let listener = listener.bind();
    let drags = listener.all::<InputEventScreenDrag>();
    let drags = drags
        .iter()
        .map(|drag| (drag.get_index(), drag.get_relative().x));
    expect_eq!(drags.collect::<Vec<_>>(), [(0, 50.0), (1, -50.0)]);
    let lifted = &listener.all::<InputEventScreenTouch>()[2];
    expect!(lifted.get_index() == 1 && !lifted.is_pressed());
    expect_eq!(lifted.get_position(), Vector2::new(550.0, 300.0));
    // Only the first finger is the mouse too.
    expect_eq!(listener.all::<InputEventMouseButton>().len(), 1);
    expect_eq!(listener.all::<InputEventMouseMotion>().len(), 1);
}

#[gdextest::test]
async fn a_swipe_has_a_steady_velocity(ctx: &TestContext) {
    stretch_twice(ctx, ContentScaleMode::CANVAS_ITEMS);
    let listener = listen(ctx);
    let (from, to) = (Vector2::new(200.0, 100.0), Vector2::new(240.0, 100.0));
    ctx.input().finger(0).swipe(from, to, 4).await;

    let listener = listener.bind();
    let drags = listener.all::<InputEventScreenDrag>();
    let places = drags.iter().map(|drag| drag.get_position().x);
    expect_eq!(places.collect::<Vec<_>>(), [210.0, 220.0, 230.0, 240.0]);
    for drag in drags {
        expect_eq!(drag.get_relative().x, 10.0);
        expect_eq!(drag.get_screen_relative().x, 20.0);
        expect_eq!(drag.get_velocity().x, 600.0);
        expect_eq!(drag.get_screen_velocity().x, 1200.0);
    }
    let emulated = &listener.all::<InputEventMouseMotion>()[3];
    expect_eq!(emulated.get_velocity().x, 600.0);
    let touches = listener.all::<InputEventScreenTouch>();
    let touches = touches
        .iter()
        .map(|touch| (touch.get_position(), touch.is_pressed()));
    expect_eq!(touches.collect::<Vec<_>>(), [(from, true), (to, false)]);
}

#[gdextest::test]
fn a_tap_is_a_click_only_while_the_mouse_is_emulated(ctx: &TestContext) {
    let button = ctx.add_child(button_at(300.0, 200.0));
    let pressed = ctx.signals().watch(&button, "pressed");
    ctx.input().finger(0).tap(&button);
    expect_eq!(pressed.count(), 1);

    let listener = listen(ctx);
    Input::singleton().set_emulate_mouse_from_touch(false);
    ctx.input().finger(0).tap(&button);
    expect_eq!(listener.bind().all::<InputEventScreenTouch>().len(), 2);
    expect_eq!(listener.bind().events.len(), 2);
}
