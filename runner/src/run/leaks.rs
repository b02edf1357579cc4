//! Decides which tests leaked, from what each left alive and what was still alive at the end.

use std::collections::{BTreeMap, HashSet};

use gdextest_protocol::wire::{Remains, Survivor};

/// What one attempt left alive.
pub struct Left {
    pub survivors: Vec<Survivor>,
    /// `None` when it failed: such an attempt seldom got as far as cleaning up.
    pub slot: Option<usize>,
}

#[derive(Default)]
pub struct Leaks {
    /// A message for each slot.
    pub by_test: BTreeMap<usize, String>,
    pub unexplained: Vec<String>,
}

/// `notices` are the engine's own warnings at exit. It has the last word, since it looks last.
pub fn attribute(attempts: &[Left], remains: &Remains, notices: &[String]) -> Leaks {
    let mut leaks = Leaks::default();
    let objects_leaked = notices.iter().any(|notice| notice.contains("ObjectDB"));
    let alive: HashSet<u64> = remains
        .alive
        .iter()
        .copied()
        .filter(|_| objects_leaked)
        .collect();
    let leaked = |left: &'_ Left| {
        left.survivors
            .iter()
            .filter(|survivor| alive.contains(&survivor.id))
            .cloned()
            .collect::<Vec<_>>()
    };
    let mut leaked: Vec<(Option<usize>, Vec<Survivor>)> = attempts
        .iter()
        .map(|left| (left.slot, leaked(left)))
        .collect();

    // The mixer lets go of a sound only after some real time, which a fast run does not give it.
    let is_playback = |object: &Survivor| object.class.starts_with("AudioStreamPlayback");
    let sound_playing = remains.sound_playing
        || leaked
            .iter()
            .flat_map(|(_, objects)| objects)
            .any(is_playback);
    if sound_playing {
        leaked
            .iter_mut()
            .for_each(|(_, objects)| objects.retain(|object| !is_sound(&object.class)));
    }
    if leaked.iter().all(|(_, objects)| objects.is_empty()) {
        // A sound accounts for objects and resources, but it holds no RID.
        let unexplained = notices
            .iter()
            .filter(|notice| !sound_playing || notice.contains(" RID"));
        leaks.unexplained = unexplained
            .map(|notice| format!("leak: {notice}"))
            .collect();
    }
    // A leaked object keeps alive the scripts, fonts and textures that it uses, whoever loaded them.
    let has_holder = leaked
        .iter()
        .flat_map(|(_, objects)| objects)
        .any(|object| !object.shared);
    for (slot, objects) in leaked {
        if let Some(slot) =
            slot.filter(|_| objects.iter().any(|object| !has_holder || !object.shared))
        {
            leaks.by_test.insert(slot, describe(&objects));
        }
    }
    leaks
}

fn is_sound(class: &str) -> bool {
    (class.starts_with("AudioStream") && !class.starts_with("AudioStreamPlayer"))
        || class.starts_with("OggPacketSequence")
}

fn describe(objects: &[Survivor]) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for object in objects {
        *counts.entry(&object.class).or_default() += 1;
    }
    let classes: Vec<String> = counts
        .iter()
        .map(|(class, count)| format!("{count} {class}"))
        .collect();
    format!(
        "leak: the test made objects that were never freed: {}",
        classes.join(", ")
    )
}
