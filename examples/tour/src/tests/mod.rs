mod checks;
mod cleanup;
mod errors;
mod hooks;
mod input;
mod isolation;
mod no_false_alarm;
mod signals;
mod syntax;
mod time;

use gdextest::prelude::*;

use crate::Counter;

#[gdextest::test]
fn bump_increments() {
    assert_eq!(Counter::new_gd().bind_mut().bump(), 1);
}

#[gdextest::test(tags(integration), timeout = "5s")]
async fn frames_advance(ctx: &TestContext) {
    let node = ctx.add_child(Node2D::new_alloc()); // freed at teardown
    ctx.frames(2).await;
    expect!(node.is_inside_tree()); // records a failure and goes on
}

#[gdextest::test]
async fn an_async_test_needs_no_context() {
    expect_eq!(std::future::ready(1).await, 1);
}
