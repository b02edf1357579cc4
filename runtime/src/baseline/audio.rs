//! The audio buses.

use godot::classes::{AudioBusLayout, AudioEffect, AudioServer};
use godot::prelude::*;

use super::{Change, Part};

#[derive(PartialEq)]
struct Bus {
    name: GString,
    send: StringName,
    volume_db: f32,
    /// Solo, mute and bypass.
    switches: [bool; 3],
    effects: Vec<(Option<Gd<AudioEffect>>, bool)>,
}

pub struct Buses {
    buses: Vec<Bus>,
    layout: Option<Gd<AudioBusLayout>>,
}

fn read_all() -> Vec<Bus> {
    let server = AudioServer::singleton();
    let effect = |bus, at| {
        let effect = AudioServer::singleton().get_bus_effect(bus, at);
        (effect, server.is_bus_effect_enabled(bus, at))
    };
    let read = |bus| Bus {
        name: server.get_bus_name(bus),
        send: server.get_bus_send(bus),
        volume_db: server.get_bus_volume_db(bus),
        switches: [
            server.is_bus_solo(bus),
            server.is_bus_mute(bus),
            server.is_bus_bypassing_effects(bus),
        ],
        effects: (0..AudioServer::singleton().get_bus_effect_count(bus))
            .map(|at| effect(bus, at))
            .collect(),
    };
    (0..server.get_bus_count()).map(read).collect()
}

pub fn effects() -> impl Iterator<Item = Gd<Object>> {
    let effects = read_all().into_iter().flat_map(|bus| bus.effects);
    effects.filter_map(|(effect, _)| effect.map(Gd::upcast))
}

impl Buses {
    pub fn take() -> Self {
        Self {
            buses: read_all(),
            layout: AudioServer::singleton().generate_bus_layout(),
        }
    }
}

impl Part for Buses {
    fn restore(&mut self) -> Change {
        let Some(layout) = self.layout.as_ref().filter(|_| read_all() != self.buses) else {
            return Change::None;
        };
        AudioServer::singleton().set_bus_layout(layout);
        // That makes new instances of the effects, and an autoload may hold an old one.
        let has_effects = self.buses.iter().any(|bus| !bus.effects.is_empty());
        Change::Undone.max(Change::lasting_if(has_effects))
    }
}
