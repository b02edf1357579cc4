//! The extension's entry point.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering;

use godot::init::{ExtensionLibrary, InitLevel, InitStage, gdextension};

use crate::engine_abi::{exit, logger};
use crate::{census, driver, link, own_panics, record, shutdown, stack};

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
                if link::is_supervised() {
                    stack::begin();
                }
                exit::watch(|is_early| {
                    link::on_exit(is_early);
                    if is_early {
                        stack::dump_at_exit();
                    }
                });
                census::begin();
                logger::install(record::engine_error);
            }
            InitStage::Scene => stack::scripts::ARE_THERE.store(true, Ordering::SeqCst),
            InitStage::MainLoop => driver::start(),
            _ => {}
        }
    }

    fn on_main_loop_frame() {
        driver::frame_ended();
    }

    fn on_stage_deinit(stage: InitStage) {
        if link::settings().is_none() {
            return;
        }
        shutdown::keep_output_audible();
        match stage {
            InitStage::MainLoop => {
                driver::stop();
                shutdown::after_the_tree();
            }
            InitStage::Scene => {
                shutdown::before_classes_go();
                stack::scripts::ARE_THERE.store(false, Ordering::SeqCst);
            }
            InitStage::Core => {
                exit::stop_watching();
                logger::remove();
                shutdown::report_alive_at_exit();
            }
            _ => {}
        }
    }
}
