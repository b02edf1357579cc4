//! A test's result is its own, whatever ran before it.

use std::collections::BTreeSet;

use crate::ran::Ran;
use crate::sandbox::Sandbox;

/// A game with something of every kind that a test can disturb. `state` shows all of it.
const GAME: &str = r#"extends Node
var first_scene
var calls := 0
var kept := []
var items := range(9).map(func(_number): return RefCounted.new())
var timer := Timer.new()
var region := NavigationRegion2D.new()
func _ready():
	first_scene = get_tree().current_scene
	region.navigation_polygon = NavigationPolygon.new()
	region.navigation_polygon.vertices = [Vector2(0, 0), Vector2(90, 0), Vector2(90, 90), Vector2(0, 90)]
	region.navigation_polygon.add_polygon([0, 1, 2, 3])
	add_child(region)
	add_child(timer)
	timer.timeout.connect(count)
	for holder in [StaticBody2D.new(), Area2D.new()]:
		holder.add_child(CollisionShape2D.new())
		holder.get_child(0).shape = CircleShape2D.new()
		add_child(holder)
	PhysicsServer2D.area_set_param(get_viewport().world_2d.space, PhysicsServer2D.AREA_PARAM_GRAVITY, 500.0)
	ProjectSettings.set_setting("game/levels", [1])
	ProjectSettings.set_setting("game/names", PackedStringArray(["a"]))
	save("user://settings", "old")
	while true: await get_tree().create_timer(0.1).timeout
func _process(_delta): get_tree().current_scene.get_name()
func _exit_tree(): kept.clear()
func save(path, text): FileAccess.open(path, FileAccess.WRITE).store_string(text)
func count(): calls += 1
func count_later():
	await get_tree().create_timer(0.3).timeout
	count()
func port() -> int: return int(OS.get_environment("PUPPET_PORT")) + OS.get_process_id() % 2000
func serve():
	kept.append(ENetMultiplayerPeer.new())
	kept[-1].set_bind_ip("127.0.0.1")
	kept[-1].create_server(port())
	multiplayer.multiplayer_peer = kept.pop_back()
func state() -> String:
	var root := get_tree().root
	var query := PhysicsPointQueryParameters2D.new()
	query.collide_with_areas = true
	return str([
		is_physics_processing(), ResourceLoader.load_threaded_get_status("res://data.json"),
		calls, first_scene.get_child_count(), get_tree().current_scene.name, get_tree().current_scene.get_child_count(),
		root.get_children().map(func(node): return node.name), root.get_meta_list(), Engine.get_meta_list(),
		root.title, root.snap_2d_transforms_to_pixel, root.size, get_tree().auto_accept_quit, get_tree().paused, Engine.time_scale,
		hash(InputMap.get_actions()), InputMap.action_get_events("ui_accept").map(func(event): return event.as_text()),
		InputMap.action_get_deadzone("ui_left"), Input.use_accumulated_input, Input.emulate_touch_from_mouse, Input.get_gravity(),
		AudioServer.bus_count, AudioServer.get_bus_volume_db(0), AudioServer.get_bus_effect_count(0), AudioServer.playback_speed_scale,
		TranslationServer.get_locale(), tr("hello"), TranslationServer.pseudolocalization_enabled,
		multiplayer.multiplayer_peer.get_class(), multiplayer.server_relay, PacketPeerUDP.new().bind(port(), "127.0.0.1"),
		ProjectSettings.get_setting("game/levels"), ProjectSettings.get_setting("game/names"), ProjectSettings.has_setting("game/new"),
		OS.get_environment("DISTURBED"), OS.low_processor_usage_mode, ThemeDB.fallback_font_size, XRServer.world_scale,
		ThemeDB.get_default_theme().default_font_size, RenderingServer.get_default_clear_color(), Performance.get_custom_monitor_names(),
		DirAccess.get_files_at("res://"), DirAccess.get_files_at("user://"), DirAccess.dir_exists_absolute("user://saves"),
		FileAccess.get_file_as_string("user://settings"), FileAccess.get_file_as_string("res://data.json"),
		NavigationServer2D.map_get_path(root.world_2d.navigation_map, Vector2(10, 20), Vector2(80, 20), true),
		root.world_2d.direct_space_state.intersect_point(query).size(),
		PhysicsServer2D.area_get_param(root.world_2d.space, PhysicsServer2D.AREA_PARAM_GRAVITY),
	])
