//! Coin Run: a character that runs, jumps and collects coins.

mod player;
#[cfg(feature = "gdextest")]
mod tests;

use std::sync::Mutex;

use godot::classes::{EditorPlugin, IEditorPlugin};
use godot::init::{InitLevel, InitStage};
use godot::prelude::*;

/// The stages that the engine has taken this library through.
pub static STAGES: Mutex<Vec<InitStage>> = Mutex::new(Vec::new());

struct CoinRun;

#[gdextension(entry_symbol = coin_run_init)]
unsafe impl ExtensionLibrary for CoinRun {
    fn min_level() -> InitLevel {
        InitLevel::Servers
    }

    fn on_stage_init(stage: InitStage) {
        STAGES.lock().unwrap().push(stage);
    }
}

/// Tells the editor's other plugins how high a player jumps.
#[derive(GodotClass)]
#[class(tool, init, base = EditorPlugin)]
pub struct JumpGuide {
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for JumpGuide {
    fn enter_tree(&mut self) {
        let mut editor = godot::classes::EditorInterface::singleton();
        editor.set_meta("jump_height", &player::JUMP_HEIGHT.to_variant());
    }
}
