//! No leak hides another, and only the test that leaked is blamed.

use crate::sandbox::Sandbox;

const TESTS: &str = r#"
use godot::classes::*;
fn auto(ctx: &TestContext) -> Gd<Node> { ctx.tree().get_root().unwrap().get_node_as("Auto") }
fn cached(ctx: &TestContext) -> Gd<Resource> { auto(ctx).call("cached", &[]).to() }
fn once(name: &str) -> bool { std::fs::File::create_new(std::env::var("PUPPET_LOG").unwrap() + name).is_ok() }
fn play(ctx: &TestContext, stream: Gd<AudioStream>) {
    let mut player = ctx.add_child(AudioStreamPlayer::new_alloc());
    player.set_stream(&stream);
    player.play();
}
fn wave() -> Gd<AudioStream> {
    let mut wave = AudioStreamWav::new_gd();
    wave.set_data(&PackedByteArray::from(vec![0; 441_000]));
    wave.upcast()
}
#[derive(GodotClass)] #[class(init, base = Node)] struct AudioStreamPlaybackMeter {}
#[derive(GodotClass)] #[class(init, base = AudioStreamGenerator)] struct Synth {}

#[gdextest::test(allow(leaks))] fn allowed(ctx: &TestContext) { Sprite2D::new_alloc().set_meta("held", &cached(ctx).to_variant()); }
#[gdextest::test] fn fails_untidily() { let _ = Node2D::new_alloc(); fail!("first"); }
#[gdextest::test] fn uses_cache(ctx: &TestContext) { cached(ctx); }
#[gdextest::test] fn fills_pool(ctx: &TestContext) { auto(ctx).call("fill_pool", &[]); }
#[gdextest::test] fn holds_cache(ctx: &TestContext) { std::mem::forget(cached(ctx)); }
#[gdextest::test] fn node_holds_cache(ctx: &TestContext) { Node::new_alloc().set_meta("held", &cached(ctx).to_variant()); }
#[gdextest::test] fn empties_pool(ctx: &TestContext) { auto(ctx).call("take_from_pool", &[]); }
#[gdextest::test] fn rid() { PhysicsServer2D::singleton().body_create(); }
#[gdextest::test] fn canvas_rid() { RenderingServer::singleton().canvas_item_create(); }
#[gdextest::test] fn innocent(ctx: &TestContext) { ctx.add_child(Button::new_alloc()).set_text("Font"); }
#[gdextest::test] fn image() { std::mem::forget(Image::new_gd()); }
#[gdextest::test] fn beside_a_free(ctx: &TestContext) { auto(ctx).set("save", &Variant::nil()); let _ = Node3D::new_alloc(); }
#[gdextest::test] fn holds_older(ctx: &TestContext) { std::mem::forget(auto(ctx).get("save")); }
#[gdextest::test] fn only_once() { if once("leaked") { let _ = Node::new_alloc(); } }
#[gdextest::test] fn rid_once() { if once("rid") { rid() } }
#[gdextest::test] fn image_once() { if once("image") { image() } }
#[gdextest::test(cases((1), (2), (3), (4), (5), (6), (7), (8), (9), (10)))] fn images(_number: i32) { image() }
#[gdextest::test] fn passes_once() { expect!(once("passed")); }
#[gdextest::test(tags(flaky))] fn crashes_once() { if once("crashed") { std::process::abort() } }
#[gdextest::test] fn named_like_a_sound() { let _ = AudioStreamPlaybackMeter::new_alloc(); }
#[gdextest::test] fn a_stream() { std::mem::forget(wave()); }
#[gdextest::test] fn plays(ctx: &TestContext) { play(ctx, wave()); play(ctx, Synth::new_gd().upcast()); }
#[gdextest::test] fn plays_beside_a_free(ctx: &TestContext) { auto(ctx).set("many", &Variant::nil()); play(ctx, wave()); }
#[gdextest::test] fn gives_to_spare(ctx: &TestContext) { auto(ctx).call("give_to_spare", &[]); }
#[gdextest::test(cases((1), (2), (3), (4), (5), (6), (7), (8), (9), (10)))] fn many(count: i32) { (0..count * 500).for_each(|_| { let _ = Node::new_alloc(); }); }
"#;

const AUTOLOAD: &str = r#"extends Node
var save = RefCounted.new()
var many = [RefCounted.new(), RefCounted.new(), RefCounted.new()]
var cache
var pool := []
func cached():
	if not cache: cache = Resource.new()
	return cache
func fill_pool():
	if pool.is_empty(): pool.append(Node.new())
func take_from_pool():
	fill_pool()
	pool.pop_back()
func _exit_tree():
	for node in pool: node.free()
	printraw("saving...")
"#;

fn project(name: &str, more_script: &str, config: &str) -> Sandbox {
    let project = Sandbox::with_tests(name, TESTS);
    project.add_autoload(&format!("{AUTOLOAD}{more_script}"), config);
    project
}

