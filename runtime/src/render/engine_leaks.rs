//! Keeps what the engine itself leaks when it draws from counting against the tests.

use std::cell::RefCell;
use std::collections::HashSet;

use gdextest_protocol::wire::Message;
use godot::classes::input::CursorShape;
use godot::classes::{Input, ReflectionProbe, Resource};
use godot::prelude::*;

use crate::watch::Connection;
use crate::{link, scene};

thread_local!(static WATCH: RefCell<Option<Connection>> = const { RefCell::new(None) });

/// Tells the supervisor of each world that gets a ReflectionProbe, whose atlas is never freed whole.
pub fn watch() {
    let mut worlds = HashSet::new();
    let on_added = move |arguments: &[&Variant]| {
        let probe = arguments
            .first()
            .and_then(|node| node.try_to::<Gd<ReflectionProbe>>().ok());
        let world = probe.and_then(|probe| probe.get_world_3d());
        if world.is_some_and(|world| worlds.insert(world.instance_id())) {
            link::send(Message::ReflectionAtlas);
        }
    };
    let added = scene::find_tree().map(|tree| Signal::from_object_signal(&tree, "node_added"));
    WATCH.set(added.map(|added| Connection::new(added, on_added)));
}

/// For after the tree has been freed. The display would hold a cursor's texture for longer than the renderer lives.
pub fn end() {
    if WATCH.take().is_some() {
        for &shape in CursorShape::values() {
            (Input::singleton().set_custom_mouse_cursor_ex(Gd::<Resource>::null_arg()))
                .shape(shape)
                .done();
        }
    }
}
