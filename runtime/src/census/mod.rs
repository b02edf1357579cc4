//! Knows which attempt made each object, and finds those that are still alive at the very end.
//!
//! That last search is exact, but by then the classes of extensions are gone. So each attempt's
//! survivors are named as it ends, if the count of objects shows that it has any.

mod table;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use gdextest_protocol::ids::{self, IdLimits};
use gdextest_protocol::wire::{AliveAtExit, ObjectSort};
use godot::classes::Performance;
use godot::classes::performance::Monitor;
use godot::init::is_editor_hint;
use godot::prelude::*;

use self::table::{Search, next_serial};
use crate::engine_abi::object_db;
use crate::{objects, scene};

const PLAYBACK: &str = "AudioStreamPlayback";
/// The engine leaks one of these when a node is freed while it awaits it.
const AWAITABLE: [&str; 3] = ["SceneTreeTimer", "Tween", "Tweener"];
/// The latest survivors are watched, since one that dies hides a new one from the object count.
const WATCHED: usize = 256;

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
    alive().saturating_sub(scene::tree().get_node_count() as usize)
}

/// What start-up or the running attempt has made so far and is alive, unless it is only nodes in the tree.
pub fn newest_objects() -> Vec<u64> {
    CENSUS.with_borrow_mut(|census| {
        let ((since, alive_then), outside_then) = census.opened;
        let watched = census.watched.iter();
        let died = watched.filter(|&&id| !object_db::is_alive(id)).count();
        if outside_the_tree() + died <= outside_then {
            return Vec::new();
        }
        let expected = (alive() + died).saturating_sub(alive_then);
        let found = census.find_among(since..next_serial(), expected);
        if census.attempts.is_empty() {
            census.name(&found);
        }
        found
    })
}

/// For an older object that will die during some attempt.
pub fn watch(id: u64) {
    CENSUS.with_borrow_mut(|census| census.watched.push(id));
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

pub fn has_playback() -> bool {
    CENSUS.with_borrow(|census| {
        let mut named = census.named.values();
        named.any(|object| object_db::inherits(object.id, PLAYBACK))
    })
}

/// The last chance to ask objects anything: the tree is gone, and extensions still have their classes.
/// With `inspect`, every object is named, and those of its classes that no test made are freed.
pub fn before_classes_go(inspect: Option<&[String]>) {
    let to_free: Vec<u64> = CENSUS.with_borrow_mut(|census| {
        if inspect.is_some() {
            let all = census.find_all(alive());
            census.name(&all);
        }
        for object in census.named.values_mut() {
            let is_node = object_db::inherits(object.id, "Node");
            let node = is_node.then(|| objects::find::<Node>(object.id).ok());
            object.has_parent = node
                .flatten()
                .is_some_and(|node| node.get_parent().is_some());
        }
        let wanted = |object: &&Named| {
            inspect.is_some_and(|classes| classes.contains(&object.class))
                && !object.has_parent
                && ids::serial(object.id) > census.first_serial
                && census.made_by(object.id).is_none()
        };
        let named = census.named.values();
        named.filter(wanted).map(|object| object.id).collect()
    });
    let has_nodes = to_free.iter().any(|&id| object_db::inherits(id, "Node"));
    for id in to_free {
        // Beside nodes, a plain Object is most likely the helper of one, which frees it.
        match objects::find::<Object>(id) {
            Ok(object) if ids::is_ref_counted(id) => break_cycles(object),
            Ok(object) if object.get_class() != "Object" || !has_nodes => object.free(),
            _ => {}
        }
    }
}

/// A RefCounted cannot be freed from outside, but its script and its metadata can be taken from it.
fn break_cycles(mut object: Gd<Object>) {
    object.set_script(Gd::null_arg());
    for name in object.get_meta_list().iter_shared() {
        object.remove_meta(&name);
    }
}

/// The objects that were alive when the engine had freed its servers. A few of them are the
/// engine's own, which it frees last of all.
pub struct LastObjects {
    found: Vec<(u64, ObjectSort)>,
    /// The search gave up before it had found these.
    unknown: usize,
}

impl LastObjects {
    pub fn count(&self, is_alive: impl Fn(u64) -> bool) -> Vec<AliveAtExit> {
        let mut counts = BTreeMap::new();
        counts.extend((self.unknown > 0).then(|| (ObjectSort::default(), self.unknown)));
        for (_, sort) in self.found.iter().filter(|(id, _)| is_alive(*id)) {
            *counts.entry(sort.clone()).or_default() += 1;
        }
        let counts = counts.into_iter();
        counts
            .map(|(sort, count)| AliveAtExit { sort, count })
            .collect()
    }
}

pub fn last_objects() -> LastObjects {
    let mut census = CENSUS.take();
    let alive = object_db::count_at_exit();
    let mut found = census.find_all(alive);
    let unknown = alive.saturating_sub(found.len());
    found.retain(|&id| ids::serial(id) > census.first_serial);
    let nodes = found.iter().filter(|&&id| object_db::inherits(id, "Node"));
    let made_nodes: BTreeSet<_> = nodes.map(|&id| census.made_by(id)).collect();
    let describe = |id| {
        let named = census.named.get(&ids::index(id));
        let named = named.filter(|object| object.id == id);
        let made_by = census.made_by(id);
        // A Control, for one, owns a helper that has no class of its own.
        let is_part_of_node = |object: &Named| {
            object.has_parent || (object.class == "Object" && made_nodes.contains(&made_by))
        };
        let sort = ObjectSort {
            made_by,
            is_held: ids::is_ref_counted(id) || named.is_some_and(is_part_of_node),
            class: named.map(|object| object.class.clone()),
            is_playback: object_db::inherits(id, PLAYBACK),
            is_awaitable: AWAITABLE.iter().any(|class| object_db::inherits(id, class)),
        };
        (id, sort)
    };
    LastObjects {
        found: found.into_iter().map(describe).collect(),
        unknown,
    }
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
        let found = self.find_among(serials, expected);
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

    fn find_among(&mut self, serials: Range<u64>, expected: usize) -> Vec<u64> {
        let (mut search, used) = (Search::among(serials), self.note_free_indices());
        let is_named =
            |index: &usize| (self.named.get(index)).is_some_and(|old| object_db::is_alive(old.id));
        let (old, new): (Vec<usize>, Vec<usize>) = (0..used.len())
            .filter(|&index| used[index])
            .partition(|index| self.was_used.get(*index) == Some(&true) || is_named(index));
        // The blank scene takes the place of an older one, so the counts do not show it.
        let mut find = |at| search.find(at).filter(|&id| id != scene::blank());
        let mut found: Vec<u64> = new.into_iter().filter_map(&mut find).collect();
        let missing = expected.saturating_sub(found.len());
        let in_old = old.into_iter().rev().filter_map(find);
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