"#;

/// Each is put back in the same process.
const PUT_BACK: &[&str] = &[
    "InputMap.add_action('dash')",
    "InputMap.erase_action('ui_up')",
    "InputMap.action_erase_events('ui_accept')",
    "InputMap.action_set_deadzone('ui_left', 0.9)",
    "Input.use_accumulated_input = false",
    "Input.emulate_touch_from_mouse = true",
    "Input.set_gravity(Vector3.UP)",
    "AudioServer.add_bus()",
    "AudioServer.set_bus_volume_db(0, -9)",
    "AudioServer.add_bus_effect(0, AudioEffectAmplify.new())",
    "AudioServer.playback_speed_scale = 2",
    "TranslationServer.set_locale('fi')",
    "TranslationServer.pseudolocalization_enabled = true",
    "serve()",
    "multiplayer.server_relay = false",
    "ProjectSettings.get_setting('game/levels').append(2)",
    "ProjectSettings.get_setting('game/names').append('b')",
    "ProjectSettings.set_setting('game/new', 1)",
    "get_tree().root.title = 'other'",
    "get_tree().root.snap_2d_transforms_to_pixel = true",
    "get_tree().root.size = Vector2i(300, 200)",
    "get_tree().root.move_child(self, -1)",
    "get_tree().root.set_meta('level', 2)",
    "get_tree().auto_accept_quit = false",
    "get_tree().paused = true",
    "get_tree().current_scene.add_child(Node.new())",
    "first_scene.add_child(Node.new())",
    "Engine.set_meta('level', 2)",
    "Engine.time_scale = 3",
    "OS.set_environment('DISTURBED', 'yes')",
    "OS.low_processor_usage_mode = true",
    "ThemeDB.fallback_font_size = 40",
    "XRServer.world_scale = 2",
    "RenderingServer.set_default_clear_color(Color.RED)",
    "PhysicsServer2D.area_set_param(get_viewport().world_2d.space, PhysicsServer2D.AREA_PARAM_GRAVITY, 1.0)",
    "save('res://made', '')",
    "save('user://made', '')",
    "DirAccess.make_dir_absolute('user://saves'); save('user://saves/one', '')",
];

/// After each, the process is replaced.
const LASTING: &[&str] = &[
    "InputMap.action_get_events('ui_accept')[0].keycode = KEY_Z",
    "var words := Translation.new(); words.add_message('hello', 'hei'); TranslationServer.add_translation(words)",
    "ThemeDB.get_default_theme().default_font_size = 40",
    "Performance.add_custom_monitor('game/calls', count)",
    "kept.append(PacketPeerUDP.new()); kept[-1].bind(port(), '127.0.0.1')",
    "save('user://settings', 'new')",
    "DirAccess.remove_absolute('user://settings')",
    "save('res://data.json', '2')",
    "count_later()",
    "items.clear(); count_later()",
    "timer.start(0.3)",
    "set_physics_process(true)",
    "ResourceLoader.load_threaded_request('res://data.json')",
    "get_tree().create_timer(0.3).timeout.connect(count); get_tree().create_timer(0.3).timeout.connect(count)",
    "create_tween().tween_callback(count).set_delay(0.3)",
    "get_tree().physics_frame.connect(func(): if Engine.get_physics_frames() % 20 == 0: count())",
];

const DISTURBERS: &str = r#"
async fn disturb(ctx: &TestContext, number: i32) {
    let mut game = ctx.tree().get_root().unwrap().get_node_as::<Node>("Auto");
    let mut state = { let mut game = game.clone(); move || game.call("state", &[]).to_string() };
    ctx.seconds(0.5).await;
    let before = state();
    println!("{before} {}", std::env::current_dir().unwrap().join("project.godot").exists());
    println!("process {}", std::process::id());
    game.call(&format!("disturb_{number}"), &[]);
    if std::env::var_os("PUPPET_PROVE").is_some() {
        ctx.frames(40).await;
        expect_ne!(state(), before);
    }
    std::env::set_current_dir("/").unwrap();
}
"#;

fn printed(ran: &Ran, is_process: bool) -> BTreeSet<String> {
    let lines = ran.results().flat_map(|(id, _)| ran.output(&id).lines());
    let lines = lines.filter(|line| line.starts_with("process ") == is_process);
    lines.map(str::to_owned).collect()
}

