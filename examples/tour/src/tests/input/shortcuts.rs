use gdextest::prelude::*;
use godot::classes::node::ProcessMode;
use godot::classes::{Button, InputEventAction, InputMap, Shortcut};

use super::listener::{button_at, classes, listen};

fn start_button(ctx: &TestContext) -> Gd<Button> {
    if !InputMap::singleton().has_action("start") {
        InputMap::singleton().add_action("start");
    }
    let (mut action, mut shortcut) = (InputEventAction::new_gd(), Shortcut::new_gd());
    action.set_action("start");
    shortcut.set_events(&varray![&action]);
    let mut button = ctx.add_child(button_at(0.0, 0.0));
    button.set_shortcut(&shortcut);
    button
}

#[gdextest::test]
fn an_action_fires_one_button_once_and_is_then_handled(ctx: &TestContext) {
    let buttons = [start_button(ctx), start_button(ctx)];
    let pressed = buttons.map(|button| ctx.signals().watch(&button, "pressed"));
    let listener = listen(ctx);
    ctx.input().press_action("start");
    expect_eq!(listener.bind().unhandled, []);
    ctx.input().set_action_strength("start", 0.5);
    ctx.input().release_action("start");
    ctx.input().press_action("ui_page_up");
    expect_eq!(pressed.map(|pressed| pressed.count()), [0, 1]);
}

#[gdextest::test]
fn a_button_that_cannot_be_pressed_leaves_the_action_unhandled(ctx: &TestContext) {
    let mut buttons = [start_button(ctx), start_button(ctx), start_button(ctx)];
    buttons[0].hide();
    buttons[1].set_disabled(true);
    buttons[2].set_process_mode(ProcessMode::DISABLED);
    let pressed = buttons.map(|button| ctx.signals().watch(&button, "pressed"));
    let listener = listen(ctx);
    ctx.input().press_action("start");
    expect_eq!(pressed.map(|pressed| pressed.count()), [0; 3]);
    expect_eq!(
        classes(&listener.bind().unhandled),
        ["InputEventShortcut", "InputEventAction"]
    );
}

#[gdextest::test]
fn an_action_that_the_gui_takes_fires_no_shortcut(ctx: &TestContext) {
    let pressed = ctx.signals().watch(&start_button(ctx), "pressed");
    let mut focused = ctx.add_child(button_at(100.0, 0.0));
    focused.grab_focus();
    let accept = Callable::from_object_method(&focused, "accept_event");
    focused.connect("gui_input", &accept.unbind(1));
    ctx.input().press_action("start");
    expect_eq!(pressed.count(), 0);
}
