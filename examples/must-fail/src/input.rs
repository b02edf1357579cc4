use gdextest::prelude::*;
use godot::classes::{Button, ScrollContainer, VBoxContainer};

#[gdextest::test]
fn a_click_off_the_screen(ctx: &TestContext) {
    let mut button = ctx.add_child(Button::new_alloc());
    button.set_name("Play");
    button.set_position(Vector2::new(2000.0, 10.0));
    button.set_size(Vector2::new(80.0, 40.0));
    ctx.input().click(&button);
}

#[gdextest::test]
async fn a_click_that_is_scrolled_away(ctx: &TestContext) {
    let mut list = ctx.add_child(ScrollContainer::new_alloc());
    list.set_name("List");
    list.set_size(Vector2::new(200.0, 100.0));
    let (mut rows, mut row) = (VBoxContainer::new_alloc(), Button::new_alloc());
    for _ in 0..50 {
        rows.add_child(&Button::new_alloc());
    }
    rows.set_name("Rows");
    row.set_name("Last");
    rows.add_child(&row);
    list.add_child(&rows);
    ctx.frames(1).await;
    ctx.input().click(&row);
}

#[gdextest::test]
fn a_drag_of_a_finger_that_is_up(ctx: &TestContext) {
    ctx.input().finger(0).press(Vector2::ONE);
    ctx.input().finger(1).drag(Vector2::ONE);
}

#[gdextest::test]
fn an_axis_that_is_not_a_number(ctx: &TestContext) {
    ctx.input().gamepad(0).set_axis(JoyAxis::LEFT_X, f32::NAN);
}

#[gdextest::test]
async fn a_hold_for_no_frames(ctx: &TestContext) {
    ctx.input().hold_key(Key::A, 0).await;
}

#[gdextest::test]
async fn a_hold_past_its_limit(ctx: &TestContext) {
    ctx.input().hold_key(Key::A, 600).within(1.0).await;
}

#[gdextest::test]
fn passes_with_nothing_held() {
    expect!(!godot::classes::Input::singleton().is_anything_pressed());
}
