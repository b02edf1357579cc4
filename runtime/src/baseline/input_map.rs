//! The input map.

use godot::classes::{InputEvent, InputMap};
use godot::prelude::*;

use super::{Change, Part};
use crate::watch::Watch;

struct Action {
    name: StringName,
    deadzone: f32,
    events: Array<Gd<InputEvent>>,
}

pub struct Actions {
    names: Array<StringName>,
    actions: Vec<Action>,
    /// For an event that is edited in place.
    edited: Watch,
}

impl Actions {
    pub fn take() -> Self {
        let mut map = InputMap::singleton();
        let names = map.get_actions();
        let read = |name: StringName| Action {
            deadzone: map.action_get_deadzone(&name),
            events: map.action_get_events(&name),
            name,
        };
        let actions: Vec<Action> = names.iter_shared().map(read).collect();
        let events = (actions.iter()).flat_map(|action| action.events.iter_shared());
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
            || self.actions.iter().any(|action| {
                map.action_get_events(&action.name) != action.events
                    || map.action_get_deadzone(&action.name) != action.deadzone
            });
        if differs {
            // All of them, to keep their order.
            names.iter_shared().for_each(|name| map.erase_action(&name));
            for action in &self.actions {
                let added = map.add_action_ex(&action.name);
                added.deadzone(action.deadzone).done();
                for event in action.events.iter_shared() {
                    map.action_add_event(&action.name, &event);
                }
            }
        }
        Change::undone_if(differs).max(Change::lasting_if(self.edited.was_emitted()))
    }
}
