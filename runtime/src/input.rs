//! Simulated input, sent the way a device's is, and released when the test ends.

use std::cell::{Cell, RefCell};

use godot::classes::{
    Control, Input, InputEvent, InputEventAction, InputEventJoypadButton, InputEventJoypadMotion,
    InputEventKey, InputEventMouse, InputEventMouseButton, InputEventMouseMotion,
    InputEventScreenTouch, InputEventWithModifiers, InputMap,
};
use godot::global::{Key, MouseButton, MouseButtonMask};
use godot::obj::EngineBitfield;
use godot::prelude::*;

use crate::objects::{self, Refused};
use crate::scene;

/// What the test has done to the input devices, and must be undone.
#[derive(Default)]
pub struct HeldInput {
    /// For each thing held down, the event that lets go of it.
    releases: RefCell<Vec<Gd<InputEvent>>>,
    /// In window coordinates.
    pointer: Cell<Vector2>,
}

fn send(event: Gd<impl Inherits<InputEvent>>) {
    let mut input = Input::singleton();
    input.parse_input_event(&event.upcast());
    input.flush_buffered_events();
}

fn add_held_modifiers(mut event: Gd<InputEventWithModifiers>) {
    let input = Input::singleton();
    event.set_shift_pressed(input.is_key_pressed(Key::SHIFT));
    event.set_ctrl_pressed(input.is_key_pressed(Key::CTRL));
    event.set_alt_pressed(input.is_key_pressed(Key::ALT));
    event.set_meta_pressed(input.is_key_pressed(Key::META));
}

pub fn action(name: &str, strength: f32) -> Result<(), Refused> {
    if !InputMap::singleton().has_action(name) {
        return Err(format!("the input map has no action `{name}`"));
    }
    let mut event = InputEventAction::new_gd();
    event.set_action(name);
    event.set_pressed(strength > 0.0);
    event.set_strength(strength);
    send(event);
    Ok(())
}

pub fn key(code: i32, unicode: u32, pressed: bool) -> Result<(), Refused> {
    let key = Key::try_from_ord(code).ok_or_else(|| format!("{code} is not a key"))?;
    let mut event = InputEventKey::new_gd();
    // An input map may bind any of the three.
    event.set_keycode(key);
    event.set_physical_keycode(key);
    event.set_key_label(key);
    event.set_unicode(unicode);
    event.set_pressed(pressed);
    add_held_modifiers(event.clone().upcast());
    send(event);
    Ok(())
}

fn place(mut event: Gd<InputEventMouse>, position: Vector2, buttons: u64) {
    event.set_position(position);
    event.set_global_position(position);
    event.set_button_mask(MouseButtonMask::from_ord(buttons));
    add_held_modifiers(event.upcast());
}

impl HeldInput {
    pub fn move_to(&self, position: Vector2) -> Result<(), Refused> {
        if !position.is_finite() {
            return Err(format!("cannot move the pointer to {position}"));
        }
        self.move_in_window(scene::root().get_final_transform() * position);
        Ok(())
    }

    pub fn hover(&self, id: u64) -> Result<(), Refused> {
        let control = objects::find::<Control>(id)?;
        let viewport = control
            .get_viewport()
            .filter(|_| control.is_visible_in_tree())
            .ok_or_else(|| format!("the {} is hidden or outside the tree", control.get_class()))?;
        let to_window =
            viewport.get_screen_transform() * control.get_global_transform_with_canvas();
        self.move_in_window(to_window * (control.get_size() / 2.0));
        Ok(())
    }

    fn move_in_window(&self, position: Vector2) {
        let mut event = InputEventMouseMotion::new_gd();
        event.set_relative(position - self.pointer.get());
        event.set_screen_relative(position - self.pointer.get());
        place(
            event.clone().upcast(),
            position,
            Input::singleton().get_mouse_button_mask().ord(),
        );
        self.pointer.set(position);
        send(event);
    }

    pub fn button(&self, index: i32, pressed: bool) -> Result<(), Refused> {
        let button = MouseButton::try_from_ord(index)
            .filter(|&button| button != MouseButton::NONE)
            .ok_or_else(|| format!("{index} is not a mouse button"))?;
        let (held, bit) = (
            Input::singleton().get_mouse_button_mask().ord(),
            1 << (index - 1),
        );
        let mut event = InputEventMouseButton::new_gd();
        event.set_button_index(button);
        event.set_pressed(pressed);
        place(
            event.clone().upcast(),
            self.pointer.get(),
            if pressed { held | bit } else { held & !bit },
        );
        send(event);
        Ok(())
    }

    /// Sees every event that reaches the window, also those that a test gave to `Input` itself.
    pub fn observe(&self, event: Gd<InputEvent>) {
        if let Ok(mouse) = event.clone().try_cast::<InputEventMouse>() {
            self.pointer.set(mouse.get_position());
        }
        let Some(release) = release_of(&event) else {
            return;
        };
        let mut releases = self.releases.take();
        releases.retain(|held| !same_control(held, &release));
        if !is_at_rest(&event) {
            releases.push(release);
        }
        self.releases.replace(releases);
    }

    pub fn release_all(&self) {
        let mut input = Input::singleton();
        input.flush_buffered_events();
        self.releases.take().into_iter().rev().for_each(send);
        if self.pointer.get() != Vector2::ZERO {
            self.move_in_window(Vector2::ZERO);
        }
        // `Input.action_press` sends no event.
        if input.is_anything_pressed() {
            for action in InputMap::singleton().get_actions().iter_shared() {
                if input.is_action_pressed(&action) {
                    input.action_release(&action);
                }
            }
        }
    }
}

fn is_at_rest(event: &Gd<InputEvent>) -> bool {
    match event.clone().try_cast::<InputEventJoypadMotion>() {
        Ok(motion) => motion.get_axis_value() == 0.0,
        Err(event) => !event.is_pressed(),
    }
}

fn same_control(a: &Gd<InputEvent>, b: &Gd<InputEvent>) -> bool {
    const IDENTITY: [&str; 8] = [
        "device",
        "keycode",
        "physical_keycode",
        "key_label",
        "button_index",
        "axis",
        "action",
        "index",
    ];
    a.get_class() == b.get_class()
        && IDENTITY
            .iter()
            .all(|&property| a.get(property) == b.get(property))
}

fn release_of(event: &Gd<InputEvent>) -> Option<Gd<InputEvent>> {
    let (property, at_rest) = match_class! { event.clone(),
        _ @ InputEventJoypadMotion => ("axis_value", 0.0.to_variant()),
        _ @ InputEventKey => ("pressed", false.to_variant()),
        _ @ InputEventMouseButton => ("pressed", false.to_variant()),
        _ @ InputEventJoypadButton => ("pressed", false.to_variant()),
        _ @ InputEventScreenTouch => ("pressed", false.to_variant()),
        _ @ InputEventAction => ("pressed", false.to_variant()),
        _ => return None,
    };
    let mut release = event.duplicate_resource();
    release.set(property, &at_rest);
    release.set("echo", &false.to_variant());
    release.set("button_mask", &0.to_variant());
    Some(release)
}
