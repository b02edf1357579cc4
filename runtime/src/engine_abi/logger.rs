//! Hears the engine's errors, from any thread. Godot 4.6.3 stops calling it once the tree is freed.
//!
//! It is registered through the C interface. gdext's `ILogger` needs `experimental-threads`, panics
//! on re-entry, and in 0.5.5 panics on its first backtrace, after which a run would see no error.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::OnceLock;

use gdextest_protocol::failure::{Failure, Kind};
use godot::builtin::{GString, StringName};
use godot::classes::{Os, RefCounted};
use godot::meta::ToGodot;
use godot::obj::{Gd, InstanceId, Singleton};
use godot::sys;

const CLASS: &str = "GdextestLogger";
const ERROR_TYPE_WARNING: i64 = 1;
const ERROR_TYPE_SCRIPT: i64 = 2;

/// With an error of a script's own code comes the name of the function that it has ended.
type OnError = fn(Failure, Option<String>);

static ON_ERROR: OnceLock<OnError> = OnceLock::new();

thread_local!(static INSTALLED: RefCell<Option<Gd<RefCounted>>> = const { RefCell::new(None) });

/// At the Core level, which is as early as an extension runs.
pub fn install(on_error: OnError) {
    ON_ERROR.get_or_init(|| on_error);
    // SAFETY: called from an init stage, so gdext is initialised. All zeros is a class with no callbacks,
    // and the engine copies the names and the description before it returns.
    unsafe {
        let class = sys::GDExtensionClassCreationInfo5 {
            is_exposed: 1,
            create_instance_func: Some(create),
            free_instance_func: Some(free),
            get_virtual_func: Some(find_virtual),
            ..std::mem::zeroed()
        };
        sys::interface_fn!(classdb_register_extension_class5)(
            sys::get_library(),
            StringName::from(CLASS).string_sys(),
            StringName::from("Logger").string_sys(),
            &raw const class,
        );
    }
    // SAFETY: the class was just registered. The engine's ClassDB singleton does not exist yet.
    let id = unsafe {
        let object = create(std::ptr::null_mut(), 1);
        sys::interface_fn!(object_get_instance_id)(object)
    };
    let logger = Gd::<RefCounted>::from_instance_id(InstanceId::from_i64(id.cast_signed()));
    Os::singleton().call("add_logger", &[logger.to_variant()]);
    INSTALLED.set(Some(logger));
}

pub fn remove() {
    let Some(logger) = INSTALLED.take() else {
        return;
    };
    Os::singleton().call("remove_logger", &[logger.to_variant()]);
    drop(logger);
    // SAFETY: `install` registered the class, and its one instance is gone.
    unsafe {
        sys::interface_fn!(classdb_unregister_extension_class)(
            sys::get_library(),
            StringName::from(CLASS).string_sys(),
        );
    }
}

unsafe extern "C" fn create(_: *mut c_void, _: sys::GDExtensionBool) -> sys::GDExtensionObjectPtr {
    // SAFETY: called on the main thread by `install`. The instance has no data, so its pointer is never read.
    unsafe {
        let object =
            sys::interface_fn!(classdb_construct_object2)(StringName::from("Logger").string_sys());
        sys::interface_fn!(object_set_instance)(
            object,
            StringName::from(CLASS).string_sys(),
            NonNull::dangling().as_ptr(),
        );
        object
    }
}

unsafe extern "C" fn free(_: *mut c_void, _: sys::GDExtensionClassInstancePtr) {}

/// The engine asks for each method when it first needs it, perhaps on another thread.
unsafe extern "C" fn find_virtual(
    _: *mut c_void,
    name: sys::GDExtensionConstStringNamePtr,
    _: u32,
) -> sys::GDExtensionClassCallVirtual {
    // SAFETY: the engine passes a StringName, and gdext's is the engine's, with no wrapping.
    let name = unsafe { &*name.cast::<StringName>() };
    // Against a `&str`, the comparison would use gdext's lazy tables, which are for one thread.
    let wanted = StringName::from("_log_error");
    (*name == wanted).then_some(log_error)
}

/// `_log_error(function, file, line, code, rationale, editor_notify, error_type, script_backtraces)`
unsafe extern "C" fn log_error(
    _: sys::GDExtensionClassInstancePtr,
    arguments: *const sys::GDExtensionConstTypePtr,
    _: sys::GDExtensionTypePtr,
) {
    // SAFETY: the engine passes eight pointers of the types above, with each integer as an i64.
    // gdext's GString is the engine's, with no wrapping.
    unsafe {
        let [function, file, line, code, rationale, _, kind, _] =
            *arguments.cast::<[sys::GDExtensionConstTypePtr; 8]>();
        let read_string =
            |string: sys::GDExtensionConstTypePtr| (*string.cast::<GString>()).to_string();
        let is_warning = *kind.cast::<i64>() == ERROR_TYPE_WARNING;
        // Of all warnings, only those count that a RenderingDevice gives of its RIDs as it is freed.
        let is_leak = || {
            read_string(code).ends_with(" leaked.")
                && read_string(file).ends_with("rendering_device.cpp")
        };
        if is_warning && !is_leak() {
            return;
        }
        let rationale = read_string(rationale);
        let message = match rationale.is_empty() {
            true => read_string(code),
            false => rationale,
        };
        let line = u32::try_from(*line.cast::<i64>()).unwrap_or(0);
        let sort = if is_warning {
            Kind::RidLeak
        } else {
            Kind::Error
        };
        let error = Failure::at(sort, read_string(file), line, message);
        let ended = (*kind.cast::<i64>() == ERROR_TYPE_SCRIPT).then(|| read_string(function));
        ON_ERROR.get().inspect(|on_error| on_error(error, ended));
    }
}
