//! Each case checks that it starts clean and then spoils all it can, so any order proves the point.

use gdextest::prelude::*;
use godot::classes::physics_server_3d::AreaParameter;
use godot::classes::{
    Engine, Input, InputEventJoypadButton, InputEventKey, PhysicsServer3D, ProjectSettings,
    TranslationServer,
};
use godot::global::JoyButton;

use crate::Probe;

#[gdextest::test(cases(first(), second(), third()))]
async fn nothing_reaches_the_next_test(ctx: &TestContext) {
    let (mut engine, mut input, mut tree) = (Engine::singleton(), Input::singleton(), ctx.tree());
    let (mut root, mut settings) = (tree.get_root().unwrap(), ProjectSettings::singleton());
    let space = root.get_world_3d().unwrap().get_space();
    let probe = ctx.add_child(Probe::new_alloc());

    expect!(!input.is_anything_pressed());
    expect!(!input.is_action_just_released("ui_left"));
    expect!(!tree.is_paused() && tree.get_processed_tweens().is_empty());
    expect!(engine.is_printing_error_messages() && engine.is_printing_to_stdout());
    expect_eq!(
        (
            engine.get_time_scale(),
            engine.get_physics_ticks_per_second()
        ),
        (1.0, 60)
    );
    expect_near!(root.get_process_delta_time(), 1.0 / 60.0, 1e-6);
    expect_eq!(root.get_size(), Vector2i::new(1152, 648));
    expect_eq!(tree.get_current_scene().unwrap().get_child_count(), 0);
    expect!(!settings.has_setting("tour/spoiled"));
    expect_eq!(
        settings.get_setting("physics/2d/default_gravity"),
        980.0.to_variant()
    );
    expect_str_ne!(TranslationServer::singleton().get_locale(), "fi");
    expect_near!(
        PhysicsServer3D::singleton()
            .area_get_param(space, AreaParameter::GRAVITY)
            .to::<f32>(),
        9.8,
        0.001
    );
    ctx.frames(5).await;
    expect_eq!(
        (probe.bind().physics_steps, probe.bind().events.len()),
        (5, 0)
    );

    ctx.input().press_key(Key::A);
    ctx.input().press_action("ui_left");
    ctx.input().press_mouse(MouseButton::LEFT);
    input.action_press("ui_up");
    let (mut key, mut pad) = (InputEventKey::new_gd(), InputEventJoypadButton::new_gd());
    key.set_physical_keycode(Key::B);
    key.set_pressed(true);
    pad.set_button_index(JoyButton::X);
    pad.set_pressed(true);
    input.parse_input_event(&key);
    input.parse_input_event(&pad);
    tree.create_tween().unwrap().tween_interval(100.0);
    tree.get_current_scene()
        .unwrap()
        .add_child(&Node::new_alloc());
    settings.set_setting("tour/spoiled", &true.to_variant());
    settings.set_setting("physics/2d/default_gravity", &1.0.to_variant());
    TranslationServer::singleton().set_locale("fi");
    PhysicsServer3D::singleton().area_set_param(space, AreaParameter::GRAVITY, &1.0.to_variant());
    root.set_size(Vector2i::new(100, 100));
    engine.set_time_scale(3.0);
    engine.set_physics_ticks_per_second(25);
    ctx.frames(3).await;
    tree.set_pause(true);
    engine.set_print_error_messages(false);
    engine.set_print_to_stdout(false);
}
