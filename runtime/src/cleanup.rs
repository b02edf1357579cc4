//! Teardowns, and the objects that a test asked to have checked after them.

use std::cell::RefCell;

use gdextest_protocol::results::Failure;
use godot::classes::{Object, RefCounted};

use crate::{Refused, objects, record, survivors};

struct Tracked {
    place: Failure,
    id: u64,
    /// For a RefCounted, the most references that may remain.
    references: Option<i32>,
}

thread_local! {
    static TEARDOWNS: RefCell<Vec<Box<dyn FnOnce()>>> = const { RefCell::new(Vec::new()) };
    static TRACKED: RefCell<Vec<Tracked>> = const { RefCell::new(Vec::new()) };
}

pub fn add_teardown(teardown: impl FnOnce() + 'static) {
    TEARDOWNS.with_borrow_mut(|teardowns| teardowns.push(Box::new(teardown)));
}

/// Last in, first out. A teardown may add further ones.
pub fn run_teardowns() {
    while let Some(teardown) = TEARDOWNS.with_borrow_mut(Vec::pop) {
        teardown();
    }
}

pub fn free_at_teardown(id: u64) -> Result<(), Refused> {
    if objects::find::<Object>(id)?.is_class("RefCounted") {
        return Err("a RefCounted frees itself".to_owned());
    }
    add_teardown(move || {
        if let Ok(object) = objects::find::<Object>(id) {
            object.free();
        }
    });
    Ok(())
}

pub fn track_object(place: Failure, id: u64) -> Result<(), Refused> {
    objects::find::<Object>(id)?;
    TRACKED.with_borrow_mut(|tracked| {
        tracked.push(Tracked {
            place,
            id,
            references: None,
        })
    });
    Ok(())
}

pub fn track_ref(place: Failure, id: u64, handles: u32) -> Result<(), Refused> {
    let mut count = reference_count(id)?;
    // The handle on an older object may be one that outlives the test.
    if survivors::made_by_this_attempt(id) {
        count = count.saturating_sub_unsigned(handles);
    }
    TRACKED.with_borrow_mut(|tracked| {
        tracked.push(Tracked {
            place,
            id,
            references: Some(count),
        })
    });
    Ok(())
}

/// Without the reference that looking it up takes.
fn reference_count(id: u64) -> Result<i32, Refused> {
    Ok(objects::find::<RefCounted>(id)?.get_reference_count() - 1)
}

pub fn check_tracked() {
    for Tracked {
        place,
        id,
        references,
    } in TRACKED.take()
    {
        let Ok(class) = objects::find::<Object>(id).map(|object| object.get_class()) else {
            continue;
        };
        let leak = match (references, reference_count(id)) {
            (Some(before), Ok(now)) if now > before => {
                format!("tracked RefCounted reference count increased from {before} to {now}")
            }
            (Some(_), _) => continue,
            (None, _) => format!("tracked Object instance {id} is still alive"),
        };
        record::fail(place.saying(format!("leak: {leak} ({class})")));
    }
}
