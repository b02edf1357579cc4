//! Ends the gdext tasks that a test leaves pending.
//!
//! gdext lists no tasks, but a handle is only two numbers: an index into its table, where it takes
//! the first free place, and an id that counts the tasks. So handles can be made for any task.

use std::cell::Cell;
use std::mem::transmute_copy;

use godot::task::{TaskHandle, spawn};

use super::host;

/// Finding tasks takes time by the square of their number, so only this many new places are looked at.
const MAX_SEARCHED: u64 = 1000;

#[derive(Clone, Copy)]
struct Layout {
    /// Which of a handle's two numbers is the id.
    id_at: usize,
    /// Tasks up to this id have been dealt with.
    last_id: u64,
    /// The table has no more places than this.
    places: u64,
}

thread_local!(static LAYOUT: Cell<Option<Layout>> = const { Cell::new(None) });

fn numbers(handle: &TaskHandle) -> [u64; 2] {
    // SAFETY: `begin` has checked the size, and a handle holds only integers.
    unsafe { transmute_copy(handle) }
}

impl Layout {
    fn new_id(self) -> u64 {
        numbers(&spawn(async {}))[self.id_at]
    }

    fn handle(self, index: u64, id: u64) -> TaskHandle {
        let mut numbers = [index; 2];
        numbers[self.id_at] = id;
        // SAFETY: as in `numbers`. gdext checks both against its table before it acts.
        unsafe { transmute_copy(&numbers) }
    }

    /// Fills the free places with tasks of our own, to see which are taken.
    fn taken_places(&mut self) -> Vec<u64> {
        let (mut fillers, mut taken) = (Vec::new(), Vec::new());
        let mut next = 0;
        while next < self.places {
            let filler = spawn(std::future::pending());
            let index = numbers(&filler)[1 - self.id_at];
            taken.extend(next..index);
            next = index + 1;
            fillers.push(filler);
        }
        fillers.into_iter().for_each(TaskHandle::cancel);
        self.places = taken.last().map_or(0, |last| last + 1);
        taken
    }
}

/// Tasks that exist now are not the test's. With a handle of another shape, none is ever ended.
pub fn begin() {
    let learn = || {
        let [first, second] = [(); 2].map(|()| numbers(&spawn(async {})));
        let id_at =
            (0..2).find(|&at| second[at] == first[at] + 1 && second[1 - at] == first[1 - at])?;
        Some(Layout {
            id_at,
            last_id: 0,
            places: 0,
        })
    };
    if size_of::<TaskHandle>() == size_of::<[u64; 2]>() {
        LAYOUT.set(LAYOUT.get().or_else(learn).map(|layout| {
            let id = layout.new_id();
            Layout {
                last_id: id,
                places: layout.places + (id - layout.last_id).saturating_sub(1).min(MAX_SEARCHED),
                ..layout
            }
        }));
    }
}

pub fn end_pending() {
    let Some(mut layout) = LAYOUT.get() else {
        return;
    };
    let end = layout.new_id();
    let ids = layout.last_id + 1..end;
    layout.last_id = end;
    if !ids.is_empty() {
        layout.places += (end - ids.start).min(MAX_SEARCHED);
        for index in layout.taken_places() {
            let mut handles = ids.clone().rev().map(|id| layout.handle(index, id));
            if let Some(task) = handles.find(TaskHandle::is_pending) {
                task.cancel();
                (host::get().ended_pending_work)();
            }
        }
        layout.last_id = layout.new_id();
    }
    LAYOUT.set(Some(layout));
}
