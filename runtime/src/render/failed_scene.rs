//! What the scene looked like as a test ended, for the report of its failure: the last frame, or in the
//! headless engine a hint if the scene needs a renderer.

use std::cell::RefCell;

use gdextest_protocol::headless::{Need, Remedy};
use gdextest_protocol::picture::Picture;
use gdextest_protocol::wire::Message;
use godot::classes::RenderingServer;
use godot::init::is_editor_hint;
use godot::prelude::*;

use super::pixels::{self, Pixels};
use crate::{link, record, scene};

const CLASSES: [(&str, Need); 4] = [
    ("VisibleOnScreenNotifier2D", Need::Notifiers),
    ("VisibleOnScreenNotifier3D", Need::Notifiers),
    ("MultiMeshInstance2D", Need::MultiMeshes),
    ("MultiMeshInstance3D", Need::MultiMeshes),
];

enum Seen {
    Frame(Pixels),
    Need(Option<Need>),
}

thread_local!(static SEEN: RefCell<Option<Seen>> = const { RefCell::new(None) });

/// For before the test's nodes are freed. Only its first call in a test counts.
pub fn look(has_failed: bool) {
    if SEEN.with_borrow(Option::is_some) || !link::is_supervised() {
        return;
    }
    let seen = if super::is_on() {
        // Also for a test that has passed so far, since its teardown may yet fail.
        let frame = pixels::of_viewport(&scene::root().upcast());
        frame
            .and_then(|frame| Pixels::of(&frame).ok())
            .map(Seen::Frame)
    } else {
        has_failed.then(|| Seen::Need(need()))
    };
    SEEN.set(seen);
}

/// For just before the test's record is closed.
pub fn report(remedy: Remedy) {
    match SEEN.take().filter(|_| record::may_have_failed()) {
        Some(Seen::Frame(pixels)) => {
            let frame = pixels.hand_over().map(Picture::LastFrame);
            frame
                .into_iter()
                .for_each(|frame| link::send(Message::Picture(frame)));
        }
        Some(Seen::Need(Some(need))) => record::report(need.hint(remedy)),
        _ => {}
    }
}

fn need() -> Option<Need> {
    // The editor has plenty of these of its own.
    if is_editor_hint() {
        return None;
    }
    let server = RenderingServer::singleton();
    if ["frame_post_draw", "frame_pre_draw"]
        .iter()
        .any(|&signal| server.has_connections(signal))
    {
        return Some(Need::DrawnFrames);
    }
    let is_in_tree = |(class, _): &&(&str, Need)| {
        !scene::root()
            .find_children_ex("*")
            .type_(*class)
            .owned(false)
            .done()
            .is_empty()
    };
    CLASSES.iter().find(is_in_tree).map(|(_, need)| *need)
}
