//! What is still alive as the engine quits.

use std::collections::{BTreeMap, BTreeSet};

use gdextest_protocol::ids;
use gdextest_protocol::wire::{AliveAtExit, ObjectSort};
use godot::prelude::*;

use super::{CENSUS, Named, PLAYBACK, alive};
use crate::engine_abi::object_db;
use crate::objects;

/// The engine leaks one of these when a node is freed while it awaits it.
const AWAITABLE: [&str; 3] = ["SceneTreeTimer", "Tween", "Tweener"];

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
