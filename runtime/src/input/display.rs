//! The pointer of the X server that a rendering engine has to itself.
//!
//! With a display, `get_mouse_position` asks the server and ignores events. So the server's pointer
//! follows the simulated one.

use std::cell::Cell;

use godot::classes::DisplayServer;
use godot::prelude::*;

use crate::{link, scene};

thread_local!(static IS_OURS: Cell<bool> = const { Cell::new(false) });

/// For start-up, so that the window has heard the real pointer leave before the first test.
pub fn take_over_pointer() {
    let mut display = DisplayServer::singleton();
    // On any other display the pointer is the user's.
    if !link::is_supervised() || display.get_name() != "X11" {
        return;
    }
    IS_OURS.set(true);
    // As in the headless engine. Otherwise only the server's own events make a Control hovered, and a
    // Button that is not hovered takes no click.
    scene::root().set_embedding_subwindows(true);
    // The server would report each move as a second motion, a frame late and with no button held.
    // It reports none to a window that takes the pointer only in an empty area.
    display.window_set_mouse_passthrough(&PackedVector2Array::from([Vector2::ZERO; 3]));
    move_pointer(Vector2::ZERO);
}

pub fn move_pointer(in_window: Vector2) {
    if IS_OURS.get() {
        DisplayServer::singleton().warp_mouse(in_window.round().to_vector2i());
    }
}
