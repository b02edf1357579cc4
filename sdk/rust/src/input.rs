//! Simulated input.

use gdextest_abi::Text;
use godot::classes::CanvasItem;
use godot::global::{Key, MouseButton};
use godot::prelude::*;

use crate::TestContext;
use crate::abi::host;

/// Sends input as a device would: it reaches `_input`, the GUI and `Input`'s polled state at once.
/// Whatever is still held when the test ends is released.
#[derive(Clone, Copy)]
pub struct TestInput(pub(crate) TestContext);

impl TestInput {
    #[track_caller]
    pub fn press_action(&self, action: &str) {
        self.set_action_strength(action, 1.0);
    }

    #[track_caller]
    pub fn release_action(&self, action: &str) {
        self.set_action_strength(action, 0.0);
    }

    /// From 0, released, to 1.
    #[track_caller]
    pub fn set_action_strength(&self, action: &str, strength: f32) {
        host::accept((host::get().input_action)(Text::new(action), strength));
    }

    /// Shift, Ctrl, Alt and Meta apply to other events while they are held.
    #[track_caller]
    pub fn press_key(&self, key: Key) {
        host::accept((host::get().input_key)(key.ord(), 0, true));
    }

    #[track_caller]
    pub fn release_key(&self, key: Key) {
        host::accept((host::get().input_key)(key.ord(), 0, false));
    }

    #[track_caller]
    pub fn tap_key(&self, key: Key) {
        self.press_key(key);
        self.release_key(key);
    }

    /// Types into the Control that has the focus.
    #[track_caller]
    pub fn type_text(&self, text: &str) {
        for character in text.chars() {
            let (key, unicode) = match character {
                '\n' => (Key::ENTER.ord(), 0),
                '\t' => (Key::TAB.ord(), 0),
                // The keys of printable ASCII are numbered as its capitals are.
                ' '..='~' => (character.to_ascii_uppercase() as i32, character.into()),
                _ => (Key::NONE.ord(), character.into()),
            };
            for pressed in [true, false] {
                host::accept((host::get().input_key)(key, unicode, pressed));
            }
        }
    }

    /// Moves the pointer to a position in the root viewport.
    #[track_caller]
    pub fn move_mouse(&self, position: Vector2) {
        host::accept((host::get().input_move)(position.x, position.y));
    }

    #[track_caller]
    pub fn press_mouse(&self, button: MouseButton) {
        host::accept((host::get().input_button)(button.ord(), true));
    }

    #[track_caller]
    pub fn release_mouse(&self, button: MouseButton) {
        host::accept((host::get().input_button)(button.ord(), false));
    }

    /// Moves the pointer to the middle of a visible Control.
    #[track_caller]
    pub fn hover<T: Inherits<CanvasItem>>(&self, control: &Gd<T>) {
        host::accept((host::get().input_hover)(host::id(control)));
    }

    /// Clicks the middle of a visible Control. Whatever covers it takes the click, as on a screen.
    #[track_caller]
    pub fn click<T: Inherits<CanvasItem>>(&self, control: &Gd<T>) {
        self.hover(control);
        self.press_mouse(MouseButton::LEFT);
        self.release_mouse(MouseButton::LEFT);
    }
}
