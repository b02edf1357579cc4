//! Gamepads' buttons and axes.

use godot::classes::{Input, InputEventJoypadButton, InputEventJoypadMotion};
use godot::global::{JoyAxis, JoyButton};
use godot::prelude::*;

use super::Devices;
use crate::objects::Refused;

/// The engine's own limit.
const GAMEPADS: i32 = 16;

fn numbered(what: &str, number: i64, count: i32) -> Result<i32, Refused> {
    (i32::try_from(number).ok())
        .filter(|number| (0..count).contains(number))
        .ok_or_else(|| format!("{number} is not {what}: those are from 0 to {}", count - 1))
}

/// A rumble ends on the wall clock, if at all, and the next test would read it as its own.
pub fn stop_vibration() {
    let mut input = Input::singleton();
    for device in 0..GAMEPADS {
        if input.get_joy_vibration_strength(device) != Vector2::ZERO {
            input.stop_joy_vibration(device);
        }
    }
}

impl Devices {
    pub fn joy_button(&self, device: i64, button: i64, pressed: bool) -> Result<(), Refused> {
        let mut event = InputEventJoypadButton::new_gd();
        event.set_device(numbered("a gamepad", device, GAMEPADS)?);
        let button = numbered("a gamepad button", button, JoyButton::MAX.ord())?;
        // By name, here and for an axis, since the enums have values for only the common ones.
        event.set("button_index", &button.to_variant());
        event.set_pressed(pressed);
        self.send(event);
        Ok(())
    }

    pub fn joy_axis(&self, device: i64, axis: i64, value: f32) -> Result<(), Refused> {
        let mut event = InputEventJoypadMotion::new_gd();
        event.set_device(numbered("a gamepad", device, GAMEPADS)?);
        let axis = numbered("a gamepad axis", axis, JoyAxis::MAX.ord())?;
        let triggers = [JoyAxis::TRIGGER_LEFT, JoyAxis::TRIGGER_RIGHT].map(JoyAxis::ord);
        let (what, least) = match triggers.contains(&axis) {
            true => ("a trigger", 0.0),
            false => ("an axis", -1.0),
        };
        if !(least..=1.0).contains(&value) {
            return Err(format!("{what} goes from {least} to 1, not to {value}"));
        }
        event.set("axis", &axis.to_variant());
        event.set_axis_value(value);
        self.send(event);
        Ok(())
    }
}
