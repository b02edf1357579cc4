//! What looks like a leak or an error to a simpler check, and is neither.

use gdextest::prelude::*;
use godot::classes::{AudioStreamPlayer, AudioStreamWav, Button, RigidBody3D};

#[gdextest::test]
fn a_node_queued_for_freeing(ctx: &TestContext) {
    let mut node = Node2D::new_alloc();
    ctx.tree().get_root().unwrap().add_child(&node);
    ctx.track_object(&node);
    node.queue_free();
}

#[gdextest::test]
async fn lazy_engine_caches(ctx: &TestContext) {
    let mut button = ctx.add_child(Button::new_alloc());
    button.set_text("Fills the font's caches");
    ctx.add_child(RigidBody3D::new_alloc());
    ctx.frames(2).await;
    expect_gt!(button.get_size().x, 0.0);
}

#[gdextest::test]
async fn a_sound_that_is_still_playing(ctx: &TestContext) {
    let mut sound = AudioStreamWav::new_gd();
    sound.set_data(&PackedByteArray::from(vec![0; 441_000]));
    let mut player = ctx.add_child(AudioStreamPlayer::new_alloc());
    player.set_stream(&sound);
    player.play();
    ctx.frames(2).await;
    expect!(player.is_playing());
}

#[gdextest::test]
fn a_timer_that_is_still_running(ctx: &TestContext) {
    expect_gt!(
        ctx.tree().create_timer(100_000.0).unwrap().get_time_left(),
        0.0
    );
}

#[gdextest::test]
fn a_warning() {
    godot_warn!("a warning fails nothing");
    godot_print!("ERROR: nor does text that only looks like an error");
}
