//! The input map.

use godot::classes::{InputEvent, InputMap};
use godot::prelude::*;

use super::{Change, Part};
use crate::engine_abi::getters;
use crate::watch::Watch;

struct Action {
    name: StringName,
    /// Its events and its dead zone.
    state: (VarArray, f64),
}

impl Action {
    fn events(&self) -> impl Iterator<Item = Gd<InputEvent>> {
        self.state.0.iter_shared().flat_map(|event| event.try_to())
    }
}

pub struct Actions {
    names: Array<StringName>,
    actions: Vec<Action>,
    /// For an event that is edited in place.
    edited: Watch,
}

impl Actions {
    pub fn take() -> Self {
        let map = InputMap::singleton();
        let names = map.get_actions();
        let read = |name: StringName| Action {
            state: getters::action(&map, &name),
            name,
        };
        let actions: Vec<Action> = names.iter_shared().map(read).collect();
        let events = actions.iter().flat_map(Action::events);
        Self {
            edited: Watch::new(events.map(|event| Signal::from_object_signal(&event, "changed"))),
            names,
            actions,
        }
    }
}

impl Part for Actions {
    fn restore(&mut self) -> Change {
        let mut map = InputMap::singleton();
        let names = map.get_actions();
        let differs = names != self.names
            || (self.actions.iter())
                .any(|action| getters::action(&map, &action.name) != action.state);
        if differs {
            // All of them, to keep their order.
            names.iter_shared().for_each(|name| map.erase_action(&name));
            for action in &self.actions {
                let added = map.add_action_ex(&action.name);
                added.deadzone(action.state.1 as f32).done();
                for event in action.events() {
                    map.action_add_event(&action.name, &event);
                }
            }
        }
        Change::undone_if(differs).max(Change::lasting_if(self.edited.was_emitted()))
    }
}
