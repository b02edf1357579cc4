//! Decides which tests leaked, from what each left alive and what was still alive at the end.

use std::collections::{BTreeMap, HashSet};

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::Phase;
use gdextest_protocol::settings::{Checks, Host, Level};
use gdextest_protocol::text::count;
use gdextest_protocol::wire::{AliveAtExit, Survivor};

use crate::outcomes::Outcomes;
use crate::plan::Plan;

/// What one attempt left alive.
pub struct AttemptSurvivors {
    pub position: usize,
    /// An attempt that failed seldom got as far as cleaning up.
    pub passed: bool,
    pub survivors: Vec<Survivor>,
}

/// Tests to run again, only to see what outlives a clean end, which their own process never had.
pub struct Rerun {
    pub host: Host,
    pub tests: Vec<usize>,
}

#[derive(Default)]
pub struct Leaks {
    /// A message for each position in the plan.
    by_test: BTreeMap<usize, String>,
    unexplained: Vec<String>,
    suspects: BTreeMap<Host, Vec<usize>>,
    unchecked: Vec<usize>,
}

impl Leaks {
    pub fn add_clean_end(
        &mut self,
        attempts: &[AttemptSurvivors],
        alive: &AliveAtExit,
        notices: &[String],
    ) {
        let found = attribute(attempts, alive, notices);
        self.by_test.extend(found.by_test);
        self.unexplained.extend(found.unexplained);
    }

    pub fn add_unclean_end(
        &mut self,
        host: Host,
        attempts: Vec<AttemptSurvivors>,
        was_rerun: bool,
    ) {
        let suspects = attempts
            .iter()
            .filter(|attempt| attempt.passed && !attempt.survivors.is_empty())
            .map(|attempt| attempt.position);
        if was_rerun {
            self.unchecked.extend(suspects);
        } else {
            self.suspects.entry(host).or_default().extend(suspects);
        }
    }

    pub fn next_rerun(&mut self, outcomes: &Outcomes) -> Option<Rerun> {
        loop {
            let (host, mut tests) = self.suspects.pop_first()?;
            tests.retain(|&position| outcomes.has_passed(position));
            tests.sort_unstable();
            tests.dedup();
            if !tests.is_empty() {
                return Some(Rerun { host, tests });
            }
        }
    }

    pub fn conclude(self, plan: &Plan, checks: Checks, outcomes: &mut Outcomes) {
        for (position, message) in self.by_test {
            let test = plan.test(position);
            let leak = Failure::of_test(Kind::Leak, test, message);
            outcomes.add_leak(position, checks.for_test(test).leaks, leak);
        }
        for message in self.unexplained {
            let leak = Failure::nowhere(Kind::Leak, message);
            outcomes.add_outside(Phase::Shutdown, checks.leaks, leak, "");
        }
        if let Some(&position) = self.unchecked.first() {
            let message = format!(
                "the engine never quit cleanly, so {} could not be checked for leaks, {} among them",
                count(self.unchecked.len(), "test"),
                plan.test(position).id()
            );
            let warning = Failure::nowhere(Kind::Unchecked, message);
            outcomes.add_outside(Phase::Shutdown, checks.leaks.max(Level::Warn), warning, "");
        }
    }
}

/// `notices` are the engine's own warnings at exit. It has the last word, since it looks last.
fn attribute(attempts: &[AttemptSurvivors], at_exit: &AliveAtExit, notices: &[String]) -> Leaks {
    let mut leaks = Leaks::default();
    let objects_leaked = notices.iter().any(|notice| notice.contains("ObjectDB"));
    let alive: HashSet<u64> = at_exit
        .alive
        .iter()
        .copied()
        .filter(|_| objects_leaked)
        .collect();
    let leaked = |left: &'_ AttemptSurvivors| {
        left.survivors
            .iter()
            .filter(|survivor| alive.contains(&survivor.id))
            .cloned()
            .collect::<Vec<_>>()
    };
    let mut leaked: Vec<(Option<usize>, Vec<Survivor>)> = attempts
        .iter()
        .map(|left| (left.passed.then_some(left.position), leaked(left)))
        .collect();

    // The mixer lets go of a sound only after some real time, which a fast run does not give it.
    let is_playback = |object: &Survivor| object.class.starts_with("AudioStreamPlayback");
    let sound_playing = at_exit.sound_playing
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
    for (position, objects) in leaked {
        if let Some(position) =
            position.filter(|_| objects.iter().any(|object| !has_holder || !object.shared))
        {
            leaks.by_test.insert(position, describe(&objects));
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