#[test]
fn tests_that_disturb_the_engine_find_it_alike_in_any_order() {
    let (mut script, mut tests) = (GAME.to_owned(), DISTURBERS.to_owned());
    for (number, line) in PUT_BACK.iter().chain(LASTING).enumerate() {
        let tag = if number < PUT_BACK.len() {
            "put_back"
        } else {
            "lasting"
        };
        script += &format!("func disturb_{number}():\n\t{line}\n");
        tests += &format!(
            "mod s{number} {{ use super::*; #[gdextest::test(tags({tag}))] async fn t(ctx: &TestContext) {{ disturb(ctx, {number}).await }} }}\n"
        );
    }
    let mut project = Sandbox::with_tests("disturbers", &tests);
    project.add_autoload(&script, "");
    project.write("godot/data.json", "1");
    project.env.insert("PUPPET_PORT".into(), "21000".into());

    let alone = printed(&project.test("--isolate -j 2").exits(0), false);
    assert_eq!(alone.len(), 1, "{alone:#?}");
    let state = alone.first().unwrap();
    assert!(
        state.ends_with("[(10.0, 20.0), (80.0, 20.0)], 2, 500.0] true"),
        "{state}"
    );
    let shuffles = (1..=4).map(|seed| format!("--shuffle={seed}"));
    for flags in ["", "-j 4"].map(String::from).into_iter().chain(shuffles) {
        let ran = project.test(&flags).exits(0);
        for (id, _) in ran.results() {
            assert_eq!(
                ran.output(&id).lines().next().unwrap(),
                state,
                "{id} with {flags:?}"
            );
        }
    }
    let ran = project.test("--tag put_back").exits(0);
    assert_eq!(printed(&ran, true).len(), 1);
    project.env.insert("PUPPET_PROVE".into(), "1".into());
    project.test("").exits(0);
}

const LEFT_PENDING: &str = r#"
use godot::classes::*;
fn add(ctx: &TestContext, code: &str) -> Gd<Node> {
    let mut script = GDScript::new_gd();
    script.set_source_code(&format!("extends Control\n{code}"));
    script.reload();
    ctx.add_child(script.instantiate(&[]).to::<Gd<Node>>())
}
#[gdextest::after_each] fn note() { println!("process {}", std::process::id()); }
#[gdextest::before_run] fn set_up() { InputMap::singleton().add_action("jump"); std::fs::write("from_hook", "").unwrap(); }
#[gdextest::test] fn awaits_a_timer(ctx: &TestContext) { add(ctx, "func _ready():\n\tvar local := Gradient.new()\n\tawait get_tree().create_timer(1).timeout"); }
#[gdextest::test] fn awaits_a_tween(ctx: &TestContext) { add(ctx, "func _ready(): await create_tween().tween_interval(1).finished"); }
#[gdextest::test] async fn awaits_frames(ctx: &TestContext) { add(ctx, "func _ready():\n\twhile true: await get_tree().process_frame"); ctx.frames(2).await; }
#[gdextest::test] fn timer_is_due(ctx: &TestContext) { add(ctx, "func _ready(): get_tree().create_timer(0).timeout.connect(func(): print(name))"); }
#[gdextest::test] fn free_tween(ctx: &TestContext) { add(ctx, "func _ready(): get_tree().create_tween().tween_callback(func(): print(name)).set_delay(0.2)"); }
#[gdextest::test] fn task(ctx: &TestContext) {
    let (node, timer) = (ctx.add_child(Node2D::new_alloc()), ctx.tree().create_timer(0.2).unwrap());
    godot::task::spawn(async move { timer.signals().timeout().to_future().await; node.get_position(); });
}
#[gdextest::test] fn changes_scene(ctx: &TestContext) { ctx.tree().change_scene_to_file("res://splash.tscn"); }
#[gdextest::test] async fn drags(ctx: &TestContext) {
    let mut card = add(ctx, "func _get_drag_data(_at):\n\tset_drag_preview(Label.new())\n\treturn 5").cast::<Control>();
    card.set_size(Vector2::new(100.0, 100.0));
    ctx.input().hover(&card);
    ctx.input().press_mouse(MouseButton::LEFT);
    ctx.input().move_mouse(Vector2::new(300.0, 150.0));
    ctx.frames(1).await;
    expect!(ctx.tree().get_root().unwrap().gui_is_dragging());
}
#[gdextest::test] async fn innocent(ctx: &TestContext) {
    ctx.seconds(1.5).await;
    expect_eq!(ctx.tree().get_current_scene().unwrap().get_name(), "TestScene");
    expect!(!ctx.tree().get_root().unwrap().gui_is_dragging());
    expect!(InputMap::singleton().has_action("jump") && FileAccess::file_exists("res://from_hook"));
}
"#;

