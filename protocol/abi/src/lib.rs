//! The C ABI between the runtime and an SDK. It knows nothing of Godot's bindings or of the CLI.
//!
//! A test library registers the engine class [`SUITE_CLASS`], whose static method [`SUITE_METHOD`]
//! returns the address of its [`Suite`]. The runtime answers with a [`Host`]. No panic or exception
//! may cross either table, and engine objects travel as instance ids.

use std::ffi::c_void;
use std::marker::PhantomData;

/// Raised on any change to the types below. It is the first field of [`Suite`] in every version.
/// Flags and entries of [`Host`] are only added, at the end, so a runtime also serves older SDKs.
pub const VERSION: u32 = 4;

pub const SUITE_CLASS: &str = "GdextestTable";
pub const SUITE_METHOD: &str = "table";
/// A library with no bindings to register a class with puts the address here, in decimal.
pub const SUITE_VARIABLE: &str = "GDEXTEST_SUITE";

/// Borrowed text, normally UTF-8.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text<'a> {
    start: *const u8,
    length: usize,
    borrow: PhantomData<&'a [u8]>,
}

impl<'a> Text<'a> {
    pub const EMPTY: Self = Self::new("");

    pub const fn new(text: &'a str) -> Self {
        Self {
            start: text.as_ptr(),
            length: text.len(),
            borrow: PhantomData,
        }
    }

    pub fn read(self) -> String {
        if self.length == 0 {
            return String::new();
        }
        // SAFETY: `new` borrows these bytes for 'a, and foreign callers promise the same.
        let bytes = unsafe { std::slice::from_raw_parts(self.start, self.length) };
        String::from_utf8_lossy(bytes).into_owned()
    }
}

/// A line of the user's source.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub file: Text<'a>,
    pub line: u32,
}

/// The bits of [`Case::flags`].
pub mod flag {
    pub const IGNORE: u32 = 1;
    pub const REAL_TIME: u32 = 1 << 1;
    pub const ALONE: u32 = 1 << 2;
    pub const ALLOW_ERRORS: u32 = 1 << 3;
    pub const ALLOW_PANICS: u32 = 1 << 4;
    pub const ALLOW_LEAKS: u32 = 1 << 5;
    pub const ISOLATE: u32 = 1 << 6;
    pub const ISOLATE_SUITE: u32 = 1 << 7;
}

/// One registered test.
#[repr(C)]
pub struct Case {
    pub suite: Text<'static>,
    pub name: Text<'static>,
    pub place: Place<'static>,
    /// Separated by commas.
    pub tags: Text<'static>,
    pub ignore_reason: Text<'static>,
    /// 0 takes the run's limit.
    pub timeout_ms: u64,
    pub flags: u32,
}

/// How far a call of [`Suite::resume`] took the test.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Done,
    Waiting,
    /// Waiting again, after something that the runtime does not know of made progress.
    Woken,
}

/// What a test library offers. The runtime calls it on the main thread.
#[repr(C)]
pub struct Suite {
    pub abi_version: u32,
    /// Called once, first. Returns the number of tests.
    pub attach: extern "C" fn(host: &'static Host) -> usize,
    pub describe: extern "C" fn(index: usize) -> Case,
    pub before_run: extern "C" fn(),
    pub after_run: extern "C" fn(),
    /// Makes this the current test, without running any of it.
    pub select: extern "C" fn(index: usize),
    /// Runs the current test until it ends or waits. Called once a frame.
    pub resume: extern "C" fn() -> Step,
    /// The current test ended or timed out, and its teardowns come next.
    pub stop: extern "C" fn(),
}

#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WaitKind {
    Frames,
    PhysicsFrames,
    GameSeconds,
    WallSeconds,
    /// Never resolves: the SDK tests the condition and the runtime keeps the deadline.
    Condition,
    Signal,
}

#[repr(C)]
pub struct Wait<'a> {
    pub kind: WaitKind,
    /// Frames or seconds.
    pub amount: f64,
    pub signal: SignalName<'a>,
    /// The wait as the user wrote it, for a timeout's message.
    pub label: Text<'a>,
    pub place: Place<'a>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct SignalName<'a> {
    pub object: u64,
    pub name: Text<'a>,
}

#[repr(C)]
pub struct Budgets {
    pub wait_timeout_ms: u64,
    pub test_timeout_ms: u64,
    pub flaky_retries: u32,
}

/// In the root viewport's coordinates.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

/// In pixels of an image.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Region {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

/// How far a screenshot may differ from the stored picture.
#[repr(C)]
pub struct Tolerance {
    /// Without it, `color` is the runtime's default.
    pub has_color: bool,
    pub color: i64,
    pub pixels: i64,
    pub masks: *const Region,
    pub mask_count: usize,
}

/// Why the runtime refused a call; empty when it did not. Valid until the next call.
pub type Refusal = Text<'static>;

/// What the runtime offers. The first group may be called from any thread, the rest from the main one.
#[repr(C)]
pub struct Host {
    pub fail: extern "C" fn(Place, message: Text),
    /// Fails with both values, or with a diff when they are long.
    pub fail_unequal: extern "C" fn(Place, headline: Text, left: Text, right: Text),
    pub skip: extern "C" fn(reason: Text),
    /// Reports a panic as it starts. It fails the test unless `caught` is given the returned ticket.
    /// Outside a test, it fails the run at once.
    pub panicked: extern "C" fn(Place, message: Text) -> u64,
    pub caught: extern "C" fn(ticket: u64),
    pub expect_error: extern "C" fn(Place, text: Text),
    pub budgets: extern "C" fn() -> Budgets,

