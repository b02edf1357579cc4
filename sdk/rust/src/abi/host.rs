//! The runtime's table, and safe forms of the calls that take raw pointers.

use std::ffi::c_void;
use std::panic::Location;
use std::sync::OnceLock;

use gdextest_abi::{Host, Place, Refusal, Region, SignalName, Text, Tolerance};
use godot::builtin::{VarArray, Variant};
use godot::obj::{Gd, GodotClass};

static HOST: OnceLock<&'static Host> = OnceLock::new();

pub(super) fn attach(host: &'static Host) {
    HOST.get_or_init(|| host);
}

#[track_caller]
pub fn get() -> &'static Host {
    HOST.get()
        .expect("gdextest's checks work only in a #[gdextest::test], run by `gdextest test`")
}

pub fn place(location: &'static Location) -> Place<'static> {
    Place {
        file: Text::new(location.file()),
        line: location.line(),
    }
}

#[track_caller]
pub fn caller() -> Place<'static> {
    place(Location::caller())
}

/// Ends the test at the caller's line if the runtime refused.
#[track_caller]
pub fn accept(refusal: Refusal) {
    let reason = refusal.read();
    assert!(reason.is_empty(), "{reason}");
}

/// Works for a freed object too.
pub fn id<T: GodotClass>(object: &Gd<T>) -> u64 {
    object.instance_id_unchecked().to_i64().cast_unsigned()
}

/// The teardown must not unwind.
pub fn add_teardown<F: FnOnce() + 'static>(teardown: F) {
    unsafe extern "C" fn run<F: FnOnce()>(data: *mut c_void) {
        // SAFETY: `data` is the box made below, and the runtime calls this once.
        let teardown = unsafe { Box::from_raw(data.cast::<F>()) };
        teardown();
    }
    (get().add_teardown)(run::<F>, Box::into_raw(Box::new(teardown)).cast());
}

/// Ends a wait, and gives its signal's arguments if it had any.
pub fn end_wait(id: u64) -> Vec<Variant> {
    let mut arguments = Variant::nil();
    // SAFETY: gdext's Variant is the engine's, with no wrapping, and this one is initialised.
    unsafe { (get().wait_end)(id, (&raw mut arguments).cast()) };
    unpack(&arguments)
}

#[track_caller]
pub fn signal_arguments(signal: SignalName, emission: usize) -> Vec<Variant> {
    let mut arguments = Variant::nil();
    // SAFETY: as in `end_wait`.
    accept(unsafe { (get().signal_arguments)(signal, emission, (&raw mut arguments).cast()) });
    unpack(&arguments)
}

#[track_caller]
pub fn expect_screenshot(image: u64, name: &str, color: Option<u8>, pixels: u32, masks: &[Region]) {
    let tolerance = Tolerance {
        has_color: color.is_some(),
        color: color.unwrap_or(0).into(),
        pixels: pixels.into(),
        masks: masks.as_ptr(),
        mask_count: masks.len(),
    };
    // SAFETY: the pointer and the count are those of one slice, which outlives the call.
    accept(unsafe { (get().expect_screenshot)(caller(), image, Text::new(name), &tolerance) });
}

fn unpack(arguments: &Variant) -> Vec<Variant> {
    if arguments.is_nil() {
        return Vec::new();
    }
    arguments.to::<VarArray>().iter_shared().collect()
}
