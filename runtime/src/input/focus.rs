//! Who gets the next event. A click may open a menu or a dialog of the editor's or of an autoload's,
//! which would outlive the test and take the next one's input.

use godot::classes::{Control, Window};

use crate::{objects, scene};

pub struct Focus {
    open_windows: Vec<u64>,
    control: Option<u64>,
}

impl Focus {
    pub fn now() -> Self {
        let root = scene::root();
        let windows = root.get_embedded_subwindows();
        Self {
            open_windows: (windows.iter_shared().map(|window| objects::id(&window))).collect(),
            control: (root.gui_get_focus_owner()).map(|control| objects::id(&control)),
        }
    }

    pub fn restore(&self) {
        let opened = Self::now().open_windows.into_iter().rev();
        let opened = opened.filter(|id| !self.open_windows.contains(id));
        for mut window in opened.flat_map(objects::find::<Window>) {
            window.hide();
        }
        if Self::now().control == self.control {
            return;
        }
        let control = self
            .control
            .and_then(|id| objects::find::<Control>(id).ok());
        scene::root().gui_release_focus();
        if let Some(mut control) = control.filter(|control| control.is_visible_in_tree()) {
            control.grab_focus();
        }
    }
}
