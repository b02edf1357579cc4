//! Tests that take the engine down. The leak before them must still be found.

use gdextest::prelude::*;

#[gdextest::test]
fn a_leak_before_the_crash() {
    let _ = Node::new_alloc();
}

#[gdextest::test]
fn segfault() {
    fail!("recorded before the crash");
    println!("last words");
    // SAFETY: none; this is the fault under test.
    unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(1) };
}

#[gdextest::test]
fn passes_after_a_crash() {}

#[gdextest::test]
fn abort() {
    std::process::abort();
}

#[gdextest::test]
fn exit_zero() {
    std::process::exit(0);
}

#[gdextest::test]
fn quit(ctx: &TestContext) {
    ctx.tree().quit();
}

#[gdextest::test(timeout = "100ms")]
fn endless_loop() {
    while std::hint::black_box(true) {}
}

#[gdextest::test]
fn the_engine_from_another_thread() {
    extern "C" fn cannot_unwind() {
        Node::new_alloc().free();
    }
    let _ = std::thread::spawn(|| cannot_unwind()).join();
}

#[gdextest::test]
fn passes_at_the_end() {}
