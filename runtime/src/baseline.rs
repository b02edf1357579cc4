//! The engine's state before the first test, which every later test gets back.

use std::cell::Cell;
use std::collections::HashMap;

use godot::classes::{
    Engine, PhysicsServer2D, PhysicsServer3D, ProjectSettings, TranslationServer, World2D, World3D,
};
use godot::init::is_editor_hint;
use godot::prelude::*;

use crate::scene;

const ENGINE: &[&str] = &[
    "time_scale",
    "physics_ticks_per_second",
    "max_physics_steps_per_frame",
    "physics_jitter_fix",
    "max_fps",
    "print_error_messages",
    "print_to_stdout",
];
const TREE: &[&str] = &["paused", "physics_interpolation", "multiplayer_poll"];
const ROOT: &[&str] = &[
    "size",
    "content_scale_size",
    "content_scale_mode",
    "content_scale_aspect",
    "content_scale_factor",
    "canvas_transform",
    "gui_disable_input",
    "process_mode",
    "theme",
];

thread_local!(static SETTINGS_CHANGED: Cell<bool> = const { Cell::new(false) });

pub fn note_settings_changed() {
    SETTINGS_CHANGED.set(true);
}

pub struct Baseline {
    properties: Vec<(Gd<Object>, StringName, Variant)>,
    locale: GString,
    /// `None` in the editor, which would save each change.
    settings: Option<HashMap<GString, Variant>>,
    world: Option<Gd<World3D>>,
}

/// The headless window is 64 by 64 until it is told otherwise.
pub fn size_window() {
    if is_editor_hint() {
        return;
    }
    let length = |name| {
        ProjectSettings::singleton()
            .get_setting_with_override(name)
            .try_to::<i32>()
    };
    if let (Ok(width), Ok(height)) = (
        length("display/window/size/viewport_width"),
        length("display/window/size/viewport_height"),
    ) {
        scene::root().set_size(Vector2i::new(width, height));
    }
}

fn project_settings() -> HashMap<GString, Variant> {
    let (settings, key) = (ProjectSettings::singleton(), "name".to_variant());
    let properties = settings.get_property_list();
    let names = properties
        .iter_shared()
        .filter_map(|property| property.get(&key)?.try_to::<GString>().ok());
    names
        .map(|name| (name.clone(), settings.get_setting(&name)))
        .collect()
}

impl Baseline {
    pub fn take() -> Self {
        // An autoload that switched this off would hide every test's output.
        Engine::singleton().set_print_to_stdout(true);
        let mut owners = vec![
            (Engine::singleton().upcast::<Object>(), ENGINE),
            (scene::tree().upcast(), TREE),
        ];
        let in_game = !is_editor_hint();
        if in_game {
            owners.push((scene::root().upcast(), ROOT));
        }
        let mut properties = Vec::new();
        for (owner, names) in owners {
            properties.extend(
                names
                    .iter()
                    .map(|&name| (owner.clone(), name.into(), owner.get(name))),
            );
        }
        SETTINGS_CHANGED.set(false);
        Self {
            properties,
            locale: TranslationServer::singleton().get_locale(),
            settings: in_game.then(project_settings),
            world: scene::root().get_world_3d().filter(|_| in_game),
        }
    }

    pub fn restore(&mut self) {
        for (owner, name, value) in &mut self.properties {
            if owner.get(&*name) != *value {
                owner.set(&*name, value);
            }
        }
        if TranslationServer::singleton().get_locale() != self.locale {
            TranslationServer::singleton().set_locale(&self.locale);
        }
        if let Some(before) = self.settings.as_ref().filter(|_| SETTINGS_CHANGED.take()) {
            let now = project_settings();
            for name in before
                .keys()
                .chain(now.keys())
                .filter(|name| before.get(name) != now.get(name))
            {
                ProjectSettings::singleton()
                    .set_setting(name, &before.get(name).cloned().unwrap_or_default());
            }
        }
    }

    /// New worlds, since a physics space remembers its bodies' history, and Jolt's results depend on it.
    pub fn renew_worlds(&self) {
        let Some(original) = &self.world else {
            return;
        };
        let mut root = scene::root();
        // Nodes of autoloads leave the old worlds during the swap, so those must outlive it.
        let _old = (root.get_world_3d(), root.get_world_2d());
        let mut world = World3D::new_gd();
        world.set_fallback_environment(original.get_fallback_environment().as_ref());
        world.set_environment(original.get_environment().as_ref());
        root.set_world_3d(&world);
        root.set_world_2d(&World2D::new_gd());
        PhysicsServer2D::singleton().set_active(true);
        PhysicsServer3D::singleton().set_active(true);
    }
}
