//! The scene tree as tests use it.

use std::cell::Cell;

use godot::classes::object::ConnectFlags;
use godot::classes::{Engine, ProjectSettings, ResourceLoader, Window};
use godot::init::is_editor_hint;
use godot::prelude::*;

use crate::census;
use crate::cleanup::Cleanup;
use crate::objects::{self, Refused};

const BOOT_SCENE: &str = "res://addons/gdextest/boot.tscn";
/// The C++ SDK's node under the root.
const HOST: &str = "GdextestHost";

thread_local! {
    /// The empty scene that was last made current.
    static BLANK: Cell<u64> = const { Cell::new(0) };
    /// The scene that autoloads found current at start-up.
    static FIRST: Cell<u64> = const { Cell::new(0) };
}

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
    let node = parentless(id)?;
    cleanup.free_at_teardown(id)?;
    make_current(node);
    Ok(())
}

fn make_current(mut node: Gd<Node>) {
    unload_current();
    // The engine accepts only a child of the root, and `ready` must already find it current.
    let make_current =
        Callable::from_object_method(&tree(), "set_current_scene").bind(&[node.to_variant()]);
    node.connect_flags("tree_entered", &make_current, ConnectFlags::ONE_SHOT);
    root().add_child(&node);
}

/// The headless window is 64 by 64 until it is told otherwise.
pub fn size_window() {
    if is_editor_hint() {
        return;
    }
    let length = |name| {
        ProjectSettings::singleton()
            .get_setting_with_override(name)
            .try_to::<i32>()
    };
    if let (Ok(width), Ok(height)) = (
        length("display/window/size/viewport_width"),
        length("display/window/size/viewport_height"),
    ) {
        root().set_size(Vector2i::new(width, height));
    }
}

/// The fixture's own empty scene stays in the tree, since autoloads may have kept it. A game's goes.
pub fn leave_first_scene() {
    let is_empty = |scene: &Gd<Node>| scene.get_scene_file_path() == BOOT_SCENE;
    if let Some(first) = tree().get_current_scene().filter(is_empty) {
        FIRST.set(objects::id(&first));
        tree().set_current_scene(Gd::null_arg());
    }
    load_blank();
}

/// In a game there is always a current scene, and game code spawns nodes into it.
pub fn load_blank() {
    if is_editor_hint() {
        return unload_current();
    }
    // A change of scene that was already under way puts its scene beside the last blank one.
    objects::find::<Node>(BLANK.get())
        .into_iter()
        .for_each(Gd::free);
    let mut blank = Node::new_alloc();
    blank.set_name("TestScene");
    BLANK.set(objects::id(&blank));
    census::leave_out(BLANK.get());
    make_current(blank);
}

/// Undoes a change of scene that has taken place or been asked for since `load_blank`, and says whether there was one.
pub fn undo_change() -> bool {
    let current = tree().get_current_scene().map(|scene| objects::id(&scene));
    let has_changed = current != Some(BLANK.get()).filter(|_| !is_editor_hint());
    if has_changed {
        load_blank();
    }
    has_changed
}

/// Frees what was spawned into the scenes that outlive this attempt, and says whether anything was.
pub fn clear_spawned() -> bool {
    let scenes = [BLANK.get(), FIRST.get()].map(objects::find::<Node>);
    let children: Vec<_> = scenes
        .iter()
        .flatten()
        .map(|scene| scene.get_children())
        .collect();
    let spawned: Vec<u64> = (children.iter().flat_map(Array::iter_shared))
        .map(|node| objects::id(&node))
        .filter(|&id| census::made_by_this_attempt(id))
        .collect();
    (spawned.iter().flat_map(|&id| objects::find::<Node>(id))).for_each(Gd::free);
    !spawned.is_empty()
}

/// Autoloads, or nodes that `before_run` added.
pub fn lasting_nodes() -> Vec<u64> {
    let children = root().get_children();
    let users = children
        .iter_shared()
        .filter(|node| node.get_name() != HOST);
    let ids = users.map(|node| objects::id(&node));
    ids.filter(|id| ![BLANK.get(), FIRST.get()].contains(id))
        .collect()
}

fn unload_current() {
    tree().get_current_scene().into_iter().for_each(Gd::free);
}

/// What this attempt made and left under the root, or under the host node.
pub fn left_behind() -> Vec<u64> {
    let parents = [Some(root().upcast()), root().get_node_or_null(HOST)];
    let children = parents
        .map(|parent| parent.map(|parent| parent.get_children_ex().include_internal(true).done()));
    children
        .iter()
        .flatten()
        .flat_map(Array::iter_shared)
        .filter(|node| !node.is_queued_for_deletion())
        .map(|node| objects::id(&node))
        .filter(|&id| census::made_by_this_attempt(id) && id != BLANK.get())
        .collect()
}
