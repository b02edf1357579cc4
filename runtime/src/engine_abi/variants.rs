//! Variants that cross a thread or a library.

use std::ffi::c_void;

use godot::builtin::{Callable, StringName, VarArray, Variant};
use godot::meta::ToGodot;
use godot::sys;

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

/// Calls it with no arguments. `Callable::call` says nothing when the engine refuses the call.
pub fn try_call(callable: &Callable) -> Option<Variant> {
    let (callable, method) = (callable.to_variant(), StringName::from("call"));
    let (mut returned, mut error) = (Variant::nil(), sys::default_call_error());
    // SAFETY: each pointer is to a live value of the type that the engine takes, and there are no
    // arguments to read. The engine overwrites `returned`, which is nil and owns nothing.
    unsafe {
        sys::interface_fn!(variant_call)(
            callable.var_sys().cast_mut(),
            method.string_sys(),
            std::ptr::null(),
            0,
            returned.var_sys_mut().cast(),
            &raw mut error,
        );
    }
    (error.error == sys::GDEXTENSION_CALL_OK).then_some(returned)
}

/// The address of some code of the engine's own.
pub fn engine_address() -> usize {
    sys::interface_fn!(variant_call) as usize
}
