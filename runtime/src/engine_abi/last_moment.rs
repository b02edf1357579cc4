//! Calls the runtime once more, just before the engine counts its leaked objects.
//!
//! By then every extension has been shut down and unloaded. The last object that the engine frees
//! is its `Time` singleton, so the call is hung on that, and this library is kept in memory.

use std::ffi::c_void;

use godot::classes::Time;
use godot::obj::Singleton;
use godot::sys;

/// Gets a test of whether an instance id is in use, since gdext no longer works.
type Callback = Box<dyn FnOnce(&dyn Fn(u64) -> bool)>;
type Lookup = unsafe extern "C" fn(u64) -> sys::GDExtensionObjectPtr;

static CALLBACKS: sys::GDExtensionInstanceBindingCallbacks =
    sys::GDExtensionInstanceBindingCallbacks {
        create_callback: Some(create),
        free_callback: Some(free),
        reference_callback: None,
    };

pub fn call(callback: impl FnOnce(&dyn Fn(u64) -> bool) + 'static) {
    if !stay_loaded() {
        return;
    }
    // SAFETY: the singleton is alive. The binding's token is the box, which only `free` takes back.
    unsafe {
        let lookup: Lookup = sys::interface_fn!(object_get_instance_from_id);
        let time = lookup(Time::singleton().instance_id().to_i64().cast_unsigned());
        let token: *mut (Callback, Lookup) = Box::into_raw(Box::new((Box::new(callback), lookup)));
        sys::interface_fn!(object_get_instance_binding)(time, token.cast(), &raw const CALLBACKS);
    }
}

unsafe extern "C" fn create(token: *mut c_void, _: *mut c_void) -> *mut c_void {
    token
}

unsafe extern "C" fn free(token: *mut c_void, _: *mut c_void, _: *mut c_void) {
    // SAFETY: `call` made this box, and the engine frees a binding once.
    let (callback, lookup) = *unsafe { Box::from_raw(token.cast::<(Callback, Lookup)>()) };
    // SAFETY: the engine checks an id against its table, which it has not yet freed.
    callback(&|id| !unsafe { lookup(id) }.is_null());
}

#[cfg(unix)]
pub fn stay_loaded() -> bool {
    // SAFETY: the address is in this library, and `dladdr` fills in the path of its file.
    unsafe {
        let mut library: libc::Dl_info = std::mem::zeroed();
        let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
        libc::dladdr((&raw const CALLBACKS).cast(), &raw mut library) != 0
            && !libc::dlopen(library.dli_fname, flags).is_null()
    }
}

#[cfg(windows)]
pub fn stay_loaded() -> bool {
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, name: *const u16, module: *mut *mut c_void) -> i32;
    }
    let (address, mut module) = ((&raw const CALLBACKS).cast(), std::ptr::null_mut());
    // SAFETY: with that flag the name is any address in the module.
    unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, address, &raw mut module) != 0 }
}
