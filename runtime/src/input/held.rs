//! What is held down, and the events that let go of it.

use std::cell::RefCell;

use godot::classes::{
    InputEvent, InputEventAction, InputEventJoypadButton, InputEventJoypadMotion, InputEventKey,
    InputEventMouse, InputEventMouseButton, InputEventScreenDrag, InputEventScreenTouch,
};
use godot::prelude::*;

#[derive(Default)]
pub struct Held {
    /// In the order of the presses.
    releases: RefCell<Vec<Gd<InputEvent>>>,
}

impl Held {
    pub fn note(&self, event: &Gd<InputEvent>) {
        let mut releases = self.releases.borrow_mut();
        for release in releases.iter_mut().filter(|held| is_moved_by(held, event)) {
            release.set("position", &event.get("position"));
            release.set("global_position", &event.get("global_position"));
        }
        let Some(release) = release_of(event) else {
            return;
        };
        releases.retain(|held| !same_control(held, &release));
        if !is_at_rest(event) {
            releases.push(release);
        }
    }

    pub fn count(&self) -> usize {
        self.releases.borrow().len()
    }

    pub fn latest_release(&self) -> Option<Gd<InputEvent>> {
        self.releases.borrow_mut().pop()
    }
}

/// A button or a finger is released where it has got to.
fn is_moved_by(release: &Gd<InputEvent>, event: &Gd<InputEvent>) -> bool {
    match_class! { event.clone(),
        _ @ InputEventMouse => release.is_class("InputEventMouseButton"),
        _ @ InputEventScreenDrag => release.get("index") == event.get("index"),
        _ => false,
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
