//! What the headless engine gets wrong, and the hint for a failed test that has used it.

use crate::failure::{Failure, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    DrawnFrames,
    Pixels,
    RenderingDevice,
    Notifiers,
    MultiMeshes,
    Particles,
    MouseMode,
    Clipboard,
}

/// What gives a need away in source code of any of the three languages.
const WORDS: [(Need, &[&str]); 8] = [
    (
        Need::DrawnFrames,
        &["frame_post_draw", "frame_pre_draw", "get_frames_drawn"],
    ),
    (
        Need::Pixels,
        &["get_texture().get_image(", "get_texture()->get_image("],
    ),
    (
        Need::RenderingDevice,
        &["get_rendering_device", "create_local_rendering_device"],
    ),
    (
        Need::Notifiers,
        &[
            "VisibleOnScreen",
            "is_on_screen",
            "screen_exited",
            "screen_entered",
        ],
    ),
    (
        Need::MultiMeshes,
        &[
            "get_instance_transform",
            "get_instance_color",
            "get_instance_custom_data",
        ],
    ),
    (Need::Particles, &["capture_aabb", "capture_rect"]),
    (Need::MouseMode, &["MOUSE_MODE_", "MouseMode::"]),
    (Need::Clipboard, &["clipboard_get", "clipboard_has"]),
];

impl Need {
    pub fn in_source(text: &str) -> Option<Self> {
        let is_used = |(_, words): &&(Self, &[&str])| words.iter().any(|word| text.contains(word));
        WORDS.iter().find(is_used).map(|(need, _)| *need)
    }

    /// For the engine's own source file that raised an error.
    pub fn of_error_in(file: &str) -> Option<Self> {
        (file.contains("rendering/dummy/storage/texture_storage")).then_some(Self::Pixels)
    }

    fn flaw(self) -> &'static str {
        match self {
            Self::DrawnFrames => "no frame is drawn, so `frame_post_draw` never comes",
            Self::Pixels => "a viewport has no image",
            Self::RenderingDevice => "there is no RenderingDevice",
            Self::Notifiers => "a VisibleOnScreenNotifier never fires",
            Self::MultiMeshes => "a MultiMesh keeps nothing of its instances",
            Self::Particles => "GPU particles do not move",
            Self::MouseMode => "the mouse cannot be captured or hidden",
            Self::Clipboard => "the clipboard stays empty",
        }
    }

    pub fn hint(self, remedy: Remedy) -> Failure {
        let remedy = match remedy {
            Remedy::Tag => "tag the test `render`",
            Remedy::ListScript => "add its script to `render` in [gdextest.suites]",
            Remedy::RenderAll => "set `host.mode = \"render\"`",
        };
        let message = format!(
            "this ran in the headless engine, where {}. If it needs a renderer, {remedy}",
            self.flaw()
        );
        Failure::nowhere(Kind::Headless, message)
    }
}

/// How the user gets a renderer for what failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    Tag,
    /// For a test of GUT or gdUnit4.
    ListScript,
    /// For a failure outside the tests.
    RenderAll,
}
