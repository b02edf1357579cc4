//! Keys and typed text.

use godot::classes::{Input, InputEventKey, InputEventWithModifiers};
use godot::global::Key;
use godot::prelude::*;

use super::Devices;
use crate::objects::Refused;

pub fn add_held_modifiers(mut event: Gd<InputEventWithModifiers>) {
    let input = Input::singleton();
    event.set_shift_pressed(input.is_key_pressed(Key::SHIFT));
    event.set_ctrl_pressed(input.is_key_pressed(Key::CTRL));
    event.set_alt_pressed(input.is_key_pressed(Key::ALT));
    event.set_meta_pressed(input.is_key_pressed(Key::META));
}

impl Devices {
    pub fn key(&self, code: i64, unicode: u32, pressed: bool) -> Result<(), Refused> {
        // `Key` takes any number. Those above `UNKNOWN` have a modifier's mask.
        let key = (i32::try_from(code).ok())
            .filter(|code| (0..=Key::UNKNOWN.ord()).contains(code))
            .map(Key::from_ord)
            .ok_or_else(|| {
                format!("{code} is not a key; a modifier is pressed as a key of its own")
            })?;
        let mut event = InputEventKey::new_gd();
        // An input map may bind any of the three.
        event.set_keycode(key);
        event.set_physical_keycode(key);
        event.set_key_label(key);
        event.set_unicode(unicode);
        event.set_pressed(pressed);
        add_held_modifiers(event.clone().upcast());
        self.send(event);
        Ok(())
    }

    pub fn type_text(&self, text: &str) -> Result<(), Refused> {
        for character in text.chars() {
            let (key, unicode) = match character {
                '\n' => (Key::ENTER.ord(), 0),
                '\t' => (Key::TAB.ord(), 0),
                // The keys of printable ASCII are numbered as its capitals are.
                ' '..='~' => (character.to_ascii_uppercase() as i32, character.into()),
                _ => (Key::NONE.ord(), character.into()),
            };
            self.key(key.into(), unicode, true)?;
            self.key(key.into(), unicode, false)?;
        }
        Ok(())
    }
}
