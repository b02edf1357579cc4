//! What a test can add to the engine, and nobody else can take out again exactly.

use godot::classes::{Engine, ThemeDb};
use godot::prelude::*;

use super::{Change, Part, names};
use crate::scene;
use crate::watch::Watch;

/// A singleton, and its method that lists what has been added. Older engines lack some.
const LISTS: &[(&str, &str)] = &[
    ("Engine", "get_singleton_list"),
    ("GDExtensionManager", "get_loaded_extensions"),
    ("Performance", "get_custom_monitor_names"),
    ("TextServerManager", "get_interface_count"),
    ("TranslationServer", "get_loaded_locales"),
    ("TranslationServer", "get_translations"),
    ("XRServer", "get_interface_count"),
];

pub struct Registries {
    lists: Vec<(Callable, Variant)>,
    /// Signals that come with no test's doing.
    signals: Vec<Counted>,
    theme_edited: Watch,
}

struct Counted {
    emitter: Gd<Object>,
    name: StringName,
    connections: usize,
}

impl Counted {
    /// Most have none, which is far cheaper to ask than their list.
    fn now(&self) -> usize {
        match self.emitter.has_connections(&self.name) {
            true => self.emitter.get_signal_connection_list(&self.name).len(),
            false => 0,
        }
    }
}

fn signals_of(emitter: Gd<Object>) -> Vec<Counted> {
    let count = |name: &GString| {
        let mut signal = Counted {
            emitter: emitter.clone(),
            name: name.into(),
            connections: 0,
        };
        signal.connections = signal.now();
        signal
    };
    names(&emitter.get_signal_list())
        .iter()
        .map(count)
        .collect()
}

impl Registries {
    pub fn take() -> Self {
        let list = |&(singleton, method): &(&str, &str)| {
            let list = Engine::singleton()
                .get_singleton(singleton)?
                .callable(method);
            list.is_valid().then(|| (list.clone(), list.call(&[])))
        };
        let (tree, themes) = (scene::tree(), ThemeDb::singleton());
        let themes = [themes.get_default_theme(), themes.get_project_theme()];
        let themes = themes.iter().flatten();
        let emitters = [tree.get_multiplayer().map(Gd::upcast), Some(tree.upcast())];
        let signals = emitters.into_iter().flatten().flat_map(signals_of);
        Self {
            lists: LISTS.iter().filter_map(list).collect(),
            signals: signals.collect(),
            theme_edited: Watch::new(
                themes.map(|theme| Signal::from_object_signal(theme, "changed")),
            ),
        }
    }
}

impl Part for Registries {
    fn restore(&mut self) -> Change {
        Change::lasting_if(
            self.theme_edited.was_emitted()
                || (self.lists.iter()).any(|(list, before)| list.call(&[]) != *before)
                || self
                    .signals
                    .iter()
                    .any(|signal| signal.now() > signal.connections),
        )
    }
}
