use std::sync::Mutex;

use gdextest::prelude::*;

static CALLS: Mutex<Vec<&str>> = Mutex::new(Vec::new());

#[gdextest::before_run]
fn once_per_process() {
    CALLS.lock().unwrap().push("run");
}

#[gdextest::before_each]
async fn add_a_level(ctx: &TestContext) {
    ctx.add_child(Node2D::new_alloc()).set_name("Level");
    ctx.frames(1).await;
}

#[gdextest::after_each]
fn the_level_is_still_there(ctx: &TestContext) {
    expect!(ctx.tree().get_root().unwrap().has_node("Level"));
}

#[gdextest::after_run]
fn at_the_end() {
    expect_eq!(*CALLS.lock().unwrap(), ["run"]);
}

mod inner {
    use super::*;

    #[gdextest::before_each]
    fn outer_hooks_come_first(ctx: &TestContext) {
        ctx.tree()
            .get_root()
            .unwrap()
            .get_node_as::<Node2D>("Level")
            .hide();
    }

    #[gdextest::test]
    fn hooks_have_run(ctx: &TestContext) {
        expect_eq!(*CALLS.lock().unwrap(), ["run"]);
        expect!(
            !ctx.tree()
                .get_root()
                .unwrap()
                .get_node_as::<Node2D>("Level")
                .is_visible()
        );
    }
}
