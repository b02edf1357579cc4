use gdextest::prelude::*;

use crate::Counter;

#[gdextest::test]
fn an_expected_error_passes(ctx: &TestContext) {
    ctx.expect_error("Node not found");
    ctx.add_child(Node::new_alloc())
        .call("get_node", &["Missing".to_variant()]);
}

#[gdextest::test]
async fn a_swallowed_panic_can_be_expected_too(ctx: &TestContext) {
    ctx.expect_error("cannot divide by zero");
    let mut counter = Counter::new_gd();
    counter.call_deferred("divide", &[0.to_variant()]);
    ctx.frames(1).await;
}

#[gdextest::test]
fn each_expectation_finds_its_own_error(ctx: &TestContext) {
    ctx.expect_error("disk");
    ctx.expect_error("disk is full");
    godot_error!("disk is full");
    godot_error!("disk is slow");
}

#[gdextest::test(allow(errors, panics, leaks))]
fn a_test_can_switch_checks_off() {
    godot_error!("allowed");
    expect!(std::thread::spawn(|| panic!("allowed")).join().is_err());
    expect!(Object::new_alloc().is_instance_valid());
}
