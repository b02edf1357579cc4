//! What the runtime does for an engine that draws, and for a test that would need one.

pub mod engine_leaks;
pub mod failed_scene;
pub mod pixels;
pub mod screenshot;

use std::cell::Cell;

use gdextest_protocol::wire::{Message, Unusable};
use godot::classes::rendering_server::ViewportUpdateMode;
use godot::classes::{DisplayServer, ProjectSettings, RenderingServer};
use godot::init::is_editor_hint;
use godot::prelude::*;

use crate::{engine_version, link, scene};

/// Shaders' `TIME` starts again from 0 when it reaches this.
const TIME_ROLLOVER: &str = "rendering/limits/time/time_rollover_secs";

thread_local!(static DRAWS: Cell<Option<bool>> = const { Cell::new(None) });

pub fn is_on() -> bool {
    DRAWS.get() == Some(true)
}

/// Once the engine has made its display. Gives false if it has not got the renderer that the run needs.
pub fn begin() -> bool {
    DRAWS.set(Some(DisplayServer::singleton().get_name() != "headless"));
    let Some(wanted) = link::rendering_method() else {
        return true;
    };
    // Without Vulkan it falls back to OpenGL, with no more than a warning.
    if !is_on() || RenderingServer::singleton().get_current_rendering_method() != wanted {
        refuse(wanted);
        return false;
    }
    engine_leaks::watch();
    link::send_now(Message::Draws(name().unwrap_or_default()));
    true
}

/// An engine that cannot open a window shuts its extensions down before `begin`.
pub fn end() {
    if let (None, Some(wanted)) = (DRAWS.get(), link::rendering_method()) {
        refuse(wanted);
    }
}

fn refuse(method: &str) {
    link::send_now(Message::Unusable(Unusable::NoRenderer(method.to_owned())));
}

/// The editor's first scan would wait for each of its frames, and for their shaders.
pub fn pause_editor(is_paused: bool) {
    if is_on() && is_editor_hint() {
        RenderingServer::singleton().set_render_loop_enabled(!is_paused);
    }
}

/// All that we know of what decides a picture's pixels.
pub fn name() -> Option<String> {
    let server = is_on().then(RenderingServer::singleton)?;
    Some(format!(
        "{}, {} {}, {}, Godot {}",
        server.get_current_rendering_method(),
        server.get_current_rendering_driver_name(),
        server.get_video_adapter_api_version(),
        server.get_video_adapter_name(),
        engine_version::number(),
    ))
}

/// Sets shaders' `TIME` to 0, so that a test's pictures do not depend on how long earlier tests ran.
/// The engine has no call for that, so it draws nothing, once, with a rollover of next to nothing.
pub fn reset_shader_time() {
    if !is_on() || is_editor_hint() {
        return;
    }
    let (mut settings, mut server) = (ProjectSettings::singleton(), RenderingServer::singleton());
    let (rollover, window) = (
        settings.get_setting(TIME_ROLLOVER),
        scene::root().get_viewport_rid(),
    );
    let mode = server.viewport_get_update_mode(window);
    settings.set_setting(TIME_ROLLOVER, &1e-30.to_variant());
    server.viewport_set_update_mode(window, ViewportUpdateMode::DISABLED);
    server.force_draw_ex().swap_buffers(false).done();
    server.viewport_set_update_mode(window, mode);
    // With a thread of its own, the renderer reads the setting later.
    server.force_sync();
    settings.set_setting(TIME_ROLLOVER, &rollover);
}
