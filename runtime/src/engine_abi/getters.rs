//! The few getters that run hundreds of times after each test. gdext would look each up at every call.

use godot::classes::InputMap;
use godot::prelude::*;
use godot::sys::{self, GodotFfi};

#[derive(Clone, Copy)]
struct Method(sys::GDExtensionMethodBindPtr);

thread_local! {
    // The numbers are the hashes of their signatures in the 4.5 API.
    static GET: Method = Method::find("Object", "get", 2_760_726_917);
    static META_LIST: Method = Method::find("Object", "get_meta_list", 3_995_934_104);
    static EVENTS: Method = Method::find("InputMap", "action_get_events", 689_397_652);
    static DEADZONE: Method = Method::find("InputMap", "action_get_deadzone", 1_391_627_649);
}

impl Method {
    fn find(class: &str, name: &str, hash: i64) -> Self {
        let [class, name] = [class, name].map(StringName::from);
        // SAFETY: both names outlive the call.
        let method = unsafe {
            sys::interface_fn!(classdb_get_method_bind)(class.string_sys(), name.string_sys(), hash)
        };
        assert!(!method.is_null(), "the engine has no {class}.{name}");
        Self(method)
    }

    /// # Safety
    /// It must be a method of `object`, which is alive, that takes `arguments` and gives an `R`.
    unsafe fn call<R: GodotFfi + Default>(
        self,
        object: sys::GDExtensionObjectPtr,
        arguments: &[sys::GDExtensionConstTypePtr],
    ) -> R {
        let mut result = R::default();
        // SAFETY: as the caller promises.
        unsafe {
            let call = sys::interface_fn!(object_method_bind_ptrcall);
            call(self.0, object, arguments.as_ptr(), result.sys_mut());
        }
        result
    }
}

pub fn property(object: &Gd<Object>, name: &StringName) -> Variant {
    // SAFETY: `get(StringName) -> Variant`.
    GET.with(|get| unsafe { get.call(object.obj_sys(), &[name.sys()]) })
}

pub fn has_metadata(object: &Gd<Object>) -> bool {
    // SAFETY: `get_meta_list() -> Array`.
    let names: VarArray = META_LIST.with(|list| unsafe { list.call(object.obj_sys(), &[]) });
    names.to_variant().booleanize()
}

/// Its events and its dead zone.
pub fn action(map: &Gd<InputMap>, name: &StringName) -> (VarArray, f64) {
    let (map, name) = (map.obj_sys(), [name.sys()]);
    // SAFETY: each takes a StringName, and they give an array and a float.
    unsafe {
        (
            EVENTS.with(|events| events.call(map, &name)),
            DEADZONE.with(|deadzone| deadzone.call(map, &name)),
        )
    }
}
