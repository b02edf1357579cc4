//! The project settings.

use std::collections::HashMap;

use godot::classes::ProjectSettings;
use godot::prelude::*;

use super::{Change, Part, names};
use crate::watch::Watch;

pub struct Settings {
    values: HashMap<GString, Variant>,
    /// Arrays and dictionaries, each with a copy. A change in place sends no signal.
    containers: Vec<(Variant, Variant)>,
    changed: Watch,
}

fn read_all() -> HashMap<GString, Variant> {
    let settings = ProjectSettings::singleton();
    (names(&settings.get_property_list()).into_iter())
        .map(|name| (name.clone(), settings.get_setting(&name)))
        .collect()
}

fn copy_of_container(value: &Variant) -> Option<Variant> {
    match value.get_type() {
        VariantType::ARRAY | VariantType::DICTIONARY => {
            Some(value.call("duplicate", &[true.to_variant()]))
        }
        packed if packed.ord() > VariantType::ARRAY.ord() => Some(value.call("duplicate", &[])),
        _ => None,
    }
}

impl Settings {
    pub fn take() -> Self {
        let values = read_all();
        // The engine's own actions are most of the containers, and nothing reads them after start-up.
        let containers = (values.iter())
            .filter(|(name, _)| !name.begins_with("input/ui_"))
            .filter_map(|(_, value)| Some((value.clone(), copy_of_container(value)?)));
        let changed = Signal::from_object_signal(&ProjectSettings::singleton(), "settings_changed");
        Self {
            containers: containers.collect(),
            values,
            changed: Watch::new([changed]),
        }
    }
}

impl Part for Settings {
    fn restore(&mut self) -> Change {
        let mut differed = false;
        for (live, copy) in self.containers.iter().filter(|(live, copy)| live != copy) {
            let is_dictionary = live.get_type() == VariantType::DICTIONARY;
            let fill = if is_dictionary {
                "merge"
            } else {
                "append_array"
            };
            live.call("clear", &[]);
            live.call(fill, copy_of_container(copy).as_slice());
            differed = true;
        }
        if self.changed.was_emitted() {
            let (before, now) = (&self.values, read_all());
            let all = before.keys().chain(now.keys());
            for name in all.filter(|name| before.get(name) != now.get(name)) {
                let value = before.get(name).cloned().unwrap_or_default();
                ProjectSettings::singleton().set_setting(name, &value);
                differed = true;
            }
        }
        Change::undone_if(differed)
    }
}
