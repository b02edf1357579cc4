//! The extension's entry point.

use godot::init::{ExtensionLibrary, InitLevel, InitStage, gdextension};

use super::{exit, logger};
use crate::{driver, link};

struct Runtime;

// SAFETY: the runtime keeps gdext's rules; what it does off the main thread is in `logger` and `variants`.
#[gdextension(entry_symbol = gdextest_runtime_init)]
unsafe impl ExtensionLibrary for Runtime {
    fn min_level() -> InitLevel {
        InitLevel::Core
    }

    fn on_stage_init(stage: InitStage) {
        match stage {
            // Before the user's library runs, so that a crash in it is not taken for a missing runtime.
            InitStage::Core if link::connect() => exit::watch(),
            InitStage::Scene => logger::register(),
            InitStage::MainLoop => driver::start(),
            _ => {}
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        match stage {
            InitStage::MainLoop => driver::stop(),
            InitStage::Scene => logger::unregister(),
            InitStage::Core => {
                exit::stop_watching();
                driver::report_remains();
            }
            _ => {}
        }
    }
}
