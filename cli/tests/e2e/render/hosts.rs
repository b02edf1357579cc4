//! Every kind of test gets a renderer when it asks for one, with every check.

use super::{filled, game, last_frame, write_suite};

const RED: [u8; 4] = [255, 0, 0, 255];
const IS_HEADLESS: &str = "DisplayServer.get_name() == 'headless'";

#[test]
fn each_kind_of_test_renders_beside_headless_ones_and_keeps_its_last_frame() {
    let project = game(
        "suites.gut = [\"gut\"]\nsuites.gdunit4 = [\"unit\"]\nsuites.render = [\"gut/seen\", \"unit\"]\nsuites.real_time = false\n\
         suites.programs = [\"plain.gd\", { path = \"drawn.gd\", tags = [\"render\"] }]",
    );
    project.add_stand_in(".", "gut");
    project.add_stand_in(".", "gdUnit4");
    let paint = "\tRenderingServer.set_default_clear_color(Color.RED)\n\tawait RenderingServer.frame_post_draw\n";
    let clear = paint.replace("RED", "BLACK");
    let suite = format!(
        "func configure():\n\toptions_of(test_drawn).tags = ['render']\n\
         func test_drawn():\n{paint}\tfail()\nfunc test_plain():\n\texpect({IS_HEADLESS})"
    );
    write_suite(&project, "own_test.gd", &suite);
    let gut = "extends 'res://addons/gut/test.gd'\nfunc test_a():\n";
    project.write(
        "gut/test_plain.gd",
        format!("{gut}\tassert_eq({IS_HEADLESS}, true)\n"),
    );
    project.write(
        "gut/seen/test_drawn.gd",
        format!("{gut}{paint}\tassert_eq(1, 2)\n"),
    );
    project.write(
        "unit/drawn_test.gd",
        format!("extends GdUnitTestSuite\nfunc test_a():\n{paint}\tassert_equal(1, 2)\n{clear}"),
    );
    let program = "extends SceneTree\nfunc _initialize():\n";
    project.write(
        "plain.gd",
        format!("{program}\tquit(0 if {IS_HEADLESS} else 1)\n"),
    );
    project.write("drawn.gd", format!("{program}{paint}\tquit(1)\n"));

    let ran = project.test("-j 2").exits(1);
    let drawn = [
        "own_test.gd.test_drawn",
        "gut/seen/test_drawn.gd.test_a",
        "unit/drawn_test.gd.test_a",
        "drawn.gd.run",
    ];
    assert_eq!(ran.failed(), drawn, "{}", ran.stdout);
    assert_eq!(ran.json["totals"]["pass"], 3);
    for id in drawn {
        assert!(last_frame(&project, &ran, id) == filled(RED), "{id}");
    }
    let renderer = ran.json["run"]["renderer"].as_str().unwrap();
    assert!(renderer.starts_with("gl_compatibility, opengl3") && renderer.contains("llvmpipe"));

    let ran = project.test("--skip-tag render").exits(0);
    assert!(ran.json["run"]["renderer"].is_null());
    project.edit(".gdextest.toml", "gut/seen", "gut/unseen");
    project
        .test("")
        .exits(2)
        .says("`gut/unseen`")
        .says("names no script");
}

#[test]
fn the_checks_see_what_only_a_renderer_has() {
    let project = game("host.mode = \"render\"\ntest.isolate_timeout_sec = 20");
    let tests = "
func test_notifier():
\tawait ctx.signal_of(ctx.add_child(VisibleOnScreenNotifier2D.new()), 'screen_entered').within(1)
func test_virtual_time():
\tOS.alert('nobody clicks')
\tvar timer := ctx.tree().create_timer(0.5)
\tawait ctx.frames(29)
\texpect_near(timer.time_left, 1.0 / 60, 0.001)
func test_shader():
\tvar box := fill(Color.RED)
\tvar material := ShaderMaterial.new()
\tmaterial.shader = load('res://broken.gdshader')
\tbox.material = material
func test_crash():
\tfill(Color.RED)
\tawait ctx.frames(1)
\tOS.crash('') # at: test_crash
func test_teardown():
\tfill(Color.RED)
\tawait ctx.frames(1)
\tctx.add_teardown(func(): push_error('late')) # at: test_teardown
func test_texture_leak(): # at: test_texture_leak
\tRenderingServer.texture_2d_create(Image.create(8, 8, false, Image.FORMAT_RGBA8))";
    write_suite(&project, "a_test.gd", tests);
    project.write(
        "broken.gdshader",
        "shader_type canvas_item;\nvoid fragment() { COLOR = nothing; }\n",
    );
    let ran = project.test("").exits(1);
    assert_eq!(ran.failed().len(), 4, "{}", ran.stdout);
    ran.points_at_marks("res://a_test.gd", &project.read("a_test.gd"));
    assert!(
        ran.failures("a_test.gd.test_texture_leak")
            .starts_with("rid_leak: ")
    );
    for test in ["crash", "teardown"] {
        assert!(
            last_frame(&project, &ran, &format!("a_test.gd.test_{test}")) == filled(RED),
            "{test}"
        );
    }
    assert!(ran.result("a_test.gd.test_notifier")["attachments"].is_null());
    assert_eq!(
        ran.output("a_test.gd.test_virtual_time"),
        "Alert!: nobody clicks"
    );
    ran.says("res://broken.gdshader:2: engine error: Unknown identifier");
}

