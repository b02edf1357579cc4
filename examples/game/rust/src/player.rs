use godot::classes::{CharacterBody2D, ICharacterBody2D, Input};
use godot::prelude::*;

const SPEED: f32 = 200.0;
const JUMP_SPEED: f32 = 350.0;
pub const JUMP_HEIGHT: f32 = JUMP_SPEED * JUMP_SPEED / (2.0 * 980.0);

#[derive(GodotClass)]
#[class(init, base = CharacterBody2D)]
pub struct Player {
    base: Base<CharacterBody2D>,
}

#[godot_api]
impl Player {
    #[signal]
    pub fn collected(value: i32);

    #[signal]
    pub fn landed();

    #[func]
    fn collect(&mut self, value: i32) {
        self.signals().collected().emit(value);
    }
}

#[godot_api]
impl ICharacterBody2D for Player {
    fn physics_process(&mut self, delta: f32) {
        let (input, was_on_floor) = (Input::singleton(), self.base().is_on_floor());
        let mut velocity = self.base().get_velocity() + self.base().get_gravity() * delta;
        velocity.x = input.get_action_strength("right") * SPEED;
        if was_on_floor && input.is_action_just_pressed("jump") {
            velocity.y = -JUMP_SPEED;
        }
        self.base_mut().set_velocity(velocity);
        self.base_mut().move_and_slide();
        if !was_on_floor && self.base().is_on_floor() {
            self.signals().landed().emit();
        }
    }
}
