use std::cell::RefCell;

use gdextest::prelude::*;
use godot::classes::Button;

thread_local!(static KEPT: RefCell<Vec<Gd<RefCounted>>> = const { RefCell::new(Vec::new()) });

#[gdextest::test]
async fn passes_and_loads_what_a_later_leak_holds(ctx: &TestContext) {
    ctx.add_child(Button::new_alloc()).set_text("Font");
    let script = crate::errors::script();
    // Kept until the test after this one has its own reference to the script.
    let mut root = ctx.tree().get_root().unwrap();
    root.set_meta("script", &script.get_script().to_variant());
    ctx.frames(1).await;
}

#[gdextest::test]
fn a_node_with_resources(ctx: &TestContext) {
    let mut button = Button::new_alloc();
    let mut root = ctx.tree().get_root().unwrap();
    root.add_child(&button);
    button.set_text("Font");
    button.set_meta("held", &crate::errors::script().to_variant());
    root.remove_child(&button);
}

#[gdextest::test]
fn a_node() {
    let _ = Node2D::new_alloc();
}

#[gdextest::test]
fn a_node_of_the_extension() {
    let _ = crate::Bomb::new_alloc();
}

#[gdextest::test]
fn passes_between_leaks() {
    Node::new_alloc().free();
}

#[gdextest::test]
fn an_object() {
    let _ = Object::new_alloc();
}

#[gdextest::test]
fn a_cycle() {
    let (mut a, mut b) = (RefCounted::new_gd(), RefCounted::new_gd());
    a.set_meta("other", &b.to_variant());
    b.set_meta("other", &a.to_variant());
}

#[gdextest::test]
fn a_cycle_of_resources() {
    let (mut a, mut b) = (Resource::new_gd(), Resource::new_gd());
    a.set_meta("other", &b.to_variant());
    b.set_meta("other", &a.to_variant());
}

#[gdextest::test]
fn a_node_left_in_the_tree(ctx: &TestContext) {
    ctx.tree()
        .get_root()
        .unwrap()
        .add_child(&Node3D::new_alloc());
}

#[gdextest::test]
fn a_tracked_object(ctx: &TestContext) {
    ctx.track_object(&Node::new_alloc());
}

#[gdextest::test]
fn a_tracked_reference(ctx: &TestContext) {
    let counted = RefCounted::new_gd();
    ctx.track_ref(&counted);
    KEPT.with_borrow_mut(|kept| kept.push(counted.clone()));
}

#[gdextest::test]
fn passes_and_leaves_a_cache(ctx: &TestContext) {
    let mut root = ctx.tree().get_root().unwrap();
    root.set_meta("cache", &RefCounted::new_gd().to_variant());
}

#[gdextest::test]
fn one_that_the_object_count_does_not_show(ctx: &TestContext) {
    ctx.tree().get_root().unwrap().remove_meta("cache");
    let _ = Node3D::new_alloc();
}

#[gdextest::test]
fn the_last_of_many() {
    let mut objects: Vec<_> = (0..10_000).map(|_| Object::new_alloc()).collect();
    objects.pop();
    objects.into_iter().for_each(Gd::free);
}
