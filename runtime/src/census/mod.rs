//! Knows which attempt made each object, and finds those that are still alive at the very end.
//!
//! That last search is exact, but by then the classes of extensions are gone. So each attempt's
//! survivors are named as it ends, if the count of objects shows that it has any.

mod at_exit;
mod table;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use gdextest_protocol::ids::{self, IdLimits};
use godot::classes::Performance;
use godot::classes::performance::Monitor;
use godot::init::is_editor_hint;
use godot::prelude::*;

pub use self::at_exit::{before_classes_go, last_objects};
use self::table::{Search, next_serial};
use crate::engine_abi::object_db;

const PLAYBACK: &str = "AudioStreamPlayback";
/// The latest survivors are watched, since one that dies hides a new one from the object count.
const WATCHED: usize = 256;
/// Autoloads make their objects last at start-up, so this many of the highest old indices are
/// searched whatever the counts say, within about 20 ms.
const DOUBTED: usize = 256;
const MAX_DOUBTING_TRIES: u64 = 2_000_000;

#[derive(Default)]
struct Census {
    /// Objects with lower serial numbers are the engine's own, and outlive every extension.
    first_serial: u64,
    /// The serial numbers of each attempt's objects.
    attempts: Vec<Range<u64>>,
    /// The serial number and the count of objects at the latest look.
    counted: (u64, usize),
    /// Where start-up or the running attempt began: `counted`, and the count of objects outside the tree.
    opened: ((u64, usize), usize),
    /// No index from this one up is in use.
    bound: usize,
    highest_index: usize,
    /// For each index, whether it has been in use at every search. New objects are seldom there.
    was_used: Vec<bool>,
    watched: Vec<u64>,
    left_out: u64,
    /// By index. Some may have been freed since.
    named: BTreeMap<usize, Named>,
}

struct Named {
    id: u64,
    class: String,
    has_parent: bool,
}

thread_local!(static CENSUS: RefCell<Census> = RefCell::default());

fn alive() -> usize {
    Performance::singleton().get_monitor(Monitor::OBJECT_COUNT) as usize
}

/// Before any other extension runs.
pub fn begin() {
    CENSUS.with_borrow_mut(|census| census.first_serial = next_serial());
}

pub fn id_limits() -> IdLimits {
    CENSUS.with_borrow_mut(|census| {
        census.recount(alive());
        IdLimits(census.counted.0, census.highest_index)
    })
}

/// It goes up by one at each call, and by one for each object that was made in between.
pub fn serial_now() -> u64 {
    next_serial()
}

pub fn made_by_this_attempt(id: u64) -> bool {
    CENSUS.with_borrow(|census| {
        let attempt = census.attempts.last();
        attempt.is_some_and(|serials| serials.contains(&ids::serial(id)))
    })
}

/// Before the autoloads enter the tree.
pub fn begin_start_up() {
    CENSUS.with_borrow_mut(|census| {
        census.was_used = census.used_indices(alive());
        // The editor makes too many objects to search, and none of them is the game's.
        let outside = if is_editor_hint() { usize::MAX } else { 0 };
        census.opened = (census.counted, outside);
    });
}

fn outside_the_tree() -> usize {
    alive()
        .saturating_sub(Performance::singleton().get_monitor(Monitor::OBJECT_NODE_COUNT) as usize)
}

/// What start-up or the running attempt has made so far and is alive, unless it is only nodes in the tree.
///
/// `has_holders` says that there are autoloads, whose objects may have died and fooled the counts.
pub fn newest_objects(has_holders: bool) -> Vec<u64> {
    CENSUS.with_borrow_mut(|census| {
        let ((since, alive_then), outside_then) = census.opened;
        let watched = census.watched.iter();
        let died = watched.filter(|&&id| !object_db::is_alive(id)).count();
        if !has_holders && outside_the_tree() + died <= outside_then {
            return Vec::new();
        }
        let expected = (alive() + died).saturating_sub(alive_then);
        let found = census.find_among(since..next_serial(), expected, has_holders);
        if census.attempts.is_empty() {
            census.name(&found);
        }
        found
    })
}

/// For our own object that takes the place of the last such one, so that the counts do not show it.
pub fn leave_out(id: u64) {
    CENSUS.with_borrow_mut(|census| census.left_out = id);
}

/// For an older object that will die during some attempt.
pub fn watch(id: u64) {
    CENSUS.with_borrow_mut(|census| census.watched.push(id));
}

/// For an object of ours that the attempt has just made and will free, so that it sets off no search.
pub fn discount(id: u64) {
    CENSUS.with_borrow_mut(|census| {
        let ((_, alive), outside) = &mut census.opened;
        (*alive, *outside) = (*alive + 1, outside.saturating_add(1));
        census.watched.push(id);
    });
}

