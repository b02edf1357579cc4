//! Fires the shortcuts of Buttons for an action that is pressed by name.
//!
//! A viewport offers only keys, gamepad buttons and `InputEventShortcut` to shortcuts, which come after
//! the GUI and before `_unhandled_input`. So while the action is sent, a node of ours is the first to
//! get it unhandled, and sends an `InputEventShortcut`. A Button that takes that has handled the action.

use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::{BaseButton, InputEvent, InputEventShortcut, Shortcut};
use godot::prelude::*;

use crate::{objects, scene};

#[derive(GodotClass)]
#[class(no_init, tool, internal, base = Node)]
struct GdextestShortcutRelay {
    /// `None` once it has been relayed.
    action: Option<Gd<InputEvent>>,
    shortcut: Gd<Shortcut>,
    base: Base<Node>,
}

#[godot_api]
impl INode for GdextestShortcutRelay {
    fn unhandled_input(&mut self, event: Gd<InputEvent>) {
        if self.action.take_if(|action| *action == event).is_none() {
            return;
        }
        let mut relayed = InputEventShortcut::new_gd();
        relayed.set_shortcut(&self.shortcut);
        // Lets the engine call this node again, with the event that it sends.
        let node = self.base_mut();
        if let Some(mut viewport) = node.get_viewport() {
            viewport.push_input(&relayed);
        }
    }
}

pub fn fire_during(action: &Gd<InputEvent>, send: impl FnOnce()) {
    let root = scene::root();
    let buttons = root.find_children_ex("*").type_("BaseButton").owned(false);
    let mut buttons: Vec<Gd<BaseButton>> = (buttons.done().iter_shared())
        .flat_map(Gd::try_cast)
        .collect();
    // The last node hears an event first, and the engine prefers a Button that has a context.
    buttons.sort_by_key(|button| button.get_shortcut_context().is_some());
    let relays: Vec<u64> = (buttons.iter())
        .filter_map(|button| add_relay(button, action))
        .collect();
    send();
    // A Button's handler may have freed a viewport, and the relay with it.
    (relays.into_iter().flat_map(objects::find::<Node>)).for_each(Gd::free);
}

fn add_relay(button: &Gd<BaseButton>, action: &Gd<InputEvent>) -> Option<u64> {
    let shortcut = button.get_shortcut().filter(|shortcut| {
        shortcut.matches_event(action) && button.is_visible_in_tree() && !button.is_disabled()
    })?;
    let mut viewport = button.get_viewport()?;
    let mut relay = Gd::from_init_fn(|base| GdextestShortcutRelay {
        action: Some(action.clone()),
        shortcut,
        base,
    });
    relay.set_process_mode(ProcessMode::ALWAYS);
    (viewport.add_child_ex(&relay).internal(InternalMode::BACK)).done();
    Some(objects::id(&relay))
}
