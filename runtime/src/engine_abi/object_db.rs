//! Looks into the engine's table of objects without taking a reference, which could free one.

use godot::builtin::{GString, StringName};
use godot::sys::{self, GodotFfi};

/// The hash of `Object.get_class`'s signature in the 4.5 API.
const GET_CLASS_HASH: i64 = 201_670_096;

fn lookup(id: u64) -> Option<sys::GDExtensionObjectPtr> {
    // SAFETY: the engine checks the id against its table, which lives until after extensions are shut down.
    let object = unsafe { sys::interface_fn!(object_get_instance_from_id)(id) };
    (!object.is_null()).then_some(object)
}

/// The id's top bit, which marks a RefCounted, makes no difference.
pub fn is_alive(id: u64) -> bool {
    lookup(id).is_some()
}

/// Only while the classes of extensions are registered.
pub fn class_of(id: u64) -> Option<GString> {
    let object = lookup(id)?;
    let mut class = GString::new();
    // SAFETY: the object is alive, and the method takes nothing and assigns to a String.
    unsafe {
        let method = sys::interface_fn!(classdb_get_method_bind)(
            StringName::from("Object").string_sys(),
            StringName::from("get_class").string_sys(),
            GET_CLASS_HASH,
        );
        sys::interface_fn!(object_method_bind_ptrcall)(
            method,
            object,
            std::ptr::null(),
            class.sys_mut(),
        );
    }
    Some(class)
}
