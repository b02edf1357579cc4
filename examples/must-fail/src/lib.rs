//! Tests that must fail, and between them tests that must still pass. `outcomes.tsv` says how each ends.

use godot::prelude::*;

struct MustFail;

#[gdextension]
unsafe impl ExtensionLibrary for MustFail {}

/// Panics in the callback that it is told to.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct Bomb {
    pub fuse: &'static str,
    base: Base<Node>,
}

#[godot_api]
impl Bomb {
    #[func]
    fn explode(&self) {
        panic!("boom in a func");
    }
}

#[godot_api]
impl INode for Bomb {
    fn ready(&mut self) {
        assert!(self.fuse != "ready", "boom in ready");
    }

    fn process(&mut self, _delta: f64) {
        assert!(self.fuse != "process", "boom in process");
    }
}

#[cfg(feature = "gdextest")]
mod checks;
#[cfg(feature = "gdextest")]
mod errors;
#[cfg(feature = "gdextest")]
mod faults;
#[cfg(feature = "gdextest")]
mod input;
#[cfg(feature = "gdextest")]
mod leaks;
#[cfg(feature = "gdextest")]
mod panics;
#[cfg(feature = "gdextest")]
mod waits;
