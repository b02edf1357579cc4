//! Finds the objects that an attempt made and left alive. Those still alive at the very end have leaked.
//!
//! The engine's own listing of leaks needs `--verbose`, and crashes on an instance of an extension's
//! class. So the objects are found by their ids. The low 24 bits of an id are a slot in the engine's
//! table, reused last in, first out. The bits above count up with each object made.

use std::cell::RefCell;

use gdextest_protocol::wire::Survivor;
use godot::classes::class_db::ApiType;
use godot::classes::performance::Monitor;
use godot::classes::{ClassDb, Performance};
use godot::prelude::*;

use crate::engine_abi::object_db;
use crate::objects;

const SLOT_BITS: u32 = 24;
/// These bound one attempt's search to about a second. A leak that it misses still fails the run,
/// through the engine's own warning at exit.
const MAX_SURVIVORS: usize = 1000;
const MAX_PROBES: usize = 50_000_000;
const MAX_FREE_SLOTS: usize = 500_000;
/// The latest survivors are watched, since one that dies hides a new one from the object count.
const WATCHED: usize = 256;

#[derive(Default)]
struct Census {
    /// The serial number and object count when the attempt began.
    first: u64,
    alive_before: usize,
    /// No slot from this one up is in use, and the engine hands those out in order.
    slots: usize,
    /// For each slot, whether it was in use at the last search. New objects are seldom there.
    was_used: Vec<bool>,
    watched: Vec<u64>,
    all: Vec<u64>,
}

thread_local!(static CENSUS: RefCell<Census> = RefCell::default());

fn serial(id: u64) -> u64 {
    (id << 1) >> (SLOT_BITS + 1)
}

fn next_serial() -> u64 {
    let throwaway = Object::new_alloc();
    let number = serial(objects::id(&throwaway));
    throwaway.free();
    number
}

fn alive() -> usize {
    Performance::singleton().get_monitor(Monitor::OBJECT_COUNT) as usize
}

pub fn made_by_this_attempt(id: u64) -> bool {
    serial(id) > CENSUS.with_borrow(|census| census.first)
}

pub fn begin_attempt() {
    CENSUS.with_borrow_mut(|census| {
        let now = next_serial();
        if census.was_used.is_empty() {
            census.slots = now as usize;
            census.was_used = census.used_slots();
        }
        census.watched.retain(|&id| object_db::is_alive(id));
        census.alive_before = alive();
        census.first = next_serial();
    });
}

pub fn end_attempt() -> Vec<Survivor> {
    CENSUS
        .with_borrow_mut(Census::search)
        .into_iter()
        .filter_map(describe)
        .collect()
}

/// The survivors of all attempts that are alive now.
pub fn still_alive() -> Vec<u64> {
    let mut all = CENSUS.take().all;
    all.retain(|&id| object_db::is_alive(id));
    all
}

impl Census {
    fn search(&mut self) -> Vec<u64> {
        let serials = self.first + 1..next_serial();
        // With room for what the runtime makes between two attempts.
        self.slots = self
            .slots
            .max(self.alive_before + serials.clone().count() + 16);
        let watched = self.watched.len();
        self.watched.retain(|&id| object_db::is_alive(id));
        let expected = (alive() + watched - self.watched.len()).saturating_sub(self.alive_before);
        if expected == 0 {
            return Vec::new();
        }
        let used = self.used_slots();
        let (old, new): (Vec<usize>, Vec<usize>) = (0..used.len())
            .filter(|&slot| used[slot])
            .partition(|&slot| self.was_used.get(slot) == Some(&true));
        let probe = |slot: usize| {
            serials
                .clone()
                .map(|serial| serial << SLOT_BITS | slot as u64)
                .find(|&id| object_db::is_alive(id))
        };
        let affordable = (MAX_PROBES / serials.clone().count().max(1)).max(1);
        let mut found: Vec<u64> = new
            .into_iter()
            .take(affordable)
            .filter_map(probe)
            .take(MAX_SURVIVORS)
            .collect();
        let missing = expected.min(MAX_SURVIVORS).saturating_sub(found.len());
        found.extend(
            old.into_iter()
                .rev()
                .take(affordable)
                .filter_map(probe)
                .take(missing),
        );
        self.was_used = used;
        self.all.extend(&found);
        self.watched.extend(&found);
        self.watched
            .drain(..self.watched.len().saturating_sub(WATCHED));
        found
    }

    /// Takes every free slot, to see which are not. They go back in order, which keeps the next search short.
    fn used_slots(&mut self) -> Vec<bool> {
        let slot = |object: &Gd<Object>| (objects::id(object) & ((1 << SLOT_BITS) - 1)) as usize;
        let alive = alive();
        let free = self.slots.saturating_sub(alive).min(MAX_FREE_SLOTS);
        let mut throwaways: Vec<Gd<Object>> = (0..free).map(|_| Object::new_alloc()).collect();
        throwaways.sort_by_cached_key(slot);
        let mut used = vec![true; alive + free];
        for throwaway in throwaways.into_iter().rev() {
            if let Some(used) = used.get_mut(slot(&throwaway)) {
                *used = false;
            }
            throwaway.free();
        }
        self.slots = used
            .iter()
            .rposition(|&used| used)
            .map_or(0, |slot| slot + 1);
        used.truncate(self.slots);
        used
    }
}

fn describe(id: u64) -> Option<Survivor> {
    let class = StringName::from(&object_db::class_of(id)?);
    let classes = ClassDb::singleton();
    let is_engine_resource = class != "Resource"
        && classes.is_parent_class(&class, "Resource")
        && classes.class_get_api_type(&class) == ApiType::CORE;
    let shared = is_engine_resource || class == "GDScriptNativeClass" || class == "SceneState";
    Some(Survivor {
        id,
        class: class.to_string(),
        shared,
    })
}
