//! Input that lasts for a number of frames. The SDK waits for as many, so it is over when the test goes on.

use godot::builtin::Vector2;

use super::{Devices, motion};
use crate::objects::Refused;
use crate::waits::Since;

#[derive(Clone)]
pub enum Holdable {
    Action(String),
    Key(i64),
    MouseButton(i64),
    JoyButton { device: i64, button: i64 },
}

#[derive(Clone)]
enum Gesture {
    Hold(Holdable),
    Swipe {
        finger: i64,
        from: Vector2,
        to: Vector2,
    },
}

#[derive(Clone)]
pub struct Timed {
    gesture: Gesture,
    since: Since,
    frames: u32,
}

impl Timed {
    fn new(gesture: Gesture, frames: i64) -> Result<Self, Refused> {
        let frames = (u32::try_from(frames).ok().filter(|&frames| frames > 0))
            .ok_or_else(|| format!("input cannot last for {frames} frames"))?;
        Ok(Self {
            gesture,
            since: Since::now(),
            frames,
        })
    }

    fn is_over(&self) -> bool {
        self.since.frames() >= self.frames
    }
}

impl Devices {
    pub fn hold(&self, what: Holdable, frames: i64) -> Result<(), Refused> {
        let timed = Timed::new(Gesture::Hold(what.clone()), frames)?;
        self.set_pressed(&what, true)?;
        self.timed.borrow_mut().push(timed);
        Ok(())
    }

    /// The finger comes down now, moves at each of the next frames, and lifts at the last.
    pub fn swipe(
        &self,
        finger: i64,
        from: Vector2,
        to: Vector2,
        frames: i64,
    ) -> Result<(), Refused> {
        let timed = Timed::new(Gesture::Swipe { finger, from, to }, frames)?;
        motion::in_window(to)?;
        self.touch(finger, from)?;
        self.timed.borrow_mut().push(timed);
        Ok(())
    }

    /// Called at the start of each frame of a test, before the test goes on.
    pub fn advance(&self) {
        // A copy, since the handlers of these events may begin more.
        let under_way = self.timed.borrow().clone();
        self.timed.borrow_mut().retain(|timed| !timed.is_over());
        for timed in under_way {
            // Refused only if the test has since lifted the finger or erased the action.
            self.step(&timed).ok();
        }
    }

    fn step(&self, timed: &Timed) -> Result<(), Refused> {
        match timed.gesture {
            Gesture::Hold(ref what) if timed.is_over() => self.set_pressed(what, false),
            Gesture::Hold(_) => Ok(()),
            Gesture::Swipe { finger, to, .. } if timed.is_over() => {
                self.drag(finger, to)?;
                self.lift(finger)
            }
            Gesture::Swipe { finger, from, to } => {
                let progress = timed.since.frames() as f32 / timed.frames as f32;
                self.drag(finger, from.lerp(to, progress))
            }
        }
    }

    fn set_pressed(&self, what: &Holdable, pressed: bool) -> Result<(), Refused> {
        match *what {
            Holdable::Action(ref name) => self.action(name, pressed.into()),
            Holdable::Key(code) => self.key(code, 0, pressed),
            Holdable::MouseButton(index) => self.button(index, pressed),
            Holdable::JoyButton { device, button } => self.joy_button(device, button, pressed),
        }
    }
}