    pub wait_begin: extern "C" fn(&Wait, id: &mut u64) -> Refusal,
    /// True once resolved. A wait past its limit (0: the run's) fails and stops the test.
    pub wait_poll: extern "C" fn(id: u64, timeout_ms: u64) -> bool,
    /// Ends a wait. A signal's arguments go into `arguments`, an initialised Variant, unless null.
    pub wait_end: unsafe extern "C" fn(id: u64, arguments: *mut c_void),

    pub add_teardown: extern "C" fn(run: unsafe extern "C" fn(*mut c_void), data: *mut c_void),
    pub track_object: extern "C" fn(Place, object: u64) -> Refusal,
    /// `handles` counts the caller's references that end with the test's body.
    pub track_ref: extern "C" fn(Place, object: u64, handles: u32) -> Refusal,

    pub free_at_teardown: extern "C" fn(object: u64) -> Refusal,
    pub add_child: extern "C" fn(node: u64) -> Refusal,
    /// Instances a scene outside the tree and frees it at teardown.
    pub instantiate: extern "C" fn(path: Text, node: &mut u64) -> Refusal,
    /// Makes a node the current scene.
    pub mount: extern "C" fn(node: u64) -> Refusal,

    /// Starts recording a signal, anew if it was watched.
    pub signal_watch: extern "C" fn(SignalName) -> Refusal,
    pub signal_unwatch: extern "C" fn(SignalName) -> Refusal,
    pub signal_reset: extern "C" fn(SignalName) -> Refusal,
    pub signal_reset_all: extern "C" fn(),
    pub signal_count: extern "C" fn(SignalName, count: &mut usize) -> Refusal,
    /// Assigns one emission's arguments, as an Array, to an initialised Variant.
    pub signal_arguments:
        unsafe extern "C" fn(SignalName, emission: usize, arguments: *mut c_void) -> Refusal,

    /// A strength of 0 releases the action.
    pub input_action: extern "C" fn(action: Text, strength: f32) -> Refusal,
    pub input_key: extern "C" fn(keycode: i32, unicode: u32, pressed: bool) -> Refusal,
    /// Moves the pointer to a position in the root viewport.
    pub input_move: extern "C" fn(x: f32, y: f32) -> Refusal,
    /// Moves the pointer to the middle of a Control.
    pub input_hover: extern "C" fn(control: u64) -> Refusal,
    pub input_button: extern "C" fn(button: i32, pressed: bool) -> Refusal,

    /// Fails and stops the test if the wait has not resolved after this much game time.
    pub wait_within: extern "C" fn(id: u64, seconds: f64) -> Refusal,
    pub expect_quit: extern "C" fn(Place) -> Refusal,
    /// The SDK has cut short work that the test left pending. An autoload may have been relying on it.
    pub ended_pending_work: extern "C" fn(),

    /// From any thread: a C++ exception with this address is being thrown. 0 is for one that has none yet.
    pub thrown: extern "C" fn(exception: usize),
    /// As `fail`, but at the line that threw the exception, if that is known.
    pub fail_thrown: extern "C" fn(Place, message: Text, exception: usize),
    /// From any thread: a C++ handler is beginning.
    pub catching: extern "C" fn(),

    pub input_text: extern "C" fn(text: Text) -> Refusal,
    pub input_click: extern "C" fn(control: u64) -> Refusal,
    /// Moves the mouse by an offset in the root viewport, also while it is captured.
    pub input_move_by: extern "C" fn(offset: Point) -> Refusal,
    /// Presses and releases one of the wheel's buttons.
    pub input_scroll: extern "C" fn(button: i64, factor: f32) -> Refusal,
    pub input_joy_button: extern "C" fn(device: i64, button: i64, pressed: bool) -> Refusal,
    pub input_joy_axis: extern "C" fn(device: i64, axis: i64, value: f32) -> Refusal,
    pub input_touch: extern "C" fn(finger: i64, position: Point) -> Refusal,
    pub input_drag: extern "C" fn(finger: i64, position: Point) -> Refusal,
    pub input_lift: extern "C" fn(finger: i64) -> Refusal,
    pub input_tap: extern "C" fn(finger: i64, control: u64) -> Refusal,
    /// This and the holds begin now, and are over when a wait for as many frames resolves.
    pub input_swipe: extern "C" fn(finger: i64, from: Point, to: Point, frames: i64) -> Refusal,
    pub input_hold_action: extern "C" fn(action: Text, frames: i64) -> Refusal,
    pub input_hold_key: extern "C" fn(keycode: i64, frames: i64) -> Refusal,
    pub input_hold_button: extern "C" fn(button: i64, frames: i64) -> Refusal,
    pub input_hold_joy_button: extern "C" fn(device: i64, button: i64, frames: i64) -> Refusal,

    /// Begins a wait for the next drawn frame of a viewport, or with 0 of the window. The image is blank
    /// until the wait resolves, is held until the wait ends, and is then the wait's one argument.
    pub screenshot: extern "C" fn(Place, viewport: u64, wait: &mut u64, image: &mut u64) -> Refusal,
    /// A picture that differs fails the test, and is no refusal.
    pub expect_screenshot:
        unsafe extern "C" fn(Place, image: u64, name: Text, &Tolerance) -> Refusal,
}
