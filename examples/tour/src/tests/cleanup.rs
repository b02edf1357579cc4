use std::cell::RefCell;
use std::rc::Rc;

use gdextest::prelude::*;

#[gdextest::test]
fn tracked_objects_must_go(ctx: &TestContext) {
    let node = Node::new_alloc();
    ctx.track_object(&node);
    ctx.add_teardown(move || node.free());

    let resource = Resource::new_gd();
    ctx.track_ref(&resource);
}

#[gdextest::test(should_panic)]
fn teardowns_run_in_reverse_however_the_body_ends(ctx: &TestContext) {
    let order = Rc::new(RefCell::new(Vec::new()));
    let node = Node::new_alloc();
    // Only the last teardown frees it, so the test fails if that one does not run.
    ctx.track_object(&node);
    let seen = order.clone();
    ctx.add_teardown(move || {
        expect_eq!(*seen.borrow(), [2, 1]);
        node.free();
    });
    for number in [1, 2] {
        let order = order.clone();
        ctx.add_teardown(move || order.borrow_mut().push(number));
    }
    panic!("the body ends early");
}

#[gdextest::test]
fn owned_objects_may_be_freed_early(ctx: &TestContext) {
    ctx.add_child(Node::new_alloc()).free();
    ctx.add_child(Node::new_alloc()).queue_free();
    ctx.track_object(&ctx.autofree(Object::new_alloc()));
}
