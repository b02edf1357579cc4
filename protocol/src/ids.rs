//! The layout of the engine's instance ids. The low 24 bits are an index into its table of objects,
//! the next 39 a serial number that counts the objects made, and the top bit marks a RefCounted.

use serde::{Deserialize, Serialize};

const INDEX_BITS: u32 = 24;

pub fn compose(serial: u64, index: usize) -> u64 {
    serial << INDEX_BITS | index as u64
}

pub fn serial(id: u64) -> u64 {
    (id << 1) >> (INDEX_BITS + 1)
}

pub fn index(id: u64) -> usize {
    (id & ((1 << INDEX_BITS) - 1)) as usize
}

pub fn is_ref_counted(id: u64) -> bool {
    id >> 63 == 1
}

/// The highest serial number and the highest index that an engine has handed out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IdLimits(pub u64, pub usize);

impl IdLimits {
    pub fn include(&mut self, other: Self) {
        *self = Self(self.0.max(other.0), self.1.max(other.1));
    }

    /// It leaves room for the objects of a test that took its process down before they were counted.
    pub fn could_be_id(self, number: u64) -> bool {
        serial(number) <= self.0 + 10_000 && index(number) <= self.1 + 2_000
    }
}
