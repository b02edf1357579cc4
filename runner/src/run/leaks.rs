//! Lays the engine's exit listing at the door of the tests that made the objects.

use std::collections::BTreeMap;

use gdextest_protocol::engine_log::{Findings, LeakedInstance};
use gdextest_protocol::wire::{Bracket, serial};

/// One attempt in an engine process.
#[derive(Clone, Copy)]
pub struct Made {
    pub objects: Bracket,
    /// `None` when it failed: such an attempt seldom got as far as cleaning up.
    pub slot: Option<usize>,
}

#[derive(Default)]
pub struct Leaks {
    /// A message for each slot.
    pub by_test: BTreeMap<usize, String>,
    pub outside_tests: Vec<String>,
}

/// `attempts` are in the order in which they ran.
pub fn attribute(findings: &Findings, attempts: &[Made]) -> Leaks {
    let mut leaks = Leaks::default();
    if findings.leaked.is_empty() {
        // RIDs and the like, with no leaked object to account for them.
        leaks.outside_tests = findings
            .leak_notices
            .iter()
            .map(|notice| format!("leak: {notice}"))
            .collect();
        return leaks;
    }
    let sound_playing = findings
        .leaked
        .iter()
        .any(|leak| leak.class.starts_with("AudioStreamPlayback"));
    let leaked: Vec<&LeakedInstance> = findings
        .leaked
        .iter()
        .filter(|leak| !(sound_playing && is_sound(&leak.class)))
        .collect();
    let mut by_attempt: BTreeMap<Option<usize>, Vec<&LeakedInstance>> = BTreeMap::new();
    for &leak in &leaked {
        let number = serial(leak.id);
        let attempt = attempts.partition_point(|made| made.objects.last < number);
        let inside = attempts
            .get(attempt)
            .is_some_and(|made| made.objects.first < number);
        by_attempt
            .entry(inside.then_some(attempt))
            .or_default()
            .push(leak);
    }
    // A leaked object keeps alive the scripts, fonts and other resources that it uses, whoever loaded them.
    let has_holder = leaked.iter().any(|leak| !leak.is_resource);
    by_attempt.retain(|_, leaks| !has_holder || leaks.iter().any(|leak| !leak.is_resource));
    for (attempt, instances) in by_attempt {
        match attempt.map(|attempt| attempts[attempt].slot) {
            Some(Some(slot)) => drop(
                leaks
                    .by_test
                    .insert(slot, describe(&instances, "the test made")),
            ),
            Some(None) => {}
            None => leaks
                .outside_tests
                .push(describe(&instances, "made outside any test")),
        }
    }
    leaks
}

/// The mixer lets go of a sound only after some real time, which a fast run does not give it.
fn is_sound(class: &str) -> bool {
    (class.starts_with("AudioStream") && !class.starts_with("AudioStreamPlayer"))
        || class.starts_with("OggPacketSequence")
}

fn describe(instances: &[&LeakedInstance], origin: &str) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for instance in instances {
        *counts.entry(&instance.class).or_default() += 1;
    }
    let classes: Vec<String> = counts
        .iter()
        .map(|(class, count)| format!("{count} {class}"))
        .collect();
    format!(
        "leak: objects {origin} were never freed: {}",
        classes.join(", ")
    )
}
