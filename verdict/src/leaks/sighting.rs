//! What one engine process showed of leaks.

use std::collections::BTreeSet;

use gdextest_protocol::engine_log::Findings;
use gdextest_protocol::failure::Failure;
use gdextest_protocol::settings::Host;
use gdextest_protocol::wire::{AliveAtExit, ObjectSort};

use super::amount::Amount;

/// An attempt that ran to its end.
pub struct FinishedAttempt {
    pub position: usize,
    pub passed: bool,
    pub left_objects: bool,
}

pub struct ProcessEnd {
    pub attempts: Vec<FinishedAttempt>,
    pub view: View,
}

pub enum View {
    /// It quit cleanly. `printed` is missing when the engine's own warnings could not be read.
    Clear {
        alive: Vec<AliveAtExit>,
        printed: Option<Findings>,
    },
    DiedInShutdown,
    DiedEarlier,
}

impl ProcessEnd {
    /// The engine has the last word where it can be heard, since it looks last.
    pub fn is_free_of_leaks(&self) -> bool {
        match &self.view {
            View::Clear { alive, printed } => {
                let has_none = alive.iter().all(|objects| objects.sort.is_awaitable);
                printed.as_ref().map_or(has_none, |printed| {
                    !printed.objects_leaked && printed.leaked_rids.is_empty()
                })
            }
            _ => false,
        }
    }
}

/// Tests to run again in a new process, only to see what they leak. With none, it shows what the
/// project leaks by itself.
#[derive(Clone)]
pub struct Rerun {
    pub host: Host,
    pub tests: Vec<usize>,
    /// Classes of objects that leak even with no test. They are freed, so that they hold nothing.
    pub free: Vec<String>,
    /// The earlier excess that it is only to show again, by its index.
    pub repeats: Option<usize>,
}

pub struct Sighting {
    pub host: Host,
    /// The tests that passed in the process and may not leak, in the order in which they ran.
    pub tests: Vec<usize>,
    /// Those with an attempt that failed or may leak.
    pub excused: BTreeSet<usize>,
    /// A sound may have been playing, and holding objects.
    pub has_sound: bool,
    /// How many tests the process was to run again. `None` for a test's first run.
    pub rerun_of: Option<usize>,
    pub was_freed: bool,
    pub died_in_shutdown: bool,
    /// `None` when the process died before it could show any.
    pub leak: Option<Amount>,
}

impl Sighting {
    pub fn new(
        host: Host,
        end: ProcessEnd,
        rerun: Option<&Rerun>,
        is_checked: impl Fn(usize) -> bool,
    ) -> Self {
        let counts = |attempt: &&FinishedAttempt| attempt.passed && is_checked(attempt.position);
        let position = |attempt: &FinishedAttempt| attempt.position;
        let mut tests: Vec<usize> = end.attempts.iter().filter(counts).map(position).collect();
        tests.dedup();
        let excused = end.attempts.iter().filter(|attempt| !counts(attempt));
        let mut sighting = Self {
            host,
            tests,
            excused: excused.map(position).collect(),
            has_sound: false,
            rerun_of: rerun.map(|rerun| rerun.tests.len()),
            was_freed: rerun.is_some_and(|rerun| !rerun.free.is_empty()),
            died_in_shutdown: matches!(end.view, View::DiedInShutdown),
            leak: None,
        };
        let View::Clear { alive, printed } = end.view else {
            return sighting;
        };
        // A rerun is compared with other processes, which takes the engine's counts of RIDs.
        if printed.is_none() && rerun.is_some() {
            sighting.died_in_shutdown = true;
            return sighting;
        }
        let leak = sighting.leak.insert(Amount::default());
        let objects = leaked_objects(&alive, printed.as_ref());
        leak.rids = printed.unwrap_or_default().leaked_rids;
        for objects in &objects {
            // The runtime waits for the mixer only if it has named a playback.
            sighting.has_sound |= objects.sort.is_playback && objects.sort.class.is_none();
            let maker = objects.sort.made_by.and_then(|at| end.attempts.get(at));
            match maker {
                Some(maker) if counts(&maker) => leak.by_test.entry(maker.position).or_default(),
                Some(_) => &mut leak.excused,
                None => &mut leak.outside,
            }
            .add(objects);
        }
        sighting
    }

    /// Something other than the checked tests may explain what leaked.
    pub fn has_excuse(&self) -> bool {
        self.has_sound || !self.excused.is_empty()
    }
}

/// The engine has the last word where it can be heard, since it looks last.
fn leaked_objects(alive: &[AliveAtExit], printed: Option<&Findings>) -> Vec<AliveAtExit> {
    match printed.map(|printed| printed.objects_leaked) {
        Some(false) => Vec::new(),
        Some(true) if alive.is_empty() => {
            let (sort, count) = (ObjectSort::default(), 1);
            vec![AliveAtExit { sort, count }]
        }
        _ => {
            let counted = alive.iter().filter(|objects| !objects.sort.is_awaitable);
            counted.cloned().collect()
        }
    }
}

/// A program answers for all that its process leaks.
pub fn of_program(alive: &[AliveAtExit], printed: Option<&Findings>) -> Option<Failure> {
    let mut leak = Amount {
        rids: printed
            .map(|printed| printed.leaked_rids.clone())
            .unwrap_or_default(),
        ..Amount::default()
    };
    for objects in leaked_objects(alive, printed) {
        leak.outside.add(&objects);
    }
    leak.of_program()
}
