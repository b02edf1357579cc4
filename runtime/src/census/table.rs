//! Finds objects in the engine's table, by trying ids.
//!
//! The engine's own listing of leaks needs `--verbose`, and crashes on an instance of an extension's
//! class. It hands free indices out last in, first out.

use std::ops::Range;

use gdextest_protocol::ids;
use godot::prelude::*;

use crate::engine_abi::object_db;
use crate::objects;

const MAX_FREE_INDICES: usize = 500_000;

pub fn next_serial() -> u64 {
    let throwaway = Object::new_alloc();
    let serial = ids::serial(objects::id(&throwaway));
    throwaway.free();
    serial
}

/// For each index up to the highest in use, whether it is. None from `bound` up may be.
///
/// It takes every free index, to see which are not. They go back in order, which keeps the next search short.
pub fn used_indices(alive: usize, bound: usize) -> Vec<bool> {
    let index = |object: &Gd<Object>| ids::index(objects::id(object));
    let free = bound.saturating_sub(alive).min(MAX_FREE_INDICES);
    let mut throwaways: Vec<Gd<Object>> = (0..free).map(|_| Object::new_alloc()).collect();
    throwaways.sort_by_cached_key(index);
    let mut used = vec![true; alive + free];
    for throwaway in throwaways.into_iter().rev() {
        if let Some(used) = used.get_mut(index(&throwaway)) {
            *used = false;
        }
        throwaway.free();
    }
    used.truncate(
        used.iter()
            .rposition(|&used| used)
            .map_or(0, |last| last + 1),
    );
    used
}

pub struct Search {
    serials: Range<u64>,
    /// Objects at neighbouring indices were mostly made one after the other.
    last_found: u64,
    tries_left: usize,
}

impl Search {
    /// It gives up after about two seconds.
    pub fn among(serials: Range<u64>) -> Self {
        Self {
            last_found: serials.start,
            serials,
            tries_left: 200_000_000,
        }
    }

    /// The id of the object at this index, if it has one of the serial numbers.
    pub fn find(&mut self, index: usize) -> Option<u64> {
        let mut later = self.last_found..self.serials.end;
        let mut earlier = (self.serials.start..self.last_found).rev();
        loop {
            let pair = [later.next(), earlier.next()];
            self.tries_left = self.tries_left.checked_sub(2)?;
            pair[0].or(pair[1])?;
            let mut tried = pair.into_iter().flatten();
            let found = tried.find_map(|serial| object_db::whole_id(ids::compose(serial, index)));
            if let Some(id) = found {
                self.last_found = ids::serial(id);
                return found;
            }
        }
    }
}
