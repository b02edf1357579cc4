#![allow(unused)]
use gdextest::prelude::*;
use godot::classes::Script;

#[derive(GodotClass)]
#[class(init, base = Node)]
struct Hud {
    base: Base<Node>,
}

#[godot_api]
impl Hud {
    #[func]
    fn panic(&mut self) {
        self.base().get_node_as::<Node>("Typo"); // at: a_panic_below_a_script
    }

    #[func]
    fn err(&mut self) {
        self.base().get_child(4); // at: an_error_below_a_script
    }

    #[func]
    fn crash(&mut self) {
        unsafe { std::ptr::read_volatile(8 as *const u8) }; // at: a_crash_below_a_script
    }

    #[func]
    fn exit(&mut self) {
        std::process::exit(0); // at: an_exit_below_a_script
    }

    #[func]
    fn bind_again(&mut self) {
        self.to_gd().emit_signal("renamed", &[]); // at: a_second_bind
    }
}

fn script(ctx: &TestContext) -> Gd<Node> {
    let mut node = ctx.add_child(Node::new_alloc());
    node.set_script(&load::<Script>("res://game.gd"));
    node
}

fn call_through_a_script(ctx: &TestContext, method: &str) {
    let hud = ctx.add_child(Hud::new_alloc());
    script(ctx).call("call_back", vslice![hud, method]);
}

#[gdextest::test]
fn an_error_in_a_script(ctx: &TestContext) {
    script(ctx).call("ask_for_a_missing_node", &[]);
}

#[gdextest::test]
fn an_error_on_a_scripts_thread(ctx: &TestContext) {
    script(ctx).call("fail_on_a_thread", &[]);
}

#[gdextest::test(timeout = "100ms")]
fn a_hang_in_a_script(ctx: &TestContext) {
    script(ctx).call("spin", &[]);
}

#[gdextest::test]
fn a_panic_below_a_script(ctx: &TestContext) {
    call_through_a_script(ctx, "panic");
}

#[gdextest::test]
fn an_error_below_a_script(ctx: &TestContext) {
    call_through_a_script(ctx, "err");
}

#[gdextest::test(isolate)]
fn an_exit_below_a_script(ctx: &TestContext) {
    call_through_a_script(ctx, "exit");
}

#[gdextest::test]
fn a_crash_below_a_script(ctx: &TestContext) {
    call_through_a_script(ctx, "crash");
}

#[gdextest::test]
async fn a_second_bind(ctx: &TestContext) {
    let mut hud = ctx.add_child(Hud::new_alloc());
    let handler = hud.callable("err");
    hud.connect("renamed", &handler);
    ctx.frames(1).await;
    hud.bind_mut().bind_again();
}

#[gdextest::test]
fn a_freed_node() {
    let node = Node::new_alloc();
    node.clone().free();
    node.get_name(); // at: a_freed_node
}

fn count_up(number: u64) -> u64 {
    let room = std::hint::black_box([number; 20]);
    room[0] + if number == 1 { 0 } else { count_up(number + 2) } // at: an_overflow
}

#[gdextest::test]
fn an_overflow() {
    count_up(0);
}

#[gdextest::test]
fn an_overflow_on_a_thread() {
    std::thread::spawn(|| count_up(0)).join();
}

#[gdextest::test]
fn an_error_then_checks(ctx: &TestContext) {
    let child = ctx.add_child(Node::new_alloc()).get_child(1); // at: an_error_then_checks
    expect!(child.is_some());
    child.unwrap();
}

#[gdextest::test]
fn an_error_then_a_crash(ctx: &TestContext) {
    ctx.expect_error("expected");
    godot_error!("expected");
    expect_panic!(panic!("caught"));
    ctx.add_child(Node::new_alloc()).get_child(1); // at: an_error_then_a_crash
    std::process::abort();
}

#[gdextest::test]
fn the_second_of_two_errors(ctx: &TestContext) {
    let node = ctx.add_child(Node::new_alloc());
    ctx.expect_error("p_index");
    node.get_child(1);
    node.get_child(1); // at: the_second_of_two_errors
}

#[gdextest::test]
fn a_call_to_nowhere() {
    let nowhere: fn() = unsafe { std::mem::transmute(std::hint::black_box(16_usize)) };
    nowhere(); // at: a_call_to_nowhere
}

#[gdextest::test(isolate, timeout = "1s")]
async fn an_exit_on_a_thread_that_hangs_in_the_engines_statics(ctx: &TestContext) {
    ctx.frames(2).await;
    std::thread::spawn(|| std::process::exit(0)).join();
}
