//! Ends the timers, tweens, suspended scripts and loads that a test leaves pending.
//!
//! An autoload may keep some going for ever, each starting the next. So as many as were the game's
//! own and ended during the test may go on after it.

use std::collections::BTreeSet;

use gdextest_protocol::ids;
use godot::classes::{RefCounted, SceneTreeTimer, Tween};
use godot::init::is_editor_hint;
use godot::prelude::*;

use crate::baseline::Change;
use crate::engine_abi::object_db;
use crate::{census, loads, objects, scene};

const SCRIPT: &str = "GDScriptFunctionState";
const SORTS: [&str; 3] = [SCRIPT, "SceneTreeTimer", "Tween"];

/// An object of one of these acts on later tests for as long as it lives.
const ACTIVE: &[&str] = &[
    "AnimationMixer",
    "AudioStreamPlayer",
    "AudioStreamPlayer2D",
    "AudioStreamPlayer3D",
    "HTTPRequest",
    "Logger",
    "MultiplayerAPI",
    "MultiplayerPeer",
    "PacketPeerUDP",
    "ResourceFormatLoader",
    "ResourceFormatSaver",
    "TCPServer",
    "Timer",
    "Translation",
    "TranslationDomain",
    "UDPServer",
];

pub fn has_active_object(survivors: &[u64]) -> bool {
    let is_active = |&id: &u64| ACTIVE.iter().any(|class| object_db::inherits(id, class));
    survivors.iter().any(is_active)
}

/// It is held, because the engine leaks the locals of a script that is freed while only its own wait holds it.
struct Work {
    sort: &'static str,
    object: Gd<RefCounted>,
}

impl Work {
    fn find(id: u64) -> Option<Self> {
        // The engine registers no class for a suspended script, and none of the three can be extended.
        let class = object_db::class_of(id)?;
        let sort = SORTS.into_iter().find(|&sort| class == sort)?;
        let object = objects::find(id).ok()?;
        Some(Self { sort, object })
    }

    fn is_pending(&self) -> bool {
        let mut object = self.object.clone();
        match self.sort {
            // With no connection it can never go on, unless its caller holds it to resume it.
            SCRIPT => object.call("is_valid", vslice![true]).booleanize(),
            "Tween" => object.call("is_valid", &[]).booleanize(),
            _ => object.get("time_left").to::<f64>() > 0.0 && object.has_connections("timeout"),
        }
    }
}

pub fn can_go_on(id: u64) -> bool {
    Work::find(id).is_some_and(|work| work.is_pending())
}

#[derive(Default)]
pub struct PendingWork {
    /// The game's own, from start-up on.
    own: Vec<Work>,
    /// The running attempt's, once its body has ended.
    left: Vec<Work>,
    /// The highest serial number that has been in `left`.
    last_seen: u64,
    /// Objects of the attempt that may stand for a load in the background.
    tokens: Vec<u64>,
    may_ever_have_loaded: bool,
    timers: Vec<(Gd<SceneTreeTimer>, f64)>,
    tweens: Vec<Gd<Tween>>,
}

impl PendingWork {
    pub fn of_start_up() -> Self {
        let newest = census::newest_objects(false);
        let found = newest.iter().copied().filter_map(Work::find);
        let own: Vec<Work> = found.filter(Work::is_pending).collect();
        own.iter()
            .for_each(|work| census::watch(objects::id(&work.object)));
        Self {
            own,
            may_ever_have_loaded: newest.into_iter().any(loads::may_be_token),
            ..Self::default()
        }
    }

    /// Before the test's nodes are freed, so that nothing of the test's runs without them.
    pub fn pause(&mut self) {
        let last_seen = self.last_seen;
        // The census goes by counts, which an older object's end can fool. Tweens have a list.
        let tweens = scene::tree().get_processed_tweens();
        let tweens = tweens.iter_shared().map(|tween| objects::id(&tween));
        let mut newest: BTreeSet<u64> = tweens
            .filter(|&id| census::made_by_this_attempt(id))
            .collect();
        let has_holders = !is_editor_hint() && !scene::lasting_nodes().is_empty();
        newest.extend(census::newest_objects(has_holders));
        self.tokens = newest
            .iter()
            .copied()
            .filter(|&id| loads::may_be_token(id))
            .collect();
        for id in newest {
            let is_new = ids::serial(id) > last_seen;
            let Some(work) = is_new.then(|| Work::find(id)).flatten() else {
                continue;
            };
            self.last_seen = self.last_seen.max(ids::serial(id));
            match_class! { work.object.clone(),
                mut timer @ SceneTreeTimer => {
                    self.timers.push((timer.clone(), timer.get_time_left()));
                    timer.set_time_left(f64::MAX);
                },
                mut tween @ Tween => if tween.is_running() {
                    tween.pause();
                    self.tweens.push(tween);
                },
            }
            self.left.push(work);
        }
    }

    /// Once a frame has passed since the test's nodes were freed, and most of it has ended with them.
    pub fn end(&mut self) -> Change {
        for (mut timer, time_left) in self.timers.drain(..) {
            let is_awaited = timer.has_connections("timeout");
            timer.set_time_left(if is_awaited { time_left } else { 0.0 });
        }
        for mut tween in self.tweens.drain(..) {
            if tween.is_valid() {
                tween.play();
            }
        }
        let ended = self.own.extract_if(.., |work| !work.is_pending());
        let mut room: Vec<&str> = ended.map(|work| work.sort).collect();
        let is_loading = self.tokens.drain(..).any(object_db::is_alive) && loads::any_pending();
        self.may_ever_have_loaded |= is_loading;
        let mut change = Change::lasting_if(is_loading);
        for work in self.left.drain(..).filter(Work::is_pending) {
            if let Some(at) = room.iter().position(|&sort| sort == work.sort) {
                room.swap_remove(at);
                self.own.push(work);
                continue;
            }
            match_class! { work.object.clone(),
                // An autoload may be waiting for it to finish.
                mut tween @ Tween => {
                    tween.kill();
                    change = change.max(Change::Undone).max(Change::lasting_if(!scene::lasting_nodes().is_empty()));
                },
                mut timer @ SceneTreeTimer => {
                    timer.set_time_left(f64::MAX);
                    change = Change::Lasting;
                },
                _ => {
                    self.own.push(work);
                    change = Change::Lasting;
                },
            }
        }
        change
    }

    /// The suspended scripts that the attempt has left.
    pub fn scripts(&self) -> Vec<u64> {
        let scripts = self.left.iter().filter(|work| work.sort == SCRIPT);
        scripts.map(|work| objects::id(&work.object)).collect()
    }

    /// Once the tree has been freed, and no script is left to ask for a load.
    pub fn let_go(self) {
        if self.may_ever_have_loaded {
            loads::finish_all();
        }
    }
}
