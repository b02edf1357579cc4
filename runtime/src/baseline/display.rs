//! What a display keeps for the game, and the root window knows nothing of.

use godot::classes::DisplayServer;
use godot::prelude::*;

use super::{Change, Part};
use crate::{input, link};

pub struct Display {
    size: Vector2i,
    /// `None` where the clipboard is the user's.
    clipboard: Option<GString>,
}

impl Display {
    pub fn take() -> Self {
        let server = DisplayServer::singleton();
        let is_private = link::is_supervised() && server.get_name() == "X11";
        Self {
            size: server.window_get_size(),
            clipboard: is_private.then(|| server.clipboard_get()),
        }
    }
}

impl Part for Display {
    fn restore(&mut self) -> Change {
        let (mut server, mut change) = (DisplayServer::singleton(), Change::None);
        if server.window_get_size() != self.size {
            server.window_set_size(self.size);
            change = Change::Undone;
        }
        if let Some(text) = self
            .clipboard
            .as_ref()
            .filter(|text| server.clipboard_get() != **text)
        {
            server.clipboard_set(text);
            change = Change::Undone;
        }
        // A game moves the pointer by warping it, and by capturing it.
        input::move_pointer(Vector2::ZERO);
        change
    }
}
