//! Engine objects by instance id, and which of them an attempt made.

use std::cell::Cell;

use gdextest_protocol::wire::{Bracket, serial};
use godot::classes::performance::Monitor;
use godot::classes::{Object, Performance};
use godot::obj::{Gd, GodotClass, InstanceId, NewAlloc, Singleton};

use crate::Refused;

thread_local! {
    static FIRST: Cell<u64> = const { Cell::new(0) };
    static FEWEST_ALIVE: Cell<f64> = const { Cell::new(f64::INFINITY) };
}

pub fn id<T: GodotClass>(object: &Gd<T>) -> u64 {
    object.instance_id().to_i64().cast_unsigned()
}

pub fn find<T: GodotClass>(id: u64) -> Result<Gd<T>, Refused> {
    let id = InstanceId::try_from_i64(id.cast_signed())
        .filter(|id| id.lookup_validity())
        .ok_or_else(|| format!("the {} has been freed", T::class_id()))?;
    Gd::try_from_instance_id(id).map_err(|_| format!("the object is not a {}", T::class_id()))
}

fn next_serial() -> u64 {
    let throwaway = Object::new_alloc();
    let number = serial(id(&throwaway));
    throwaway.free();
    number
}

fn alive() -> f64 {
    Performance::singleton().get_monitor(Monitor::OBJECT_COUNT)
}

pub fn open_bracket() {
    FEWEST_ALIVE.set(FEWEST_ALIVE.get().min(alive()));
    FIRST.set(next_serial());
}

pub fn made_by_this_attempt(id: u64) -> bool {
    serial(id) > FIRST.get()
}

pub fn close_bracket() -> Bracket {
    let (first, last) = (FIRST.get(), next_serial());
    Bracket {
        first,
        last,
        // Against the lowest count, since an earlier test's object that died now would hide a new one.
        suspect: last > first + 1 && alive() > FEWEST_ALIVE.get(),
    }
}
