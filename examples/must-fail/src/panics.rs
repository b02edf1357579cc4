//! Panics that gdext swallows, while the test's body goes on.

use gdextest::prelude::*;

use crate::Bomb;

fn bomb(ctx: &TestContext, fuse: &'static str) -> Gd<Bomb> {
    let mut bomb = Bomb::new_alloc();
    bomb.bind_mut().fuse = fuse;
    ctx.add_child(bomb)
}

#[gdextest::test(cases(ready("ready"), process("process")))]
async fn in_a_callback(ctx: &TestContext, fuse: &'static str) {
    bomb(ctx, fuse);
    ctx.frames(3).await;
}

#[gdextest::test]
fn in_a_signal_handler(ctx: &TestContext) {
    let mut bomb = bomb(ctx, "");
    let handler = bomb.callable("explode");
    bomb.connect("renamed", &handler);
    bomb.set_name("Renamed");
}

#[gdextest::test]
fn in_a_typed_signal_handler(ctx: &TestContext) {
    let mut bomb = bomb(ctx, "");
    bomb.signals()
        .renamed()
        .connect(|| panic!("boom in a closure"));
    bomb.set_name("Renamed");
}

#[gdextest::test]
fn in_a_func_called_from_rust(ctx: &TestContext) {
    bomb(ctx, "").call("explode", &[]);
}

#[gdextest::test]
fn in_a_func_called_from_a_script(ctx: &TestContext) {
    crate::errors::script().call("call_into_rust", &[bomb(ctx, "").to_variant()]);
}

#[gdextest::test]
async fn in_a_task(ctx: &TestContext) {
    let frame = ctx.tree().signals().process_frame().to_future();
    godot::task::spawn(async {
        frame.await;
        panic!("boom in a task");
    });
    ctx.frames(3).await;
}

#[gdextest::test]
fn in_a_thread() {
    let _ = std::thread::spawn(|| panic!("boom in a thread")).join();
}

#[gdextest::test(should_panic)]
fn is_not_the_expected_panic(ctx: &TestContext) {
    bomb(ctx, "ready");
    panic!("expected");
}

#[gdextest::test]
fn passes_and_replaces_the_hook() {
    std::panic::set_hook(Box::new(|_| {}));
}

#[gdextest::test]
fn after_the_hook_was_replaced(ctx: &TestContext) {
    bomb(ctx, "ready");
}
