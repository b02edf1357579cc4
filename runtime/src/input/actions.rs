//! Actions, pressed by name.

use godot::classes::{Input, InputEventAction, InputMap};
use godot::init::is_editor_hint;
use godot::prelude::*;

use super::{Devices, shortcuts};
use crate::objects::Refused;

impl Devices {
    /// A strength of 0 releases it.
    pub fn action(&self, name: &str, strength: f32) -> Result<(), Refused> {
        if !InputMap::singleton().has_action(name) {
            let why = match is_editor_hint() {
                true => "; the editor has its own actions, and not the project's",
                false => "",
            };
            return Err(format!("the input map has no action `{name}`{why}"));
        }
        if !(0.0..=1.0).contains(&strength) {
            return Err(format!(
                "an action's strength is from 0 to 1, not {strength}"
            ));
        }
        let mut event = InputEventAction::new_gd();
        event.set_action(name);
        event.set_pressed(strength > 0.0);
        event.set_strength(strength);
        if strength > 0.0 && !Input::singleton().is_action_pressed(name) {
            shortcuts::fire_during(&event.clone().upcast(), || self.send(event));
        } else {
            self.send(event);
        }
        Ok(())
    }
}
