//! How far and how fast the pointer or a finger moves, in the window's pixels.

use godot::classes::{Engine, InputEvent};
use godot::prelude::*;

use crate::objects::Refused;
use crate::scene;

/// From the root viewport's coordinates.
pub fn in_window(position: Vector2) -> Result<Vector2, Refused> {
    Some(scene::root().get_final_transform() * position)
        .filter(|position| position.is_finite())
        .ok_or_else(|| format!("{position} is not a position"))
}

#[derive(Clone, Copy, Default)]
pub struct Track {
    pub position: Vector2,
    /// The frame of the latest motion, and the sum of that frame's motions.
    frame: u64,
    moved: Vector2,
}

#[derive(Clone, Copy)]
pub struct Motion {
    position: Vector2,
    relative: Vector2,
    velocity: Vector2,
}

impl Track {
    pub fn placed(self, position: Vector2) -> Self {
        Self { position, ..self }
    }

    /// `relative` is not the change of position when the pointer is captured, or stops at an edge.
    pub fn advance(&mut self, position: Vector2, relative: Vector2) -> Motion {
        let engine = Engine::singleton();
        let frame = engine.get_process_frames();
        if std::mem::replace(&mut self.frame, frame) != frame {
            self.moved = Vector2::ZERO;
        }
        self.moved += relative;
        self.position = position;
        Motion {
            position,
            relative,
            // A run has one frame for each physics tick.
            velocity: self.moved * engine.get_physics_ticks_per_second() as f32,
        }
    }
}

/// A mouse motion and a drag have these properties in common, and no class. Each viewport scales
/// `relative` and `velocity` by its stretch, and leaves their `screen_` twins alone.
impl Motion {
    pub fn describe(self, event: &Gd<InputEvent>) {
        set(event, ["position", "global_position"], self.position);
        set(event, ["relative", "screen_relative"], self.relative);
        self.set_velocity(event);
    }

    /// `Input` overwrites the velocity of a drag, and of what it emulates, with one that it measures on
    /// the wall clock. In virtual time that differs from run to run, and is mostly zero.
    pub fn set_velocity(self, event: &Gd<InputEvent>) {
        set(event, ["velocity", "screen_velocity"], self.velocity);
    }
}

/// The engine ignores a property that the event does not have.
fn set(event: &Gd<InputEvent>, properties: [&str; 2], value: Vector2) {
    for property in properties {
        event.clone().set(property, &value.to_variant());
    }
}