#[test]
fn what_a_test_leaves_pending_ends_with_it() {
    let project = Sandbox::with_tests("left_pending", LEFT_PENDING);
    project.configure("fixture.project = \"godot\"");
    project.write("godot/project.godot", "config_version=5\n");
    project.write(
        "godot/menu.tscn",
        "[gd_scene format=3]\n[node name=\"Menu\" type=\"Node\"]\n",
    );
    project.write(
        "godot/splash.tscn",
        "[gd_scene format=3]\n[sub_resource type=\"GDScript\" id=\"1\"]\n\
         script/source = \"extends Node\nfunc _ready(): get_tree().change_scene_to_file.call_deferred('res://menu.tscn')\"\n\
         [node name=\"Splash\" type=\"Node\"]\nscript = SubResource(\"1\")\n",
    );
    let ran = project.test("").exits(0);
    assert_eq!(printed(&ran, true).len(), 1, "{}", ran.json);
    assert_eq!(printed(&ran, false).len(), 0, "{}", ran.json);
}

const SHARED_STATE: &str = r#"
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
static SET: AtomicBool = AtomicBool::new(false);
#[gdextest::test(cases((1), (2), (3)))] fn before(_number: i32) {}
#[gdextest::test] fn sets() { SET.store(true, SeqCst); }
#[gdextest::test(cases((1), (2), (3)))] fn between(_number: i32) {}
#[gdextest::test] fn reads() { expect!(!SET.load(SeqCst)); }
#[gdextest::test] fn always() { fail!("always"); }
#[gdextest::test] fn once() { expect!(std::fs::File::create_new(std::env::var("PUPPET_LOG").unwrap()).is_err()); }
#[gdextest::test(isolate)] fn isolated() { expect!(!SET.swap(true, SeqCst)); }
#[gdextest::test] fn after_isolated() { expect!(!SET.swap(true, SeqCst)); }
mod whole {
    use super::*;
    #[gdextest::test(isolate(suite))] fn first() { expect!(!SET.swap(true, SeqCst)); }
    #[gdextest::test] fn second() { expect!(SET.load(SeqCst)); }
}
"#;

#[test]
fn the_earlier_test_is_named() {
    let project = Sandbox::with_tests("shared_state", SHARED_STATE);
    project.configure("");
    let ran = project.test("").exits(1);
    assert_eq!(ran.failed(), ["tests.reads", "tests.always", "tests.once"]);
    assert_eq!(ran.failures("tests.always"), "check: always");
    assert!(ran.failures("tests.once").contains("\nunsteady: "));
    let cause = ran.failures("tests.reads");
    assert!(
        cause.contains("order: it passes alone, and fails after tests.sets\n"),
        "{cause}"
    );
    let flags = &cause[cause.find("--filter").unwrap()..].replace('\'', "");
    let shown = project.test(&format!("{flags} --no-diagnose")).exits(1);
    assert_eq!(shown.outcomes(), ["tests.sets pass", "tests.reads fail"]);
    assert!(!shown.failures("tests.reads").contains("order"));
    let scrubbed = project.test(&format!("{flags} --reproducible")).exits(1);
    assert!(!scrubbed.failures("tests.reads").contains("order"));
    project.configure("test.diagnose = false");
    project.test(flags).exits(1).never_says("CAUSE");
}

