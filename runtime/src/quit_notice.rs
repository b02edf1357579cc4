//! Notices that the game has quit, while the tree is still whole.
//!
//! The engine has no signal for that. But the first thing that a tree does as it ends is to free what
//! is queued for deletion, and a frame that begins does so only in physics or after `process_frame`.

use std::cell::Cell;

use godot::classes::Engine;
use godot::prelude::*;

use crate::scene;

thread_local!(static IS_BETWEEN_FRAMES: Cell<bool> = const { Cell::new(false) });

struct OnFree(fn());

impl Drop for OnFree {
    fn drop(&mut self) {
        if IS_BETWEEN_FRAMES.take() && !Engine::singleton().is_in_physics_frame() {
            (self.0)();
        }
    }
}

/// For the end of a frame. `on_quit` is called if no other begins.
pub fn frame_ended(on_quit: fn()) {
    let on_free = OnFree(on_quit);
    let holder = Callable::from_fn("gdextest", move |_| {
        let _held = &on_free;
    });
    let mut object = Object::new_alloc();
    object.set_meta("gdextest", &holder.to_variant());
    scene::tree().queue_delete(&object);
    IS_BETWEEN_FRAMES.set(true);
}

pub fn frame_began() {
    IS_BETWEEN_FRAMES.set(false);
}
