//! The engine's state before the first test, which every later test gets back.

mod activities;
mod audio;
mod display;
mod files;
mod input_map;
mod network;
mod process;
mod properties;
mod registries;
mod settings;
mod tree;
mod worlds;

use godot::classes::Engine;
use godot::init::is_editor_hint;
use godot::prelude::*;

use self::properties::Properties;
use self::worlds::Worlds;
use crate::{link, render, scene};

/// What a test did to a part of the state, from the least to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    None,
    Undone,
    /// It cannot be put back exactly, so the next test needs a new process.
    Lasting,
}

impl Change {
    fn undone_if(differed: bool) -> Self {
        if differed { Self::Undone } else { Self::None }
    }

    pub fn lasting_if(differs: bool) -> Self {
        if differs { Self::Lasting } else { Self::None }
    }

    fn worst(changes: impl IntoIterator<Item = Self>) -> Self {
        changes.into_iter().max().unwrap_or(Self::None)
    }
}

trait Part {
    fn restore(&mut self) -> Change;
}

pub struct Baseline {
    /// Those of the engine and the tree, which decide how the next frame runs.
    clock: Properties,
    parts: Vec<Box<dyn Part>>,
    worlds: Option<Worlds>,
}

impl Baseline {
    pub fn take() -> Self {
        // An autoload that switched this off would hide every test's output.
        Engine::singleton().set_print_to_stdout(true);
        let in_game = !is_editor_hint();
        let mut parts: Vec<Box<dyn Part>> = vec![
            Box::new(network::Network::take()),
            Box::new(input_map::Actions::take()),
            Box::new(audio::Buses::take()),
            Box::new(process::Process::take()),
            Box::new(Properties::of_singletons()),
        ];
        // The editor changes these by itself, and would save each setting that was put back.
        if in_game {
            parts.push(Box::new(Properties::of([scene::root().upcast()])));
            parts.push(Box::new(settings::Settings::take()));
            parts.push(Box::new(tree::Tree::take()));
            parts.push(Box::new(activities::Activities::take()));
            parts.push(Box::new(registries::Registries::take()));
        }
        if in_game && render::is_on() {
            parts.push(Box::new(display::Display::take()));
        }
        // A run by hand is in the user's own folders.
        if link::is_supervised() {
            parts.push(Box::new(files::Files::take()));
        }
        Self {
            clock: Properties::of([Engine::singleton().upcast(), scene::tree().upcast()]),
            parts,
            worlds: in_game.then(Worlds::take),
        }
    }

    pub fn restore_clock(&mut self) -> Change {
        self.clock.restore()
    }

    pub fn restore(&mut self) -> Change {
        let clock = self.restore_clock();
        clock.max(Change::worst(
            self.parts.iter_mut().map(|part| part.restore()),
        ))
    }

    pub fn renew_worlds(&self) {
        self.worlds.iter().for_each(Worlds::renew);
    }
}

/// Of the engine's list of properties or signals.
fn names(listed: &Array<VarDictionary>) -> Vec<GString> {
    let key = "name".to_variant();
    let names = listed
        .iter_shared()
        .filter_map(|item| item.get(&key)?.try_to().ok());
    names.collect()
}
