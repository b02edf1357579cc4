use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use gdextest::prelude::*;
use godot::classes::{Engine, Timer};

use crate::Probe;

#[gdextest::test]
async fn frames_are_exact(ctx: &TestContext) {
    let probe = ctx.add_child(Probe::new_alloc());
    ctx.frames(3).await;
    expect_eq!(probe.bind().frames, 3);
    ctx.physics_frames(60).await;
    expect_eq!(probe.bind().physics_steps, 63);
}

#[gdextest::test]
async fn a_wait_for_nothing_takes_no_frame(ctx: &TestContext) {
    let before = Engine::singleton().get_process_frames();
    ctx.frames(0).await;
    ctx.seconds(-1.0).await;
    ctx.until(|| true).await;
    expect_eq!(Engine::singleton().get_process_frames(), before);
}

#[gdextest::test(cases((0.1), (0.5), (1.0), (600.0)))]
async fn a_timer_has_fired_after_its_game_time(ctx: &TestContext, seconds: f64) {
    let mut timer = ctx.add_child(Timer::new_alloc());
    let timeouts = ctx.signals().watch(&timer, "timeout");
    timer.start_ex().time_sec(seconds).done();
    let almost = ctx.seconds(seconds - 0.05);
    let all = ctx.seconds(seconds);
    almost.await;
    expect_eq!(timeouts.count(), 0);
    all.await;
    expect_eq!(timeouts.count(), 1);
}

#[gdextest::test]
async fn game_time_follows_the_time_scale(ctx: &TestContext) {
    let probe = ctx.add_child(Probe::new_alloc());
    Engine::singleton().set_time_scale(2.0);
    ctx.seconds(1.0).await;
    expect!((30..=32).contains(&probe.bind().frames));
}

#[gdextest::test]
async fn until_waits_for_a_condition(ctx: &TestContext) {
    let probe = ctx.add_child(Probe::new_alloc());
    ctx.until(|| probe.bind().frames == 10)
        .timeout(Duration::from_secs(5))
        .await;
    expect_eq!(probe.bind().frames, 10);
}

#[gdextest::test]
async fn sleeping_follows_the_wall_clock_without_spinning(ctx: &TestContext) {
    let (probe, start) = (ctx.add_child(Probe::new_alloc()), Instant::now());
    ctx.sleep(Duration::from_millis(100)).await;
    expect_ge!(start.elapsed(), Duration::from_millis(100));
    expect_le!(probe.bind().frames, 8);
}

#[gdextest::test(real_time)]
async fn real_time_holds_the_frames_back(ctx: &TestContext) {
    let start = Instant::now();
    ctx.frames(6).await;
    expect_ge!(start.elapsed(), Duration::from_millis(95));
}

#[gdextest::test]
async fn gdext_futures_and_tasks_work(ctx: &TestContext) {
    let timer = ctx.tree().create_timer(2.0).unwrap();
    timer.signals().timeout().to_future().await;

    let (done, ctx) = (Rc::new(Cell::new(false)), *ctx);
    let flag = done.clone();
    godot::task::spawn(async move {
        ctx.frames(3).await;
        flag.set(true);
    });
    ctx.until(|| done.get()).await;
    expect!(done.get());
}
