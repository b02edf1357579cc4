//! The extension's entry point.
#![allow(unsafe_code)]

use godot::init::{ExtensionLibrary, InitLevel, InitStage, gdextension};

use crate::engine_abi::{exit, logger};
use crate::{census, driver, link, own_panics, record, render, shutdown, stack};

struct Runtime;

/// The engine loads every extension before it starts any, and a static constructor may crash.
#[cfg(unix)]
#[used]
#[cfg_attr(
    target_vendor = "apple",
    unsafe(link_section = "__DATA,__mod_init_func")
)]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn on_load() {
        if link::take_output() {
            watch_stacks();
        }
    }
    on_load
};

fn watch_stacks() {
    stack::begin();
    stack::dump::on_crash();
}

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
                    watch_stacks();
                    stack::find_engine();
                }
                exit::watch(|is_early| {
                    link::on_exit(is_early);
                    if is_early {
                        stack::dump::at_exit();
                    }
                });
                census::begin();
                logger::install(record::engine_error);
            }
            InitStage::Scene if link::settings().is_some() => {
                link::wait_until_needed();
                stack::scripts::begin();
            }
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
                render::engine_leaks::end();
                shutdown::after_the_tree();
            }
            InitStage::Servers => render::end(),
            InitStage::Scene => {
                shutdown::before_classes_go();
                stack::scripts::end();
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
