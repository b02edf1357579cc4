//! Gives each test new worlds, since a physics space remembers its bodies' history, and Jolt's
//! results depend on it.

use godot::classes::{
    Engine, PhysicsServer2D, PhysicsServer3D, RenderingServer, Viewport, World2D, World3D,
};
use godot::prelude::*;

use crate::scene;

/// A navigation map's settings, by the name after `map_get_` and `map_set_`.
const MAP_SETTINGS: &[&str] = &[
    "cell_size",
    "cell_height",
    "edge_connection_margin",
    "link_connection_radius",
    "merge_rasterizer_cell_scale",
    "up",
    "use_async_iterations",
    "use_edge_connections",
];
const MAP_MEMBERS: [&str; 4] = ["region", "link", "agent", "obstacle"];
/// Gravity, its direction, and the two kinds of damping, as the physics servers number them.
const AREA_PARAMETERS: [i32; 4] = [1, 2, 6, 8];

/// The services of the 2D or the 3D world, as start-up left them.
struct Services {
    physics: Gd<Object>,
    navigation: Gd<Object>,
    /// Those that differ from a new world's.
    area_parameters: Vec<(i32, Variant)>,
    /// `None` when start-up made no use of navigation.
    map_settings: Option<Vec<(String, Variant)>>,
}

pub struct Worlds {
    original: Option<Gd<World3D>>,
    services: Vec<Services>,
}

/// In the order of `Worlds::services`.
fn current() -> [Option<Gd<Object>>; 2] {
    let root = scene::root();
    [
        root.get_world_2d().map(Gd::upcast),
        root.get_world_3d().map(Gd::upcast),
    ]
}

/// An autoload's popup or SubViewport shares the root's 3D world, and the engine leaves it drawing the old one.
fn point_viewports_at_their_worlds() {
    let root = scene::root();
    let found = root
        .find_children_ex("*")
        .type_("Viewport")
        .owned(false)
        .done();
    for viewport in found.iter_shared().flat_map(Gd::try_cast::<Viewport>) {
        if let Some(world) = viewport.find_world_3d() {
            RenderingServer::singleton()
                .viewport_set_scenario(viewport.get_viewport_rid(), world.get_scenario());
        }
    }
}

impl Worlds {
    pub fn take() -> Self {
        let blank: [Gd<Object>; 2] = [World2D::new_gd().upcast(), World3D::new_gd().upcast()];
        let worlds = ["2D", "3D"].into_iter().zip(current()).zip(blank);
        let services =
            worlds.map_while(|((kind, world), blank)| Services::take(kind, &world?, &blank));
        Self {
            original: scene::root().get_world_3d(),
            services: services.collect(),
        }
    }

    pub fn renew(&self) {
        let mut root = scene::root();
        // Nodes of autoloads leave the old worlds during the swap, so those must outlive it.
        let old = current();
        let mut world = World3D::new_gd();
        if let Some(original) = &self.original {
            world.set_fallback_environment(original.get_fallback_environment().as_ref());
            world.set_environment(original.get_environment().as_ref());
        }
        root.set_world_3d(&world);
        point_viewports_at_their_worlds();
        root.set_world_2d(&World2D::new_gd());
        for ((services, old), new) in self.services.iter().zip(old).zip(current()) {
            if let Some((old, new)) = old.zip(new) {
                services.carry_over(&old, &new);
            }
        }
        PhysicsServer2D::singleton().set_active(true);
        PhysicsServer3D::singleton().set_active(true);
    }
}

impl Services {
    fn take(kind: &str, world: &Gd<Object>, blank: &Gd<Object>) -> Option<Self> {
        let server = |name| Engine::singleton().get_singleton(&format!("{name}Server{kind}"));
        let (mut physics, mut navigation) = (server("Physics")?, server("Navigation")?);
        let differing = |parameter: i32| {
            let [own, usual] = [world, blank].map(|world| {
                physics.call("area_get_param", vslice![world.get("space"), parameter])
            });
            (own != usual).then_some((parameter, own))
        };
        let area_parameters = AREA_PARAMETERS.into_iter().filter_map(differing).collect();
        // A world makes its map only when it is asked for one.
        let has_map = navigation.call("get_maps", &[]).booleanize();
        let setting = |name: &&str| {
            let getter = format!("map_get_{name}");
            let exists = navigation.has_method(&getter);
            let value = exists.then(|| navigation.call(&getter, &[world.get("navigation_map")]))?;
            Some((format!("map_set_{name}"), value))
        };
        let map_settings = has_map.then(|| MAP_SETTINGS.iter().filter_map(setting).collect());
        Some(Self {
            physics,
            navigation,
            area_parameters,
            map_settings,
        })
    }

    /// Bodies and areas follow their nodes into a new world by themselves. Navigation does not.
    fn carry_over(&self, old: &Gd<Object>, new: &Gd<Object>) {
        let (mut physics, mut navigation) = (self.physics.clone(), self.navigation.clone());
        navigation.call("set_active", vslice![true]);
        for (parameter, value) in &self.area_parameters {
            physics.call(
                "area_set_param",
                vslice![new.get("space"), *parameter, value.clone()],
            );
        }
        if self.map_settings.is_none() && !navigation.call("get_maps", &[]).booleanize() {
            return;
        }
        let old = [old.get("navigation_map")];
        let members = MAP_MEMBERS.map(|kind| {
            let members = navigation.call(&format!("map_get_{kind}s"), &old);
            (kind, members.try_to::<Array<Rid>>().unwrap_or_default())
        });
        let has_members = members.iter().any(|(_, members)| !members.is_empty());
        if self.map_settings.is_none() && !has_members {
            return;
        }
        let map = new.get("navigation_map");
        for (kind, members) in members {
            for member in members.iter_shared() {
                navigation.call(&format!("{kind}_set_map"), vslice![member, map]);
            }
        }
        let mut apply_settings = |is_async: bool| {
            for (setter, value) in self.map_settings.iter().flatten() {
                navigation.call(setter, vslice![map, value.clone()]);
            }
            if !is_async {
                navigation.call("map_set_use_async_iterations", vslice![map, false]);
                navigation.call("map_force_update", vslice![map]);
            }
        };
        // The game's map is ready by now, so the test's must be from its first line.
        if has_members {
            apply_settings(false);
        }
        apply_settings(true);
    }
}
