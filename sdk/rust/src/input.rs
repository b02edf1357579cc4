//! Simulated input.

use gdextest_abi::{Point, Text, WaitKind};
use godot::builtin::RealConv;
use godot::classes::CanvasItem;
use godot::global::{JoyAxis, JoyButton, Key, MouseButton};
use godot::prelude::*;

use crate::abi::host;
use crate::{TestContext, Wait};

fn point(vector: Vector2) -> Point {
    // `real` is f64 in an engine with double precision.
    let (x, y) = (vector.x.as_f32(), vector.y.as_f32());
    Point { x, y }
}

/// For the end of input that lasts this long.
#[track_caller]
fn wait(method: &str, frames: u32) -> Wait<'static> {
    let label = format!("{method}(.., {frames})");
    Wait::plain(WaitKind::Frames, frames.into(), &label)
}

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

    /// Presses the action now, and releases it after this many frames.
    #[track_caller]
    pub fn hold_action(&self, action: &str, frames: u32) -> Wait<'static> {
        host::accept((host::get().input_hold_action)(
            Text::new(action),
            frames.into(),
        ));
        wait("hold_action", frames)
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

    /// Presses the key now, and releases it after this many frames.
    #[track_caller]
    pub fn hold_key(&self, key: Key, frames: u32) -> Wait<'static> {
        host::accept((host::get().input_hold_key)(
            key.ord().into(),
            frames.into(),
        ));
        wait("hold_key", frames)
    }

    /// Types into the Control that has the focus.
    #[track_caller]
    pub fn type_text(&self, text: &str) {
        host::accept((host::get().input_text)(Text::new(text)));
    }

    /// Moves the pointer to a position in the root viewport.
    #[track_caller]
    pub fn move_mouse(&self, position: Vector2) {
        let Point { x, y } = point(position);
        host::accept((host::get().input_move)(x, y));
    }

    /// Sends a motion whose `relative` is the offset, also while the mouse is captured.
    #[track_caller]
    pub fn move_mouse_by(&self, offset: Vector2) {
        host::accept((host::get().input_move_by)(point(offset)));
    }

    #[track_caller]
    pub fn press_mouse(&self, button: MouseButton) {
        host::accept((host::get().input_button)(button.ord(), true));
    }

    #[track_caller]
    pub fn release_mouse(&self, button: MouseButton) {
        host::accept((host::get().input_button)(button.ord(), false));
    }

    /// Presses the button now, and releases it after this many frames.
    #[track_caller]
    pub fn hold_mouse(&self, button: MouseButton, frames: u32) -> Wait<'static> {
        host::accept((host::get().input_hold_button)(
            button.ord().into(),
            frames.into(),
        ));
        wait("hold_mouse", frames)
    }

    /// Turns the wheel at the pointer, in a direction such as `WHEEL_DOWN`. One notch has a factor of 1.
    #[track_caller]
    pub fn scroll(&self, direction: MouseButton, factor: f32) {
        host::accept((host::get().input_scroll)(direction.ord().into(), factor));
    }

    /// Moves the pointer to the middle of a Control that is on the screen.
    #[track_caller]
    pub fn hover<T: Inherits<CanvasItem>>(&self, control: &Gd<T>) {
        host::accept((host::get().input_hover)(host::id(control)));
    }

    /// Clicks the middle of a Control that is on the screen. Whatever covers it takes the click.
    #[track_caller]
    pub fn click<T: Inherits<CanvasItem>>(&self, control: &Gd<T>) {
        host::accept((host::get().input_click)(host::id(control)));
    }

    /// The first gamepad is device 0.
    pub fn gamepad(&self, device: i32) -> TestGamepad {
        TestGamepad(self.0, device.into())
    }

    /// The first finger has the index 0.
    pub fn finger(&self, index: i32) -> TestFinger {
        TestFinger(self.0, index.into())
    }
}

/// One gamepad.
#[derive(Clone, Copy)]
pub struct TestGamepad(TestContext, i64);

impl TestGamepad {
    #[track_caller]
    pub fn press(&self, button: JoyButton) {
        host::accept((host::get().input_joy_button)(
            self.1,
            button.ord().into(),
            true,
        ));
    }

    #[track_caller]
    pub fn release(&self, button: JoyButton) {
        host::accept((host::get().input_joy_button)(
            self.1,
            button.ord().into(),
            false,
        ));
    }

    /// Presses the button now, and releases it after this many frames.
    #[track_caller]
    pub fn hold(&self, button: JoyButton, frames: u32) -> Wait<'static> {
        let hold = host::get().input_hold_joy_button;
        host::accept(hold(self.1, button.ord().into(), frames.into()));
        wait("hold", frames)
    }

    /// A stick goes from -1 to 1, and a trigger from 0 to 1. It stays there until it is set again.
    #[track_caller]
    pub fn set_axis(&self, axis: JoyAxis, value: f32) {
        host::accept((host::get().input_joy_axis)(
            self.1,
            axis.ord().into(),
            value,
        ));
    }
}

/// One finger on a touch screen. Positions are in the root viewport.
#[derive(Clone, Copy)]
pub struct TestFinger(TestContext, i64);

impl TestFinger {
    #[track_caller]
    pub fn press(&self, position: Vector2) {
        host::accept((host::get().input_touch)(self.1, point(position)));
    }

    /// Moves the finger, which must be down, to this position.
    #[track_caller]
    pub fn drag(&self, position: Vector2) {
        host::accept((host::get().input_drag)(self.1, point(position)));
    }

    #[track_caller]
    pub fn release(&self) {
        host::accept((host::get().input_lift)(self.1));
    }

    /// Touches the middle of a Control that is on the screen, and lets go.
    #[track_caller]
    pub fn tap<T: Inherits<CanvasItem>>(&self, control: &Gd<T>) {
        host::accept((host::get().input_tap)(self.1, host::id(control)));
    }

    /// Presses now, drags an equal step at each of this many frames, and releases.
    #[track_caller]
    pub fn swipe(&self, from: Vector2, to: Vector2, frames: u32) -> Wait<'static> {
        let swipe = host::get().input_swipe;
        host::accept(swipe(self.1, point(from), point(to), frames.into()));
        wait("swipe", frames)
    }
}
