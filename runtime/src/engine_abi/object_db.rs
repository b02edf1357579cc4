//! Looks into the engine's table of objects without taking a reference, which could free one.

use godot::builtin::{GString, StringName};
use godot::classes::performance::Monitor;
use godot::obj::EngineEnum;
use godot::sys::{self, GodotFfi};

/// The hash of `Object.get_class`'s signature in the 4.5 API.
const GET_CLASS_HASH: i64 = 201_670_096;
/// The same for `Performance.get_monitor`.
const GET_MONITOR_HASH: i64 = 1_943_275_655;

fn lookup(id: u64) -> Option<sys::GDExtensionObjectPtr> {
    // SAFETY: the engine checks the id against its table, which lives until after extensions are shut down.
    let object = unsafe { sys::interface_fn!(object_get_instance_from_id)(id) };
    (!object.is_null()).then_some(object)
}

/// The id's top bit, which marks a RefCounted, makes no difference.
pub fn is_alive(id: u64) -> bool {
    lookup(id).is_some()
}

/// The id with its top bit right.
pub fn whole_id(id: u64) -> Option<u64> {
    // SAFETY: the object is alive.
    lookup(id).map(|object| unsafe { sys::interface_fn!(object_get_instance_id)(object) })
}

/// For a class of the engine's own. It works even after the object's own class was unregistered.
pub fn inherits(id: u64, class: &str) -> bool {
    // SAFETY: the object is alive, and the cast only compares the tag with those of its C++ classes.
    lookup(id).is_some_and(|object| unsafe {
        let tag = sys::interface_fn!(classdb_get_class_tag)(StringName::from(class).string_sys());
        !sys::interface_fn!(object_cast_to)(object, tag).is_null()
    })
}

/// The number of objects, for when the engine has freed the `Performance` singleton that knows it.
pub fn count_at_exit() -> usize {
    let (class, monitor) = (
        StringName::from("Performance"),
        i64::from(Monitor::OBJECT_COUNT.ord()),
    );
    let mut count = 0.0_f64;
    // SAFETY: the class stays registered, and nothing uses the singleton's pointer any more, which a
    // new instance takes over. The method takes one integer, and this monitor reads only a counter.
    unsafe {
        let object = sys::interface_fn!(classdb_construct_object2)(class.string_sys());
        let method = sys::interface_fn!(classdb_get_method_bind)(
            class.string_sys(),
            StringName::from("get_monitor").string_sys(),
            GET_MONITOR_HASH,
        );
        if object.is_null() || method.is_null() {
            return 0;
        }
        let arguments = [(&raw const monitor).cast()];
        sys::interface_fn!(object_method_bind_ptrcall)(
            method,
            object,
            arguments.as_ptr(),
            (&raw mut count).cast(),
        );
        sys::interface_fn!(object_destroy)(object);
    }
    (count as usize).saturating_sub(1)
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
