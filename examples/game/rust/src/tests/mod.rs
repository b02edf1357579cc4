mod looks;

use gdextest::prelude::*;
use godot::classes::{
    Button, Control, EditorInterface, FileAccess, GDScript, Label, ProjectSettings, Sprite2D,
};
use godot::init::InitStage;

use crate::player::{JUMP_HEIGHT, Player};

async fn player_on_the_ground(ctx: &TestContext) -> Gd<Player> {
    let level = ctx.mount_scene::<Node2D>("res://level.tscn");
    let player = level.get_node_as::<Player>("Player");
    ctx.signal(&player, "landed").await;
    player
}

#[gdextest::test]
async fn running_right_collects_the_coin(ctx: &TestContext) {
    let player = player_on_the_ground(ctx).await;
    let collected = ctx.signals().watch(&player, "collected");
    ctx.input().press_key(Key::D);
    ctx.seconds(1.5).await;
    expect_eq!(collected.history(), [[5.to_variant()]]);
}

#[gdextest::test]
async fn a_jump_is_as_high_as_promised(ctx: &TestContext) {
    let player = player_on_the_ground(ctx).await;
    let ground = player.get_position().y;
    ctx.input().press_action("jump");
    ctx.physics_frames(1).await;
    ctx.until(|| player.get_velocity().y >= 0.0).await;
    expect_near!(ground - player.get_position().y, JUMP_HEIGHT, 4.0);
}

#[gdextest::test]
async fn play_starts_the_level_and_it_can_be_reloaded(ctx: &TestContext) {
    let menu_script = load::<GDScript>("res://menu.gd");
    let shown_before = menu_script.get("times_shown").to::<i32>();
    expect_eq!(shown_before, 0, "the main scene must not have started");

    let menu = ctx.mount_scene::<Control>("res://menu.tscn");
    expect_str_eq!(menu.get_path(), "/root/Menu");
    ctx.frames(1).await;
    expect_eq!(menu.get_size(), Vector2::new(640.0, 360.0));
    ctx.input().click(&menu.get_node_as::<Button>("Play"));
    ctx.signal(&ctx.tree(), "scene_changed").await;
    let first = ctx.tree().get_current_scene().unwrap();
    expect_str_eq!(first.get_name(), "Level");

    ctx.tree().reload_current_scene();
    ctx.signal(&ctx.tree(), "scene_changed").await;
    expect!(!first.is_instance_valid());
    // A change that is still on its way is cleaned up too.
    ctx.tree().reload_current_scene();
}

#[gdextest::test]
fn the_project_is_all_there(ctx: &TestContext) {
    let level = ctx.instantiate::<Node2D>("uid://cn4level0001");
    let texture = level
        .get_node_as::<Sprite2D>("Coin/Sprite")
        .get_texture()
        .unwrap();
    expect_eq!(texture.get_size(), Vector2::new(16.0, 16.0));
    expect!(ctx.tree().get_root().unwrap().has_node("Score"));
    let settings = ProjectSettings::singleton();
    expect_str_eq!(
        settings.get_setting("application/run/main_scene"),
        "res://menu.tscn"
    );
    expect_str_eq!(settings.get_global_class_list().at(0).at("class"), "Coin");
}

#[gdextest::test]
fn the_library_gets_every_initialization_level() {
    let stages = [
        InitStage::Core,
        InitStage::Servers,
        InitStage::Scene,
        InitStage::Editor,
        InitStage::MainLoop,
    ];
    expect_eq!(*crate::STAGES.lock().unwrap(), stages);
}

#[gdextest::test]
fn files_written_by_an_earlier_run_are_gone() {
    for path in ["user://save.txt", "res://note.txt"] {
        expect!(!FileAccess::file_exists(path), "{path}");
        FileAccess::open(path, godot::classes::file_access::ModeFlags::WRITE)
            .unwrap()
            .store_string("saved");
    }
}

#[gdextest::test(tags(editor))]
async fn the_plugins_are_alive_in_the_editor(ctx: &TestContext) {
    let mut editor = EditorInterface::singleton();
    expect_near!(
        editor.get_meta("jump_height").to::<f32>(),
        JUMP_HEIGHT,
        0.01
    );
    let label = editor
        .get_base_control()
        .unwrap()
        .find_child_ex("CoinCount")
        .owned(false)
        .done()
        .unwrap();
    editor.open_scene_from_path("res://level.tscn");
    ctx.frames(5).await;
    expect_str_eq!(label.cast::<Label>().get_text(), "Coins: 1");
}
