//! A small extension, and passing tests that use every part of the SDK. The manual's examples come from here.

use godot::prelude::*;

struct Tour;

#[gdextension]
unsafe impl ExtensionLibrary for Tour {}

#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct Counter {
    value: i32,
    base: Base<RefCounted>,
}

#[godot_api]
impl Counter {
    #[signal]
    pub fn bumped(value: i32);

    #[func]
    pub fn bump(&mut self) -> i32 {
        self.value += 1;
        let value = self.value;
        self.signals().bumped().emit(value);
        value
    }

    #[func]
    pub fn divide(&self, by: i32) -> i32 {
        assert!(by != 0, "cannot divide by zero");
        self.value / by
    }
}

/// Counts what the engine does to it.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct Probe {
    pub frames: u32,
    pub physics_steps: u32,
    pub events: Vec<String>,
    base: Base<Node>,
}

#[godot_api]
impl INode for Probe {
    fn process(&mut self, _delta: f64) {
        self.frames += 1;
    }

    fn physics_process(&mut self, _delta: f64) {
        self.physics_steps += 1;
    }

    fn input(&mut self, event: Gd<godot::classes::InputEvent>) {
        self.events.push(event.get_class().to_string());
    }
}

#[cfg(feature = "gdextest")]
mod tests;

#[cfg(feature = "gdextest")]
#[gdextest::test]
fn a_test_at_the_root_has_the_crate_as_its_suite() {
    assert_eq!(module_path!(), "tour");
}