const WAITS: &str = r#"
use godot::classes::*;
use std::time::Duration;
fn timer(ctx: &TestContext, seconds: f64) -> Gd<SceneTreeTimer> { ctx.tree().create_timer(seconds).unwrap() }
fn quit_button(ctx: &TestContext) -> Gd<Button> {
    let mut button = ctx.add_child(Button::new_alloc());
    button.set_size(Vector2::new(80.0, 30.0));
    button.connect("pressed", &ctx.tree().callable("quit").bind(vslice![3]));
    button
}
#[gdextest::test] async fn mistyped(ctx: &TestContext) { ctx.signal(&timer(ctx, 200.0), "timeout").timeout(Duration::from_secs(1)).await; }
#[gdextest::test] async fn thread(ctx: &TestContext) {
    let thread = std::thread::spawn(|| std::thread::sleep(Duration::from_millis(300)));
    ctx.until(|| thread.is_finished()).timeout(Duration::from_secs(20)).await;
}
#[gdextest::test] async fn in_time(ctx: &TestContext) { ctx.signal(&timer(ctx, 100.0), "timeout").within(100.0).await; }
#[gdextest::test] async fn late(ctx: &TestContext) { ctx.signal(&timer(ctx, 2.05), "timeout").within(2.0).await; }
#[gdextest::test] async fn never(ctx: &TestContext) { ctx.until(|| false).within(5.0).await; }
#[gdextest::test] fn quits_at_once(ctx: &TestContext) { ctx.expect_quit(); ctx.tree().quit(); }
#[gdextest::test] async fn presses_quit(ctx: &TestContext) {
    ctx.expect_quit();
    let mut button = quit_button(ctx);
    ctx.frames(3).await;
    button.emit_signal("pressed", &[]);
    ctx.seconds(1.0).await;
    expect!(button.is_inside_tree());
}
#[gdextest::test] async fn checks_after_quit(ctx: &TestContext) { ctx.expect_quit(); ctx.tree().quit(); ctx.frames(1).await; fail!("seen"); }
#[gdextest::test] async fn waits_after_quit(ctx: &TestContext) { ctx.expect_quit(); ctx.tree().quit(); ctx.until(|| false).await; }
#[gdextest::test] fn leaks_and_quits(ctx: &TestContext) { ctx.expect_quit(); let _ = Node::new_alloc(); ctx.tree().quit(); }
#[gdextest::test] fn does_not_quit(ctx: &TestContext) { ctx.expect_quit(); quit_button(ctx); }
#[gdextest::test] fn unexpected(ctx: &TestContext) { ctx.tree().quit(); }
#[gdextest::test] fn last() {}
"#;

#[test]
fn waits_are_bounded_in_game_time_and_a_quit_can_be_expected() {
    let project = Sandbox::with_tests("game_time", WAITS);
    project.configure("test.diagnose = false");
    let ran = project.test("").exits(1);
    let guilty = [
        ("mistyped", "did not resolve within 1 s"),
        ("late", "within 2 s of game time"),
        ("never", "within 5 s of game time"),
        ("checks_after_quit", "check: seen"),
        ("waits_after_quit", "the game quit, so"),
        ("leaks_and_quits", "1 Node"),
        ("does_not_quit", "expected the game to quit"),
        ("unexpected", "quit"),
    ];
    assert_eq!(
        ran.failed(),
        guilty.map(|(name, _)| format!("tests.{name}")),
        "{}",
        ran.stdout
    );
    for (name, text) in guilty {
        assert!(
            ran.failures(&format!("tests.{name}")).contains(text),
            "{}",
            ran.stdout
        );
    }
    project
        .by_hand("", "--gdextest-filter=*presses_quit")
        .exits(0);
    project
        .by_hand("", "--gdextest-filter=*presses_quit,*last")
        .exits(1);
}

const CPP: &str = r#"#include "gdextest/assert.h"
#include "gdextest/registry.h"
static int runs = 0;
GDEX_TEST(s, first) { GDEX_EXPECT_EQ(++runs, 1); }
GDEX_TEST_T(s, isolated, gdextest::TAG_ISOLATE) { GDEX_EXPECT_EQ(++runs, 1); }
GDEX_TEST(s, after) { GDEX_EXPECT_EQ(++runs, 1); }
GDEX_TEST_T(whole, first, gdextest::TAG_ISOLATE_SUITE) { GDEX_EXPECT_EQ(++runs, 1); }
GDEX_TEST(whole, second) { GDEX_EXPECT_EQ(++runs, 2); }
GDEX_TEST_ASYNC(waits, in_time) { co_await ctx.await_frames(30).within(1); }
GDEX_TEST_ASYNC(waits, late) { co_await ctx.await_frames(90).within(1); }
GDEX_TEST(waits, does_not_quit) { ctx.expect_quit(); }
"#;

#[test]
fn cpp_tests_have_the_same_means() {
    let project = Sandbox::empty();
    project.write("tests/tests.cpp", CPP);
    let ran = project.test("").exits(1).says("within 1 s of game time");
    assert_eq!(ran.failed(), ["waits.late", "waits.does_not_quit"]);
}
