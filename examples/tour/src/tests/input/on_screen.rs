use gdextest::prelude::*;
use godot::classes::window::ContentScaleMode;
use godot::classes::{Button, Control, SubViewport, SubViewportContainer, Window};

use super::listener::{button_at, root, stretch_twice};

#[track_caller]
fn expect_a_click_to_press(ctx: &TestContext, button: &Gd<Button>) {
    let pressed = ctx.signals().watch(button, "pressed");
    ctx.input().click(button);
    expect_eq!(pressed.count(), 1);
}

#[gdextest::test]
fn a_click_goes_to_the_part_that_is_on_the_screen(ctx: &TestContext) {
    stretch_twice(ctx, ContentScaleMode::CANVAS_ITEMS);
    let edge = root(ctx).get_visible_rect().size.x;
    let mut button = ctx.add_child(button_at(edge - 10.0, 100.0));
    expect_a_click_to_press(ctx, &button);
    button.set_position(Vector2::new(edge, 100.0));
    expect_panic!(ctx.input().click(&button), "`/root/Play` is off the screen");
    button.set_position(Vector2::new(-80.0, 100.0));
    expect_panic!(ctx.input().hover(&button), "covers (-80, 100) to (0, 140)");
    expect_panic!(ctx.input().finger(0).tap(&button), "off the screen");
}

#[gdextest::test]
fn a_parent_that_clips_hides_a_control(ctx: &TestContext) {
    let mut frame = ctx.add_child(Control::new_alloc());
    frame.set_name("Frame");
    frame.set_size(Vector2::new(200.0, 100.0));
    let mut button = button_at(0.0, 150.0);
    frame.add_child(&button);
    expect_a_click_to_press(ctx, &button);
    frame.set_clip_contents(true);
    expect_panic!(
        ctx.input().click(&button),
        "the Control `/root/Frame` shows (0, 0) to (200, 100)"
    );
    button.set_as_top_level(true);
    expect_a_click_to_press(ctx, &button);
}

#[gdextest::test]
fn a_control_in_a_viewport_is_where_its_container_shows_it(ctx: &TestContext) {
    let mut container = ctx.add_child(SubViewportContainer::new_alloc());
    let (mut viewport, mut button) = (SubViewport::new_alloc(), button_at(10.0, 10.0));
    viewport.add_child(&button);
    container.add_child(&viewport);
    container.set_stretch(true);
    container.set_stretch_shrink(2);
    container.set_position(Vector2::new(300.0, 200.0));
    container.set_size(Vector2::new(200.0, 200.0));
    // In the editor a SubViewportContainer passes no input on.
    if !godot::init::is_editor_hint() {
        expect_a_click_to_press(ctx, &button);
    }
    button.set_position(Vector2::new(100.0, 10.0));
    expect_panic!(ctx.input().click(&button), "outside its viewport");
    button.set_position(Vector2::ZERO);
    container.set_position(Vector2::new(-300.0, 0.0));
    expect_panic!(ctx.input().click(&button), "off the screen");
    container.hide();
    expect_panic!(ctx.input().click(&button), "hidden");
    viewport.reparent(&ctx.add_child(Node::new_alloc()));
    expect_panic!(ctx.input().click(&button), "no SubViewportContainer");
}

#[gdextest::test]
fn a_control_in_an_embedded_window_moves_with_it(ctx: &TestContext) {
    let (mut window, mut button) = (Window::new_alloc(), button_at(10.0, 10.0));
    window.add_child(&button);
    window.set_position(Vector2i::new(300, 200));
    ctx.add_child(window);
    expect_a_click_to_press(ctx, &button);
    button.set_position(Vector2::new(150.0, 10.0));
    expect_panic!(ctx.input().click(&button), "outside its viewport");
}
