mod gamepad;
mod holds;
mod listener;
mod mouse;
mod on_screen;
mod shortcuts;
mod touch;

use gdextest::prelude::*;
use godot::classes::{Button, CanvasLayer, Input, LineEdit};

use self::listener::{classes, listen};

#[gdextest::test]
fn a_click_presses_a_button(ctx: &TestContext) {
    let mut button = ctx.add_child(Button::new_alloc());
    button.set_position(Vector2::new(900.0, 500.0));
    button.set_size(Vector2::new(80.0, 30.0));
    let pressed = ctx.signals().watch(&button, "pressed");
    ctx.input().click(&button);
    expect_eq!(pressed.count(), 1);
}

#[gdextest::test]
fn a_click_goes_to_what_is_on_top(ctx: &TestContext) {
    let mut layer = ctx.add_child(CanvasLayer::new_alloc());
    layer.set_offset(Vector2::new(200.0, 100.0));
    let [below, above] = [Button::new_alloc(), Button::new_alloc()].map(|mut button| {
        layer.add_child(&button);
        button.set_size(Vector2::new(80.0, 30.0));
        (ctx.signals().watch(&button, "pressed"), button)
    });
    ctx.input().click(&below.1);
    expect_eq!((below.0.count(), above.0.count()), (0, 1));
    layer.hide();
    expect_panic!(ctx.input().click(&above.1), "hidden");
}

#[gdextest::test]
async fn keys_actions_and_the_mouse_reach_the_tree(ctx: &TestContext) {
    let listener = listen(ctx);
    ctx.input().press_key(Key::ENTER);
    ctx.input().press_action("ui_left");
    ctx.input().move_mouse(Vector2::new(10.0, 20.0));
    ctx.input().press_mouse(MouseButton::RIGHT);
    ctx.frames(3).await;
    expect_eq!(
        classes(&listener.bind().events),
        [
            "InputEventKey",
            "InputEventAction",
            "InputEventMouseMotion",
            "InputEventMouseButton"
        ]
    );
    expect_eq!(listener.bind().process.just_pressed, 1);
    expect_eq!(Input::singleton().get_axis("ui_left", "ui_right"), -1.0);
    expect_panic!(ctx.input().press_action("jmup"), "no action `jmup`");
}

#[gdextest::test]
fn text_can_be_typed(ctx: &TestContext) {
    let mut field = ctx.add_child(LineEdit::new_alloc());
    field.grab_focus();
    field.edit();
    ctx.input().type_text("Héllo!!");
    ctx.input().tap_key(Key::BACKSPACE);
    expect_str_eq!(field.get_text(), "Héllo!");
}
