//! A node that notes the input that reaches it, in the game and in the editor.

use gdextest::prelude::*;
use godot::classes::window::ContentScaleMode;
use godot::classes::{Button, Input, InputEvent, Window};

#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct Listener {
    pub events: Vec<Gd<InputEvent>>,
    pub unhandled: Vec<Gd<InputEvent>>,
    pub process: Polled,
    pub physics: Polled,
    base: Base<Node>,
}

/// How many times `Input` said each of these about the action `ui_accept`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Polled {
    pub just_pressed: u32,
    pub pressed: u32,
    pub just_released: u32,
}

impl Polled {
    fn ask(&mut self) {
        let input = Input::singleton();
        self.just_pressed += u32::from(input.is_action_just_pressed("ui_accept"));
        self.pressed += u32::from(input.is_action_pressed("ui_accept"));
        self.just_released += u32::from(input.is_action_just_released("ui_accept"));
    }
}

#[godot_api]
impl INode for Listener {
    fn process(&mut self, _delta: f64) {
        self.process.ask();
    }

    fn physics_process(&mut self, _delta: f64) {
        self.physics.ask();
    }

    fn input(&mut self, event: Gd<InputEvent>) {
        self.events.push(event);
    }

    fn unhandled_input(&mut self, event: Gd<InputEvent>) {
        self.unhandled.push(event);
    }
}

impl Listener {
    pub fn all<T: Inherits<InputEvent>>(&self) -> Vec<Gd<T>> {
        self.events.iter().cloned().flat_map(Gd::try_cast).collect()
    }
}

pub fn classes(events: &[Gd<InputEvent>]) -> Vec<String> {
    let classes = events.iter().map(|event| event.get_class().to_string());
    classes.collect()
}

pub fn listen(ctx: &TestContext) -> Gd<Listener> {
    ctx.add_child(Listener::new_alloc())
}

pub fn root(ctx: &TestContext) -> Gd<Window> {
    ctx.tree().get_root().unwrap()
}

/// Makes each unit of the root viewport two pixels of the window.
pub fn stretch_twice(ctx: &TestContext, mode: ContentScaleMode) {
    let mut root = root(ctx);
    let before = (root.get_content_scale_mode(), root.get_content_scale_size());
    let half = root.get_size() / 2;
    root.set_content_scale_mode(mode);
    root.set_content_scale_size(half);
    // Only the game's root is put back.
    ctx.add_teardown(move || {
        root.set_content_scale_mode(before.0);
        root.set_content_scale_size(before.1);
    });
}

/// Of 80 by 40, and outside the tree.
pub fn button_at(x: f32, y: f32) -> Gd<Button> {
    let mut button = Button::new_alloc();
    button.set_name("Play");
    button.set_position(Vector2::new(x, y));
    button.set_size(Vector2::new(80.0, 40.0));
    button
}
