//! The mouse: its pointer, its buttons and its wheel.

use godot::classes::input::MouseMode;
use godot::classes::{Input, InputEventMouse, InputEventMouseButton, InputEventMouseMotion};
use godot::global::{MouseButton, MouseButtonMask};
use godot::obj::EngineBitfield;
use godot::prelude::*;

use super::keyboard::add_held_modifiers;
use super::{Devices, motion, on_screen};
use crate::objects::Refused;
use crate::scene;

const WHEEL: [MouseButton; 4] = [
    MouseButton::WHEEL_UP,
    MouseButton::WHEEL_DOWN,
    MouseButton::WHEEL_LEFT,
    MouseButton::WHEEL_RIGHT,
];

/// A display keeps a captured pointer in the middle of the window.
fn captured_position() -> Option<Vector2> {
    (Input::singleton().get_mouse_mode() == MouseMode::CAPTURED)
        .then(|| (scene::root().get_size() / 2).to_vector2())
}

fn held_buttons() -> u64 {
    Input::singleton().get_mouse_button_mask().ord()
}

fn set_held(mut event: Gd<InputEventMouse>, buttons: u64) {
    event.set_button_mask(MouseButtonMask::from_ord(buttons));
    add_held_modifiers(event.upcast());
}

fn button_of(index: i64) -> Option<MouseButton> {
    let buttons = MouseButton::LEFT.ord()..=MouseButton::XBUTTON2.ord();
    (i32::try_from(index).ok())
        .filter(|index| buttons.contains(index))
        .map(MouseButton::from_ord)
}

impl Devices {
    pub fn move_to(&self, position: Vector2) -> Result<(), Refused> {
        self.point_at(motion::in_window(position)?)
    }

    pub fn hover(&self, control: u64) -> Result<(), Refused> {
        self.point_at(on_screen::point_in(control)?)
    }

    pub fn click(&self, control: u64) -> Result<(), Refused> {
        self.hover(control)?;
        self.press_and_release(MouseButton::LEFT, 1.0);
        Ok(())
    }

    fn point_at(&self, position: Vector2) -> Result<(), Refused> {
        if captured_position().is_some() {
            let reason = "the game has captured the mouse, so it cannot point at anything; \
                          `move_mouse_by` moves a captured mouse";
            return Err(reason.to_owned());
        }
        self.move_in_window(position);
        Ok(())
    }

    pub fn move_by(&self, offset: Vector2) -> Result<(), Refused> {
        let root = scene::root();
        let relative = root.get_final_transform().basis_xform(offset);
        if !relative.is_finite() {
            return Err(format!("cannot move the mouse by {offset}"));
        }
        // The headless engine captures nothing, and turning a camera must not take its pointer out of the window.
        let corner = (root.get_size() - Vector2i::ONE).to_vector2();
        let free = (self.pointer.get().position + relative).coord_min(corner);
        let position = captured_position().unwrap_or(free.coord_max(Vector2::ZERO));
        self.send_mouse_motion(position, relative);
        Ok(())
    }

    /// As at start-up, the pointer is at the origin and yet outside the viewport. Inside, it would hover
    /// over what the next test puts there.
    pub(super) fn put_pointer_away(&self) {
        if self.pointer.get().position != Vector2::ZERO {
            self.move_in_window(Vector2::ZERO);
        }
        let mut outside = InputEventMouseMotion::new_gd();
        outside.set_position(-Vector2::ONE);
        (scene::root().push_input_ex(&outside).in_local_coords(true)).done();
    }

    fn move_in_window(&self, position: Vector2) {
        self.send_mouse_motion(position, position - self.pointer.get().position);
    }

    fn send_mouse_motion(&self, position: Vector2, relative: Vector2) {
        let mut pointer = self.pointer.get();
        let motion = pointer.advance(position, relative);
        self.pointer.set(pointer);
        let mut event = InputEventMouseMotion::new_gd();
        if Input::singleton().is_mouse_button_pressed(MouseButton::LEFT) {
            event.set_pressure(1.0);
        }
        set_held(event.clone().upcast(), held_buttons());
        self.send_motion(event, motion);
    }

    pub fn button(&self, index: i64, pressed: bool) -> Result<(), Refused> {
        let button = button_of(index).ok_or_else(|| format!("{index} is not a mouse button"))?;
        self.send_button(button, pressed, 1.0);
        Ok(())
    }

    pub fn scroll(&self, direction: i64, factor: f32) -> Result<(), Refused> {
        let button = button_of(direction)
            .filter(|button| WHEEL.contains(button))
            .ok_or_else(|| {
                format!(
                    "mouse button {direction} is not a direction of the wheel, such as WHEEL_DOWN"
                )
            })?;
        if !(factor.is_finite() && factor > 0.0) {
            return Err(format!("the wheel's factor must be above 0, not {factor}"));
        }
        self.press_and_release(button, factor);
        Ok(())
    }

    fn press_and_release(&self, button: MouseButton, factor: f32) {
        self.send_button(button, true, factor);
        self.send_button(button, false, factor);
    }

    fn send_button(&self, button: MouseButton, pressed: bool, factor: f32) {
        let position = captured_position().unwrap_or(self.pointer.get().position);
        let mut event = InputEventMouseButton::new_gd();
        event.set_button_index(button);
        event.set_pressed(pressed);
        event.set_factor(factor);
        event.set_position(position);
        event.set_global_position(position);
        let (held, bit) = (held_buttons(), 1 << (button.ord() - 1));
        let buttons = if pressed { held | bit } else { held & !bit };
        set_held(event.clone().upcast(), buttons);
        self.send(event);
    }
}
