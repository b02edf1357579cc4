use gdextest::prelude::*;
use godot::classes::GDScript;

pub fn script() -> Gd<RefCounted> {
    load::<GDScript>("res://scripts/faulty.gd")
        .instantiate(&[])
        .to()
}

#[gdextest::test]
fn godot_error() {
    godot_error!("logged from Rust");
}

#[gdextest::test]
fn a_failed_condition_in_the_engine(ctx: &TestContext) {
    ctx.add_child(Node::new_alloc()).get_child(3);
}

#[gdextest::test(cases(pushed("push"), runtime("call_on_null"), thread("push_from_a_thread")))]
fn from_a_script(method: &str) {
    script().call(method, &[]);
}

#[gdextest::test]
fn deferred_past_the_body(ctx: &TestContext) {
    ctx.tree()
        .get_root()
        .unwrap()
        .call_deferred("get_child", &[99.to_variant()]);
}

#[gdextest::test]
fn passes_after_a_deferred_error() {}

#[gdextest::test]
fn expected_and_never_comes(ctx: &TestContext) {
    ctx.expect_error("never");
}

#[gdextest::test]
fn expected_once_and_comes_twice(ctx: &TestContext) {
    ctx.expect_error("again");
    (0..2).for_each(|_| godot_error!("again"));
}

#[gdextest::test(allow(panics, leaks))]
fn other_allowances_do_not_cover_it() {
    godot_error!("still counts");
}

#[gdextest::test]
fn passes_and_silences_errors() {
    godot::classes::Engine::singleton().set_print_error_messages(false);
}

#[gdextest::test]
fn after_errors_were_silenced() {
    godot_error!("heard again");
}
