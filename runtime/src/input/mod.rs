//! Simulated input, sent the way a device's is, and released when the test ends.
//!
//! Tests give positions in the root viewport. Events carry them in the window, as a display's do.

mod actions;
mod display;
mod focus;
mod gamepad;
mod held;
mod keyboard;
mod motion;
mod mouse;
mod on_screen;
mod shortcuts;
mod timed;
mod touch;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;

use godot::classes::{Input, InputEvent, InputEventMouse, InputMap};
use godot::prelude::*;

pub use self::display::{move_pointer, take_over_pointer};
use self::focus::Focus;
use self::held::Held;
use self::motion::{Motion, Track};
pub use self::timed::Holdable;
use self::timed::Timed;

/// What the test has done to the input devices, and must be undone.
#[derive(Default)]
pub struct Devices {
    held: Held,
    /// From before the first event.
    focus: OnceCell<Focus>,
    pointer: Cell<Track>,
    has_used_mouse: Cell<bool>,
    /// Those that are down.
    fingers: RefCell<BTreeMap<i32, Track>>,
    /// Holds and swipes that are under way.
    timed: RefCell<Vec<Timed>>,
    /// The one whose event is being sent.
    motion: Cell<Option<Motion>>,
}

impl Devices {
    fn send(&self, event: Gd<impl Inherits<InputEvent>>) {
        let event = event.upcast();
        self.focus.get_or_init(Focus::now);
        // The root window does not see what a display gives to another.
        self.held.note(&event);
        let mut input = Input::singleton();
        input.parse_input_event(&event);
        input.flush_buffered_events();
    }

    fn send_motion(&self, event: Gd<impl Inherits<InputEvent>>, motion: Motion) {
        // What the game has queued is no part of this motion.
        Input::singleton().flush_buffered_events();
        let event = event.upcast();
        motion.describe(&event);
        let outer = self.motion.replace(Some(motion));
        self.send(event);
        self.motion.set(outer);
    }

    /// Sees each event that reaches the window before any node does, also those that a test gave to
    /// `Input` itself, and those that the engine emulates.
    pub fn observe(&self, event: Gd<InputEvent>) {
        if let Some(motion) = self.motion.get() {
            motion.set_velocity(&event);
        }
        if let Ok(mouse) = event.clone().try_cast::<InputEventMouse>() {
            let position = mouse.get_position();
            self.pointer.set(self.pointer.get().placed(position));
            self.has_used_mouse.set(true);
            display::move_pointer(position);
        }
        self.held.note(&event);
    }

    pub fn release_all(&self) {
        let mut input = Input::singleton();
        input.flush_buffered_events();
        self.timed.take();
        self.fingers.take();
        // One at a time, since a release also ends the press that the engine emulated from it.
        for _ in 0..self.held.count() {
            (self.held.latest_release().into_iter()).for_each(|release| self.send(release));
        }
        if self.has_used_mouse.get() {
            self.put_pointer_away();
            self.has_used_mouse.set(false);
        }
        self.focus.get().into_iter().for_each(Focus::restore);
        gamepad::stop_vibration();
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
