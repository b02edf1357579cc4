//! Tells how a call of a script's function went: refused, suspended at an `await`, or returned.

use godot::prelude::*;

use crate::engine_abi::variants;

/// Gives the state of a call that has awaited, if the value is one.
pub fn as_suspended(returned: &Variant) -> Option<Gd<Object>> {
    let object = returned.try_to::<Gd<Object>>().ok();
    object.filter(|object| object.is_class("GDScriptFunctionState"))
}

/// For a callable of the test's that is to give its result at once. The error ends a sentence about it.
pub fn call_back(callable: &Callable) -> Result<Variant, &'static str> {
    match variants::try_call(callable) {
        None => Err(
            "cannot be called: check that `bind` gives it all its arguments, of the right types",
        ),
        Some(returned) if as_suspended(&returned).is_some() => Err("cannot await"),
        Some(returned) => Ok(returned),
    }
}
