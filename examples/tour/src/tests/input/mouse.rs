use gdextest::prelude::*;
use godot::classes::input::MouseMode;
use godot::classes::window::ContentScaleMode;
use godot::classes::{
    Control, DisplayServer, Input, InputEventMouseButton, InputEventMouseMotion, ScrollContainer,
};

use super::listener::{listen, root, stretch_twice};

#[gdextest::test(cases(
    canvas_items(ContentScaleMode::CANVAS_ITEMS),
    viewport(ContentScaleMode::VIEWPORT),
))]
async fn a_motion_is_scaled_by_the_stretch(ctx: &TestContext, mode: ContentScaleMode) {
    stretch_twice(ctx, mode);
    let listener = listen(ctx);
    ctx.input().move_mouse(Vector2::new(100.0, 50.0));
    ctx.frames(1).await;
    ctx.input().move_mouse_by(Vector2::new(3.0, -1.0));
    ctx.frames(3).await;
    let motions = listener.bind().all::<InputEventMouseMotion>();
    assert_eq!(motions.len(), 2);
    let motion = &motions[1];
    expect_eq!(motion.get_position(), Vector2::new(103.0, 49.0));
    expect_eq!(root(ctx).get_mouse_position(), motion.get_position());
    expect_eq!(motion.get_relative(), Vector2::new(3.0, -1.0));
    expect_eq!(motion.get_screen_relative(), Vector2::new(6.0, -2.0));
    expect_eq!(motion.get_velocity(), Vector2::new(180.0, -60.0));
    expect_eq!(motion.get_screen_velocity(), Vector2::new(360.0, -120.0));
}

#[gdextest::test]
async fn a_camera_can_turn_further_than_the_window_is_wide(ctx: &TestContext) {
    let listener = listen(ctx);
    Input::singleton().set_mouse_mode(MouseMode::CAPTURED);
    for _ in 0..2 {
        ctx.input().move_mouse_by(Vector2::new(5000.0, 0.0));
        ctx.frames(2).await;
    }
    ctx.input().press_mouse(MouseButton::XBUTTON2);
    let motions = listener.bind().all::<InputEventMouseMotion>();
    let turns = motions.iter().map(|motion| motion.get_relative().x);
    expect_eq!(turns.collect::<Vec<_>>(), [5000.0; 2]);

    let screen = root(ctx).get_visible_rect();
    let pressed_at = listener.bind().all::<InputEventMouseButton>()[0].get_position();
    if DisplayServer::singleton().get_name() == "headless" {
        expect_eq!(pressed_at.x, screen.size.x - 1.0);
    } else {
        expect_eq!(pressed_at, screen.center());
        expect_panic!(ctx.input().move_mouse(Vector2::ONE), "captured the mouse");
    }
}

#[gdextest::test]
async fn the_wheel_scrolls_what_is_under_the_pointer(ctx: &TestContext) {
    let mut list = ctx.add_child(ScrollContainer::new_alloc());
    list.set_size(Vector2::new(200.0, 160.0));
    let mut items = Control::new_alloc();
    items.set_custom_minimum_size(Vector2::new(100.0, 1000.0));
    items.set_mouse_filter(godot::classes::control::MouseFilter::PASS);
    list.add_child(&items);
    ctx.frames(1).await;
    let listener = listen(ctx);
    ctx.input().hover(&list);
    ctx.input().scroll(MouseButton::WHEEL_DOWN, 2.0);
    // A notch is an eighth of the page.
    expect_eq!(list.get_v_scroll(), 40);
    let turns = listener.bind().all::<InputEventMouseButton>();
    let turns = turns
        .iter()
        .map(|turn| (turn.is_pressed(), turn.get_factor()));
    expect_eq!(turns.collect::<Vec<_>>(), [(true, 2.0), (false, 2.0)]);
    expect!(!Input::singleton().is_anything_pressed());
}
