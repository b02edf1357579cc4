use gdextest::prelude::*;
use godot::classes::GDScript;

use crate::Counter;

#[gdextest::test]
fn emissions_are_recorded(ctx: &TestContext) {
    let mut counter = Counter::new_gd();
    let bumped = ctx.signals().watch(&counter, "bumped");
    counter.bind_mut().bump();
    counter.bind_mut().bump();
    expect_eq!(bumped.count(), 2);
    expect_eq!(bumped.last_arguments(), [2.to_variant()]);
    bumped.reset();
    expect!(!bumped.was_emitted());
}

#[gdextest::test]
async fn a_signal_can_be_awaited(ctx: &TestContext) {
    let mut counter = Counter::new_gd();
    counter.call_deferred("bump", &[]);
    let arguments = ctx.signal(&counter, "bumped").await;
    expect_eq!(arguments, [1.to_variant()]);
}

#[gdextest::test]
fn any_arity_and_a_freed_emitter(ctx: &TestContext) {
    let mut emitter = Object::new_alloc();
    emitter.add_user_signal("many");
    ctx.signals().watch(&emitter, "many");
    let twelve: Vec<Variant> = (0..12).map(|number| number.to_variant()).collect();
    emitter.emit_signal("many", &[]);
    emitter.emit_signal("many", &twelve);
    emitter.clone().free();
    expect_eq!(
        ctx.signals().of(&emitter, "many").history(),
        [Vec::new(), twelve]
    );
    ctx.signals().reset_all();
    expect_eq!(ctx.signals().of(&emitter, "many").count(), 0);
}

#[gdextest::test]
fn an_unwatched_signal_has_no_count(ctx: &TestContext) {
    let counter = Counter::new_gd();
    ctx.signals().watch(&counter, "bumped").unwatch();
    expect_panic!(
        ctx.signals().of(&counter, "bumped").count(),
        "not being watched"
    );
    expect_panic!(
        ctx.signals().watch(&counter, "bumpde"),
        "Counter has no signal `bumpde`"
    );
}

#[gdextest::test]
fn emissions_from_other_threads_count(ctx: &TestContext) {
    let mut script = GDScript::new_gd();
    script.set_source_code(
        "signal done(n)\nfunc work():\n\tvar thread := Thread.new()\n\tthread.start(done.emit.bind([7]))\n\tthread.wait_to_finish()",
    );
    script.reload();
    let mut worker: Gd<RefCounted> = script.instantiate(&[]).to();
    let done = ctx.signals().watch(&worker, "done");
    worker.call("work", &[]);
    expect_eq!(done.history(), [[varray![7].to_variant()]]);
}

#[gdextest::test]
async fn a_scripts_coroutine_can_be_awaited(ctx: &TestContext) {
    let mut script = godot::classes::GDScript::new_gd();
    script.set_source_code(
        "extends Node\nfunc count(frames: int) -> int:\n\tfor frame in frames:\n\t\tawait get_tree().process_frame\n\treturn frames",
    );
    script.reload();
    let mut node = ctx.add_child(script.instantiate(&[]).to::<Gd<Node>>());
    for frames in [0, 1, 3] {
        let call = node.call("count", vslice![frames]);
        expect_eq!(ctx.coroutine(call).within(1.0).await, frames.to_variant());
    }
}
