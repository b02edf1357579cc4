//! The extension's entry point.
#![allow(unsafe_code)]

use gdextest_protocol::wire::Message;
use godot::init::{ExtensionLibrary, InitLevel, InitStage, gdextension};

use crate::engine_abi::{exit, logger};
use crate::{driver, link, own_panics};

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
            InitStage::Core if link::connect() => {
                own_panics::watch();
                exit::watch(|| link::send_now(Message::ExitCalled));
            }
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
                driver::report_alive_at_exit();
            }
            _ => {}
        }
    }
}
