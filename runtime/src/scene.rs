//! The scene tree as tests use it.

use godot::classes::object::ConnectFlags;
use godot::classes::{Engine, ResourceLoader, Window};
use godot::prelude::*;

use crate::census;
use crate::cleanup::Cleanup;
use crate::objects::{self, Refused};

/// `driver::start` has checked that the main loop is one.
pub fn tree() -> Gd<SceneTree> {
    find_tree().expect("the main loop is a SceneTree")
}

pub fn find_tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

pub fn root() -> Gd<Window> {
    tree().get_root().expect("a running SceneTree has a root")
}

fn parentless(id: u64) -> Result<Gd<Node>, Refused> {
    let node = objects::find::<Node>(id)?;
    match node.get_parent() {
        Some(parent) => Err(format!(
            "the node is already a child of `{}`",
            parent.get_name()
        )),
        None => Ok(node),
    }
}

/// Under the root, where a change of scene leaves it alone.
pub fn add_child(id: u64, cleanup: &Cleanup) -> Result<(), Refused> {
    let node = parentless(id)?;
    cleanup.free_at_teardown(id)?;
    root().add_child(&node);
    Ok(())
}

pub fn instantiate(path: &str, cleanup: &Cleanup) -> Result<u64, Refused> {
    let mut loader = ResourceLoader::singleton();
    if !loader.exists(path) {
        return Err(format!(
            "there is no scene at {path}; tests see the files that `fixture.project` and `fixture.assets` name"
        ));
    }
    let node = loader
        .load(path)
        .and_then(|resource| resource.try_cast::<PackedScene>().ok()?.instantiate())
        .ok_or_else(|| format!("{path} could not be loaded as a scene"))?;
    let id = objects::id(&node);
    cleanup.free_at_teardown(id)?;
    Ok(id)
}

pub fn mount(id: u64, cleanup: &Cleanup) -> Result<(), Refused> {
    let mut node = parentless(id)?;
    cleanup.free_at_teardown(id)?;
    unload_current();
    // The engine accepts only a child of the root, and `ready` must already find it current.
    let make_current =
        Callable::from_object_method(&tree(), "set_current_scene").bind(&[node.to_variant()]);
    node.connect_flags("tree_entered", &make_current, ConnectFlags::ONE_SHOT);
    root().add_child(&node);
    Ok(())
}

/// Gives the test an empty current scene, for game code that spawns nodes into it.
pub fn load_blank() {
    let mut blank = Node::new_alloc();
    blank.set_name("TestScene");
    root().add_child(&blank);
    tree().set_current_scene(&blank);
}

/// Says whether there was one.
pub fn unload_current() -> bool {
    tree().get_current_scene().map(Gd::free).is_some()
}

/// What this attempt made and left under the root, or under the C++ SDK's host node.
pub fn left_behind() -> Vec<u64> {
    let parents = [
        Some(root().upcast()),
        root().get_node_or_null("GdextestHost"),
    ];
    let children = parents
        .map(|parent| parent.map(|parent| parent.get_children_ex().include_internal(true).done()));
    children
        .iter()
        .flatten()
        .flat_map(Array::iter_shared)
        .filter(|node| !node.is_queued_for_deletion())
        .map(|node| objects::id(&node))
        .filter(|&id| census::made_by_this_attempt(id))
        .collect()
}

pub fn kill_tweens() {
    for mut tween in tree().get_processed_tweens().iter_shared() {
        if census::made_by_this_attempt(objects::id(&tween)) {
            tween.kill();
        }
    }
}
