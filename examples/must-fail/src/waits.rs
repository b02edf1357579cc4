use std::time::Duration;

use gdextest::prelude::*;

const SOON: Duration = Duration::from_millis(100);

#[gdextest::test]
async fn a_condition_that_never_holds(ctx: &TestContext) {
    ctx.add_child(Node::new_alloc());
    ctx.add_teardown(|| fail!("the teardown ran"));
    ctx.until(|| false).timeout(SOON).await;
    fail!("went on after the timeout");
}

#[gdextest::test]
async fn a_signal_that_never_comes(ctx: &TestContext) {
    let node = ctx.add_child(Node::new_alloc());
    ctx.signal(&node, "renamed").timeout(SOON).await;
}

#[gdextest::test]
async fn a_signal_whose_emitter_is_freed(ctx: &TestContext) {
    let mut node = ctx.add_child(Node::new_alloc());
    node.queue_free();
    ctx.signal(&node, "renamed").await;
}

#[gdextest::test(timeout = "100ms")]
async fn a_loop_of_short_waits(ctx: &TestContext) {
    loop {
        ctx.frames(1).await;
    }
}

#[gdextest::test(timeout = "100ms")]
async fn a_future_that_never_ends(ctx: &TestContext) {
    let node = ctx.add_child(Node::new_alloc());
    node.signals().renamed().to_future().await;
}

#[gdextest::test(timeout = "50ms")]
fn a_slow_body_that_does_return() {
    std::thread::sleep(Duration::from_millis(60));
}
