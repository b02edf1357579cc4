//! The properties and metadata of the engine's own objects.

use godot::classes::class_db::ApiType;
use godot::classes::{ClassDb, Engine, TranslationServer};
use godot::prelude::*;

use super::{Change, Part, audio, names};
use crate::engine_abi::getters;

/// These have a part of their own, or cannot be read at all times.
const LEFT_OUT: &[&str] = &[
    "bus_count",
    "current_scene",
    "edited_scene_root",
    "multiplayer_peer",
    "refuse_new_connections",
    "world_2d",
    "world_3d",
];

/// State that has a getter and a setter, and no property: the singleton, and the name after `get_` and `set_`.
const ACCESSORS: &[(&str, &str)] = &[
    ("Input", "accelerometer"),
    ("Input", "gravity"),
    ("Input", "gyroscope"),
    ("Input", "magnetometer"),
    ("RenderingServer", "default_clear_color"),
    ("TextServerManager", "primary_interface"),
    ("TranslationServer", "locale"),
];

struct Owner {
    object: Gd<Object>,
    values: Vec<(StringName, Variant)>,
    metadata: Vec<(StringName, Variant)>,
}

struct Accessor {
    object: Gd<Object>,
    getter: StringName,
    setter: StringName,
    value: Variant,
}

pub struct Properties {
    owners: Vec<Owner>,
    accessors: Vec<Accessor>,
}

impl Properties {
    pub fn of(objects: impl IntoIterator<Item = Gd<Object>>) -> Self {
        Self {
            owners: objects.into_iter().map(Owner::take).collect(),
            accessors: Vec::new(),
        }
    }

    /// All but `Engine`. An extension's singletons are left alone, since their getters are the user's code.
    pub fn of_singletons() -> Self {
        let engine = Engine::singleton();
        let names = engine.get_singleton_list();
        let singletons = (names.as_slice().iter())
            .filter(|&name| *name != "Engine")
            .filter_map(|name| engine.get_singleton(&StringName::from(name)))
            .filter(is_built_in);
        let translations = TranslationServer::singleton().get_or_add_domain("");
        let others = translations.map(Gd::upcast).into_iter();
        let others = others.chain(audio::effects().filter(is_built_in));
        let accessor = |&(singleton, name): &(&str, &str)| {
            let mut object = engine.get_singleton(singleton)?;
            let [getter, setter] = ["get", "set"].map(|verb| (&format!("{verb}_{name}")).into());
            let value = object.try_call(&getter, &[]).ok()?;
            Some(Accessor {
                object,
                getter,
                setter,
                value,
            })
        };
        Self {
            accessors: ACCESSORS.iter().filter_map(accessor).collect(),
            ..Self::of(singletons.chain(others))
        }
    }
}

fn is_built_in(object: &Gd<Object>) -> bool {
    let class = StringName::from(&object.get_class());
    object.get_script().is_none()
        && ClassDb::singleton().class_exists(&class)
        && ClassDb::singleton().class_get_api_type(&class) == ApiType::CORE
}

impl Owner {
    fn take(object: Gd<Object>) -> Self {
        let (classes, class) = (ClassDb::singleton(), StringName::from(&object.get_class()));
        let names = names(&classes.class_get_property_list(&class));
        let names = (names.iter().map(StringName::from))
            .filter(|name| LEFT_OUT.iter().all(|other| name != other))
            .filter(|name| {
                !(ClassDb::singleton().class_get_property_setter(&class, name)).is_empty()
            });
        let with_value = |name: StringName| (name.clone(), object.get(&name));
        let with_meta = |name: StringName| (name.clone(), object.get_meta(&name));
        let metadata = object.get_meta_list();
        Self {
            values: names.map(with_value).collect(),
            metadata: metadata.iter_shared().map(with_meta).collect(),
            object,
        }
    }

    fn restore(&mut self) -> Change {
        let (object, mut change) = (&mut self.object, Change::None);
        for (name, value) in &self.values {
            if getters::property(object, name) != *value {
                object.set(name, value);
                change = Change::Undone;
            }
        }
        // Setting one may have changed another, or may not have worked.
        let differs = |(name, value): &(StringName, Variant)| object.get(name) != *value;
        if change == Change::Undone && self.values.iter().any(differs) {
            change = Change::Lasting;
        }
        if self.metadata.is_empty() && !getters::has_metadata(object) {
            return change;
        }
        for name in object.get_meta_list().iter_shared() {
            if self.metadata.iter().all(|(known, _)| *known != name) {
                object.remove_meta(&name);
                change = change.max(Change::Undone);
            }
        }
        for (name, value) in &self.metadata {
            if !object.has_meta(name) || object.get_meta(name) != *value {
                object.set_meta(name, value);
                change = change.max(Change::Undone);
            }
        }
        change
    }
}

impl Accessor {
    fn restore(&mut self) -> Change {
        let differs = self.object.call(&self.getter, &[]) != self.value;
        if differs {
            (self.object).call(&self.setter, std::slice::from_ref(&self.value));
        }
        Change::undone_if(differs)
    }
}

impl Part for Properties {
    fn restore(&mut self) -> Change {
        let accessors = self.accessors.iter_mut().map(Accessor::restore);
        Change::worst(self.owners.iter_mut().map(Owner::restore).chain(accessors))
    }
}
