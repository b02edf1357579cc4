//! What the autoloads' nodes are in the middle of. Only a new process has them as start-up left them.

use godot::prelude::*;

use super::{Change, Part};
use crate::{objects, scene};

/// A class, and its method that says whether a node of it is running.
const ACTIVITIES: &[(&str, &str)] = &[
    ("AnimationPlayer", "is_playing"),
    ("AudioStreamPlayer", "is_playing"),
    ("AudioStreamPlayer2D", "is_playing"),
    ("AudioStreamPlayer3D", "is_playing"),
    ("HTTPRequest", "get_http_client_status"),
    ("Timer", "is_stopped"),
];
/// Asked of each autoload itself.
const PROCESSING: [&str; 2] = ["is_processing", "is_physics_processing"];

pub struct Activities {
    answers: Vec<(u64, StringName, Option<Variant>)>,
}

fn ask(id: u64, method: &StringName) -> Option<Variant> {
    objects::find::<Node>(id).ok()?.try_call(method, &[]).ok()
}

impl Activities {
    pub fn take() -> Self {
        let root = scene::root();
        let mut asked = Vec::new();
        for &(class, method) in ACTIVITIES {
            let found = root.find_children_ex("*").type_(class).owned(false).done();
            asked.extend(found.iter_shared().map(|node| (objects::id(&node), method)));
        }
        for id in scene::lasting_nodes() {
            asked.extend(PROCESSING.map(|method| (id, method)));
        }
        let answer = |(id, method): (u64, &str)| (id, method.into(), ask(id, &method.into()));
        Self {
            answers: asked.into_iter().map(answer).collect(),
        }
    }
}

impl Part for Activities {
    fn restore(&mut self) -> Change {
        let mut answers = self.answers.iter();
        Change::lasting_if(answers.any(|(id, method, before)| ask(*id, method) != *before))
    }
}