/// Runs the tests, and checks that exactly the guilty fail, each with this text.
#[track_caller]
fn check(project: &Sandbox, others: &str, guilty: &[(&str, &str)]) {
    let names: Vec<&str> = guilty.iter().map(|(name, _)| *name).collect();
    let ran = project.test(&format!("--filter {others},{}", names.join(",")));
    let ran = ran.exits(i32::from(!guilty.is_empty()));
    let ids: Vec<String> = names.iter().map(|name| format!("tests.{name}")).collect();
    assert_eq!(ran.failed(), ids, "{}", ran.stdout);
    for (id, (_, text)) in ids.iter().zip(guilty) {
        assert!(ran.failures(id).contains(text), "{}", ran.stdout);
    }
}

const RID: (&str, &str) = (
    "rid",
    "rid_leak: leak: the test made RIDs that were never freed: 1 of type",
);
const IMAGE: (&str, &str) = (
    "image",
    "leak: leak: the test made objects that were never freed: 1 Image",
);

#[test]
fn nothing_masks_a_leak() {
    let project = project("masks", "", "");
    let hidden = [
        ("holds_cache", "1 Resource"),
        RID,
        ("canvas_rid", "CanvasItem"),
        IMAGE,
    ];
    check(&project, "allowed,uses_cache,innocent", &[]);
    check(&project, "allowed,uses_cache,innocent", &hidden);
    check(
        &project,
        "innocent",
        &[("fails_untidily", "check: first"), hidden[2], IMAGE],
    );
    check(&project, "innocent,crashes_once", &[RID]);
    check(&project, "innocent", &[("beside_a_free", "1 Node3D")]);
    check(&project, "innocent", &[("only_once", "1 Node")]);
    check(&project, "allowed,passes_once", &[]);
    check(
        &project,
        "allowed",
        &[("rid_once", "1 of type GodotBody2D")],
    );
}

#[test]
fn only_the_holder_is_blamed() {
    let project = project("holders", "", "");
    check(&project, "uses_cache", &[("holds_cache", "1 Resource")]);
    check(
        &project,
        "uses_cache",
        &[("node_holds_cache", "1 Node, 1 Resource")],
    );
    check(&project, "fills_pool", &[("empties_pool", "1 Node")]);
    let older = "kept objects that it had not made from being freed: 1 RefCounted";
    check(&project, "innocent", &[("holds_older", older)]);
    let ran = project.test("--filter many/*,innocent -j 2").exits(1);
    assert_eq!(ran.failed().len(), 10);
    assert!(ran.failures("tests.many/9").ends_with("5000 Node"));
    let ran = project
        .test("--filter images/*,uses_cache,holds_cache")
        .exits(1);
    assert_eq!(ran.failed().len(), 11, "{}", ran.stdout);
    assert_eq!(ran.result("tests.uses_cache")["status"], "pass");
}

#[test]
fn a_sound_is_no_leak_and_hides_none() {
    let music = "func _process(_delta):
	if get_child_count() == 0: add_child(AudioStreamPlayer.new())
	if not get_child(0).playing:
		get_child(0).stream = AudioStreamGenerator.new()
		get_child(0).play()
";
    for script in ["", music] {
        let project = project("sounds", script, "");
        check(&project, "plays", &[]);
        check(&project, "plays_beside_a_free", &[]);
        let guilty = [
            ("named_like_a_sound", "1 AudioStreamPlaybackMeter"),
            ("a_stream", "1 AudioStreamWAV"),
        ];
        check(&project, "plays", &guilty);
    }
}

#[test]
fn a_leak_from_start_up_is_named_and_is_relaxed_alone() {
    let node = "var spare := Path2D.new()\nfunc give_to_spare(): spare.add_child(Sprite2D.new())\n";
    let cycle = "class Ring:\n\tvar held := [self]\nvar spare := Ring.new()\n\
                 func give_to_spare(): spare.held.append(Resource.new())\n";
    for (script, class) in [(node, "1 Path2D"), (cycle, "1 RefCounted")] {
        let project = project("start_up", script, "");
        let ran = project.test("--filter plays,gives_to_spare").exits(1);
        assert_eq!(ran.failed(), ["(run).shutdown"]);
        assert!(
            ran.failures("(run).shutdown").contains(class),
            "{}",
            ran.stdout
        );
        project.add_autoload(&format!("{AUTOLOAD}{script}"), "checks.shutdown = \"warn\"");
        project.test("gives_to_spare").exits(0).says(class);
        check(
            &project,
            "gives_to_spare",
            &[("canvas_rid", "1 of type CanvasItem"), IMAGE],
        );
        project.test("image_once").exits(1).says("image_once made");
    }
}

#[test]
fn the_editor_traces_leaks_too() {
    let project = project(
        "editor_leaks",
        "",
        "host.mode = \"editor\"\nfixture.scan_timeout_ms = 120000",
    );
    check(&project, "innocent", &[IMAGE]);
}
