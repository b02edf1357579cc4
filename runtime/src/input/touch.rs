//! Fingers on a touch screen. `Input` emulates the mouse from them, if the project asks for that.

use godot::classes::{InputEventScreenDrag, InputEventScreenTouch};
use godot::prelude::*;

use super::motion::{self, Track};
use super::{Devices, on_screen};
use crate::objects::Refused;

fn index_of(finger: i64) -> Result<i32, Refused> {
    (i32::try_from(finger).ok().filter(|&index| index >= 0))
        .ok_or_else(|| format!("{finger} is not a finger: those are numbered from 0"))
}

fn not_down(finger: i64, verb: &str) -> Refused {
    format!("cannot {verb} finger {finger}, which is not down")
}

impl Devices {
    pub fn touch(&self, finger: i64, position: Vector2) -> Result<(), Refused> {
        self.touch_in_window(finger, motion::in_window(position)?)
    }

    pub fn tap(&self, finger: i64, control: u64) -> Result<(), Refused> {
        self.touch_in_window(finger, on_screen::point_in(control)?)?;
        self.lift(finger)
    }

    fn touch_in_window(&self, finger: i64, position: Vector2) -> Result<(), Refused> {
        let index = index_of(finger)?;
        if self.fingers.borrow().contains_key(&index) {
            return Err(format!("finger {finger} is down already"));
        }
        let track = Track::default().placed(position);
        self.fingers.borrow_mut().insert(index, track);
        self.send_touch(index, position, true);
        Ok(())
    }

    pub fn drag(&self, finger: i64, position: Vector2) -> Result<(), Refused> {
        let (index, position) = (index_of(finger)?, motion::in_window(position)?);
        let motion = (self.fingers.borrow_mut().get_mut(&index))
            .map(|track| track.advance(position, position - track.position))
            .ok_or_else(|| not_down(finger, "drag"))?;
        let mut event = InputEventScreenDrag::new_gd();
        event.set_index(index);
        self.send_motion(event, motion);
        Ok(())
    }

    pub fn lift(&self, finger: i64) -> Result<(), Refused> {
        let index = index_of(finger)?;
        let track = self.fingers.borrow_mut().remove(&index);
        let track = track.ok_or_else(|| not_down(finger, "release"))?;
        self.send_touch(index, track.position, false);
        Ok(())
    }

    fn send_touch(&self, index: i32, position: Vector2, pressed: bool) {
        let mut event = InputEventScreenTouch::new_gd();
        event.set_index(index);
        event.set_position(position);
        event.set_pressed(pressed);
        self.send(event);
    }
}
