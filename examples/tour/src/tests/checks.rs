use std::sync::atomic::{AtomicU32, Ordering};

use gdextest::prelude::*;

use crate::Counter;

#[gdextest::test]
fn soft_checks() {
    let value = Counter::new_gd().bind_mut().bump();
    expect_eq!(value, 1, "after one bump");
    expect_gt!(value, 0);
    expect_near!(Vector2::RIGHT.rotated(0.001), Vector2::RIGHT, 0.01);
    expect_str_contains!(GString::from("Counter"), "Count");
    expect_panic!(Counter::new_gd().bind().divide(0), "by zero");
}

#[gdextest::test]
fn comparisons() {
    expect_ne!(1, 2);
    expect_lt!(1, 2);
    expect_le!(2, 2);
    expect_ge!(2, 2);
    expect_near!(1.0, 1.5, 0.5);
    expect_near!(f32::INFINITY, f32::INFINITY, 0);
    expect_near!(Color::RED, Color::from_rgb(0.999, 0.0, 0.0), 0.01);
    expect_near!(
        Transform3D::IDENTITY.rotated(Vector3::UP, 0.001),
        Transform3D::IDENTITY,
        0.01
    );
    expect_near!(
        Transform2D::IDENTITY.rotated(0.001),
        Transform2D::IDENTITY,
        0.01
    );
}

#[gdextest::test]
fn strings_of_every_kind_mix() {
    let name = StringName::from("héllo");
    expect_str_eq!(name, "héllo");
    expect_str_eq!(GString::from("héllo"), name);
    expect_str_ne!(String::from("hello"), name);
    expect_str_starts_with!(name, GString::from("hé"));
    expect_str_ends_with!(name, "lo");
    expect_str_empty!(GString::new());
    expect_str_not_empty!(name);
}

#[gdextest::test]
fn operands_are_evaluated_once() {
    let mut counter = Counter::new_gd();
    expect_eq!(counter.bind_mut().bump(), 1);
    expect_lt!(counter.bind_mut().bump(), 3);
    expect_eq!(counter.bind_mut().bump(), 3);
}

#[gdextest::test]
fn may_return_a_result() -> Result<(), ConvertError> {
    expect_eq!(7.to_variant().try_to::<i32>()?, 7);
    Ok(())
}

#[gdextest::test(cases(once(1, 1), thrice(3, 3)))]
fn bumps(times: i32, expected: i32) {
    let mut counter = Counter::new_gd();
    let last = (0..times).map(|_| counter.bind_mut().bump()).max();
    expect_eq!(last, Some(expected));
}

#[gdextest::test(cases((1), (4)))]
async fn cases_may_be_unnamed_and_async(ctx: &TestContext, frames: u32) {
    let probe = ctx.add_child(crate::Probe::new_alloc());
    ctx.frames(frames).await;
    expect_eq!(probe.bind().frames, frames);
}

#[gdextest::test(should_panic = "by zero")]
fn dividing_by_zero_panics() {
    Counter::new_gd().call("divide", &[0.to_variant()]);
}

#[gdextest::test(ignore = "shows how a test is set aside")]
fn ignored() {
    fail!("an ignored test ran");
}

#[gdextest::test]
fn skipped() {
    if godot::classes::DisplayServer::singleton().get_name() == "headless" {
        skip!("needs a display");
    }
    fail!("the engine has a display");
}

#[gdextest::test(tags(flaky))]
async fn flaky_tests_get_more_attempts(ctx: &TestContext) {
    static ATTEMPTS: AtomicU32 = AtomicU32::new(0);
    ctx.frames(1).await;
    expect_ge!(ATTEMPTS.fetch_add(1, Ordering::Relaxed), 2);
}
