//! Variants that cross a thread or a library.

use std::ffi::c_void;

use godot::builtin::{VarArray, Variant};
use godot::meta::ToGodot;

/// The arguments of one emission, which may have come from any thread.
#[derive(Clone)]
pub struct Arguments(pub Vec<Variant>);

// SAFETY: the engine counts a Variant's references atomically. Another thread only copies these
// values; they are looked into on the main thread alone.
unsafe impl Send for Arguments {}

impl Arguments {
    /// # Safety
    /// `target` must point to an initialised Variant that nothing else borrows.
    pub unsafe fn assign_to(&self, target: *mut c_void) {
        let array: VarArray = self.0.iter().cloned().collect();
        // SAFETY: gdext's Variant is the engine's, with no wrapping, and the caller vouches for the pointer.
        unsafe { *target.cast::<Variant>() = array.to_variant() };
    }
}