#[test]
fn the_config_chooses_the_method_and_a_devices_leak_fails() {
    let project = game("host.mode = \"render\"\nhost.rendering_method = \"mobile\"");
    let tests = "
func test_method():
\texpect_eq(RenderingServer.get_current_rendering_method(), 'mobile')
func test_hdr():
\tctx.tree().root.use_hdr_2d = true
\tfill(Color(0.5, 0.25, 0.1))
\texpect_near((await ctx.screenshot()).get_pixel(1, 1), Color(0.5, 0.25, 0.1), 0.01)
func test_the_engines_own_leaks():
\tInput.set_custom_mouse_cursor(ImageTexture.create_from_image(Image.create(8, 8, false, Image.FORMAT_RGBA8)))
\tctx.add_child(Camera3D.new())
\tctx.add_child(ReflectionProbe.new())
\tawait ctx.frames(2)
func test_leak():
\tvar device := RenderingServer.create_local_rendering_device()
\tdevice.storage_buffer_create(16)
\tdevice.free() # at: test_leak";
    write_suite(&project, "a_test.gd", tests);
    let ran = project
        .test("")
        .exits(1)
        .says("1 RID of type \"StorageBuffer\" was leaked");
    assert_eq!(ran.failed(), ["a_test.gd.test_leak"]);
    ran.points_at_marks("res://a_test.gd", &project.read("a_test.gd"));
}

#[test]
fn a_test_draws_the_same_after_others_and_shaders_are_compiled_once() {
    let project = game("host.mode = \"render\"");
    let tests = "
func test_first():
\tvar path := 'user://shader_cache/CanvasShaderGLES3'
\tprint(DirAccess.get_files_at(path.path_join(DirAccess.get_directories_at(path)[0])).size())
\tDisplayServer.clipboard_set('left over')
\tInput.mouse_mode = Input.MOUSE_MODE_CAPTURED
\tawait ctx.frames(7)
func test_time():
\texpect_eq([DisplayServer.clipboard_get(), ctx.tree().root.get_mouse_position()], ['', Vector2.ZERO])
\tvar material := ShaderMaterial.new()
\tmaterial.shader = load('res://clock.gdshader')
\tfill(Color.WHITE).material = material
\tawait ctx.frames(5)
\tvar image: Image = await ctx.screenshot()
\texpect_near(image.get_pixel(1, 1).r, 6.0 / 60, 0.005)";
    write_suite(&project, "a_test.gd", tests);
    project.write(
        "clock.gdshader",
        "shader_type canvas_item;\nvoid fragment() { COLOR = vec4(TIME, 0, 0, 1); }\n",
    );
    let cached = || {
        project
            .test("")
            .exits(0)
            .output("a_test.gd.test_first")
            .parse::<usize>()
            .unwrap()
    };
    // The second process starts with the shader of a test that has yet to run.
    assert_eq!(cached() + 1, cached());
}

/// From the second run on, the engine that renders is started before the tests have been listed.
#[test]
fn an_engine_that_is_started_early_runs_nothing_until_it_is_needed() {
    let project = game("");
    project.edit(
        "project.godot",
        "[display]",
        "[autoload]\nAuto=\"*res://auto.gd\"\n[display]",
    );
    let log = format!(
        "extends Node\nfunc _init(): note('start')\nfunc _exit_tree(): note('end')\nfunc note(what):\n\
         \tif Engine.is_editor_hint(): return\n\tvar path := OS.get_environment('PUPPET_LOG')\n\
         \tvar old := FileAccess.get_file_as_string(path)\n\
         \tFileAccess.open(path, FileAccess.WRITE).store_string(old + '0 %s %s\\n' % [what, {IS_HEADLESS}])\n"
    );
    project.write("auto.gd", log);
    let tests = "func configure():\n\toptions_of(test_b).tags = ['render']\nfunc test_a():\n\tawait ctx.sleep(1)\nfunc test_b():\n\texpect(true)";
    write_suite(&project, "a_test.gd", tests);
    let events = || {
        project.test("").exits(0);
        Vec::from_iter(project.take_log().into_iter().map(|(_, event)| event))
    };
    let both = ["start true", "end true", "start false", "end false"];
    assert_eq!([events(), events()], [both, both]);
    assert!(
        project
            .read("build/gdextest/slots/0/render-tests.json")
            .contains("test_b")
    );
    project.edit("a_test.gd", "['render']", "[]");
    assert_eq!(events(), both[..2]);
    assert_eq!(
        project.read("build/gdextest/slots/0/render-tests.json"),
        "[]"
    );
}
