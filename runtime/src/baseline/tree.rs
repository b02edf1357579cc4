//! The root's children: the autoloads, and whatever `before_run` added.

use godot::prelude::*;

use super::{Change, Part};
use crate::{objects, scene};

pub struct Tree {
    children: Vec<u64>,
}

/// Each test has a current scene of its own.
fn read() -> Vec<u64> {
    let current = scene::tree().get_current_scene();
    let children = scene::root().get_children();
    let others = children
        .iter_shared()
        .filter(|child| Some(child) != current.as_ref());
    others.map(|child| objects::id(&child)).collect()
}

impl Tree {
    pub fn take() -> Self {
        Self { children: read() }
    }
}

impl Part for Tree {
    fn restore(&mut self) -> Change {
        let now = read();
        if now == self.children {
            return Change::None;
        }
        if now.len() != self.children.len() || now.iter().any(|id| !self.children.contains(id)) {
            return Change::Lasting;
        }
        let children = self
            .children
            .iter()
            .flat_map(|&id| objects::find::<Node>(id));
        for (index, child) in (0..).zip(children) {
            scene::root().move_child(&child, index);
        }
        Change::Undone
    }
}
