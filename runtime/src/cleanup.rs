//! Teardowns, and the objects that a test asked to have checked after them.

use std::cell::RefCell;

use gdextest_protocol::failure::Failure;
use godot::classes::{Object, RefCounted, Window};
use godot::obj::Gd;

use crate::objects::{self, Refused};
use crate::{census, record};

struct Tracked {
    place: Failure,
    id: u64,
    /// For a RefCounted, the most references that may remain.
    references: Option<i32>,
}

#[derive(Default)]
pub struct Cleanup {
    teardowns: RefCell<Vec<Box<dyn FnOnce()>>>,
    tracked: RefCell<Vec<Tracked>>,
}

impl Cleanup {
    pub fn add_teardown(&self, teardown: impl FnOnce() + 'static) {
        self.teardowns.borrow_mut().push(Box::new(teardown));
    }

    /// Last in, first out. A teardown may add further ones.
    pub fn run_teardowns(&self) {
        let next = || self.teardowns.borrow_mut().pop();
        while let Some(teardown) = next() {
            teardown();
        }
    }

    pub fn free_at_teardown(&self, id: u64) -> Result<(), Refused> {
        let object = objects::find::<Object>(id)?;
        if object.is_class("RefCounted") {
            return Err("a RefCounted frees itself".to_owned());
        }
        let is_root = |window: Gd<Window>| window.is_inside_tree() && window.get_parent().is_none();
        if object.is_class("MainLoop") || object.try_cast().is_ok_and(is_root) {
            return Err("the engine cannot go on without its tree and its root".to_owned());
        }
        self.add_teardown(move || {
            if let Ok(object) = objects::find::<Object>(id) {
                object.free();
            }
        });
        Ok(())
    }

    pub fn track_object(&self, place: Failure, id: u64) -> Result<(), Refused> {
        objects::find::<Object>(id)?;
        self.track(place, id, None);
        Ok(())
    }

    pub fn track_ref(&self, place: Failure, id: u64, handles: u32) -> Result<(), Refused> {
        let mut count = reference_count(id)?;
        // The handle on an older object may be one that outlives the test.
        if census::made_by_this_attempt(id) {
            count = count.saturating_sub_unsigned(handles);
        }
        self.track(place, id, Some(count));
        Ok(())
    }

    fn track(&self, place: Failure, id: u64, references: Option<i32>) {
        self.tracked.borrow_mut().push(Tracked {
            place,
            id,
            references,
        });
    }

    pub fn check_tracked(&self) {
        for tracked in self.tracked.take() {
            let id = tracked.id;
            // After a quit, no frame comes to free what is queued.
            let alive = objects::find::<Object>(id).ok();
            let alive = alive.filter(|object| !object.is_queued_for_deletion());
            let Some(class) = alive.map(|object| object.get_class()) else {
                continue;
            };
            let leak = match (tracked.references, reference_count(id)) {
                (Some(before), Ok(now)) if now > before => {
                    format!("tracked RefCounted reference count increased from {before} to {now}")
                }
                (Some(_), _) => continue,
                (None, _) => format!("tracked Object instance {id} is still alive"),
            };
            record::report(tracked.place.saying(format!("leak: {leak} ({class})")));
        }
    }
}

/// Without the reference that looking it up takes.
fn reference_count(id: u64) -> Result<i32, Refused> {
    Ok(objects::find::<RefCounted>(id)?.get_reference_count() - 1)
}
