//! Lets the mixer drop its sounds before the engine quits, so that none of them is taken for a leak.
//!
//! The mixer lets go of a stopped sound only at its next step, on a thread that keeps real time.

use std::time::{Duration, Instant};

use godot::classes::AudioServer;
use godot::prelude::*;

use crate::scene;

const LONGEST_WAIT: Duration = Duration::from_secs(1);

fn players() -> impl Iterator<Item = Gd<Node>> {
    let classes = [
        "AudioStreamPlayer",
        "AudioStreamPlayer2D",
        "AudioStreamPlayer3D",
    ];
    classes.into_iter().flat_map(|class| {
        let root = scene::root();
        let found = root.find_children_ex("*").type_(class).owned(false).done();
        found.iter_shared().collect::<Vec<_>>()
    })
}

pub fn is_playing() -> bool {
    let mut answers = players().flat_map(|mut player| player.try_call("has_stream_playback", &[]));
    answers.any(|answer| answer.booleanize())
}

/// In the last frame, once every node has had its turn, so that none can start its sound again.
pub fn stop_at_end_of_frame() {
    let Some(mut timer) = scene::tree().create_timer(0.0) else {
        return;
    };
    let stop = Callable::from_fn("gdextest", |_| {
        players().for_each(|mut player| drop(player.try_call("stop", &[])));
        wait_for_mixer();
    });
    timer.connect("timeout", &stop);
}

pub fn wait_for_mixer() {
    let (server, since) = (AudioServer::singleton(), Instant::now());
    loop {
        let waited = since.elapsed();
        if waited > LONGEST_WAIT || server.get_time_since_last_mix() < waited.as_secs_f64() {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