pub fn begin_attempt() {
    CENSUS.with_borrow_mut(|census| {
        if census.attempts.is_empty() && is_editor_hint() {
            census.was_used = census.used_indices(alive());
        } else if census.attempts.is_empty() {
            census.note_free_indices();
        }
        census.watched.retain(|&id| object_db::is_alive(id));
        census.recount(alive());
        census.attempts.push(census.counted.0..u64::MAX);
        census.opened = (census.counted, outside_the_tree());
    });
}

/// Gives the objects that it left alive, if the count shows any.
pub fn end_attempt() -> Option<Vec<u64>> {
    CENSUS.with_borrow_mut(Census::name_survivors)
}

/// The same with no search, for a process in which every object is named at its end.
pub fn end_attempt_unnamed() {
    CENSUS.with_borrow_mut(|census| {
        census.recount(alive());
        let now = census.counted.0;
        census
            .attempts
            .last_mut()
            .into_iter()
            .for_each(|serials| serials.end = now);
    });
}

pub fn has_playback() -> bool {
    CENSUS.with_borrow(|census| {
        let mut named = census.named.values();
        named.any(|object| object_db::inherits(object.id, PLAYBACK))
    })
}

impl Census {
    /// At worst, every object made since the last look was alive at once.
    fn recount(&mut self, alive: usize) {
        let (now, (then, alive_then)) = (next_serial(), self.counted);
        self.bound = self.bound.max(alive_then + (now - then) as usize + 1);
        self.highest_index = self.highest_index.max(self.bound);
        self.counted = (now, alive);
    }

    fn used_indices(&mut self, alive: usize) -> Vec<bool> {
        self.recount(alive);
        let used = table::used_indices(alive, self.bound);
        (self.bound, self.counted) = (used.len(), (next_serial(), alive));
        used
    }

    fn made_by(&self, id: u64) -> Option<usize> {
        let serial = ids::serial(id);
        let attempt = self
            .attempts
            .partition_point(|serials| serials.end <= serial);
        let serials = self.attempts.get(attempt)?;
        serials.contains(&serial).then_some(attempt)
    }

    fn name(&mut self, objects: &[u64]) {
        for &id in objects {
            if let Some(class) = object_db::class_of(id) {
                let named = Named {
                    id,
                    class: class.to_string(),
                    has_parent: false,
                };
                self.named.insert(ids::index(id), named);
            }
        }
    }

    fn name_survivors(&mut self) -> Option<Vec<u64>> {
        let (alive_before, watched) = (self.opened.0.1, self.watched.len());
        self.recount(alive());
        let (now, alive) = self.counted;
        let serials = self.attempts.last_mut()?;
        serials.end = now;
        let serials = serials.clone();
        self.watched.retain(|&id| object_db::is_alive(id));
        let expected = (alive + watched - self.watched.len()).saturating_sub(alive_before);
        if expected == 0 {
            return None;
        }
        let found = self.find_among(serials, expected, false);
        self.name(&found);
        self.watched.extend(&found);
        self.watched
            .drain(..self.watched.len().saturating_sub(WATCHED));
        Some(found)
    }

    /// An index that has been free once may have a new object in it ever after.
    fn note_free_indices(&mut self) -> Vec<bool> {
        let used = self.used_indices(alive());
        self.was_used.truncate(used.len());
        for (was_used, is_used) in self.was_used.iter_mut().zip(&used) {
            *was_used &= is_used;
        }
        used
    }

    fn find_among(&mut self, serials: Range<u64>, expected: usize, has_holders: bool) -> Vec<u64> {
        let affordable = usize::try_from(MAX_DOUBTING_TRIES / (serials.end - serials.start).max(1));
        let doubted = usize::from(has_holders) * DOUBTED.min(affordable.unwrap_or(0));
        let (mut search, used) = (Search::among(serials), self.note_free_indices());
        let is_named =
            |index: &usize| (self.named.get(index)).is_some_and(|old| object_db::is_alive(old.id));
        let (old, new): (Vec<usize>, Vec<usize>) = (0..used.len())
            .filter(|&index| used[index])
            .partition(|index| self.was_used.get(*index) == Some(&true) || is_named(index));
        let mut find = |at| search.find(at).filter(|&id| id != self.left_out);
        let mut found: Vec<u64> = new.into_iter().filter_map(&mut find).collect();
        let (old, latest) = old.split_at(old.len().saturating_sub(doubted));
        found.extend(latest.iter().copied().filter_map(&mut find));
        let missing = expected.saturating_sub(found.len());
        let in_old = old.iter().copied().rev().filter_map(find);
        found.extend(in_old.take(missing));
        found
    }

    fn find_all(&mut self, alive: usize) -> Vec<u64> {
        let mut search = Search::among(1..next_serial());
        let used = self.used_indices(alive);
        let find = |index| {
            let named = self.named.get(&index).map(|object| object.id);
            let named = named.filter(|&id| object_db::is_alive(id));
            named.or_else(|| search.find(index))
        };
        let found = (0..used.len())
            .filter(|&index| used[index])
            .filter_map(find);
        found.collect()
    }
}
