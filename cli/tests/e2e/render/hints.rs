//! A headless test that fails for want of a renderer is told so, and no other is.

use super::{game, write_suite};

#[test]
fn only_failed_headless_tests_that_use_the_renderer_get_the_hint() {
    let project = game("test.timeout_ms = 300\nsuites.gut = [\".\"]");
    let tests = "
func test_post_draw():
\tawait load('res://game.gd').wait_for_frame()
func test_image():
\tvar texture := ctx.tree().root.get_texture()
\ttexture.get_image()
func test_notifier():
\tctx.mount_scene('res://mob.tscn')
\tfail()
func test_device():
\tload('res://game.gd').compute()
func test_capture():
\tInput.mouse_mode = Input.MOUSE_MODE_CAPTURED
\texpect_eq(Input.mouse_mode, 2)
func test_screenshot():
\tawait ctx.screenshot()
func test_plain_failure():
\tfail()
func test_passes():
\tctx.mount_scene('res://mob.tscn')
\tctx.expect_error('meant')
\tpush_error('meant')";
    write_suite(&project, "a_test.gd", tests);
    let script = "static func wait_for_frame():\n\tawait Signal(RenderingServer, 'frame_post' + '_draw')\n\
                  static func compute():\n\tRenderingServer.get_rendering_device().submit()\n";
    project.write("game.gd", script);
    project.write(
        "mob.tscn",
        "[gd_scene format=3]\n[node name=\"Mob\" type=\"VisibleOnScreenNotifier2D\"]\n",
    );
    project.add_stand_in(".", "gut");
    project.write("gut/test_a.gd", "extends 'res://addons/gut/test.gd'\nfunc test_a():\n\tassert_eq(DisplayServer.clipboard_has(), true)\n");

    let ran = project.test("").exits(1);
    let hint = |id: &str| {
        let warnings = ran.result(id)["warnings"].as_array().into_iter().flatten();
        let hints = warnings.filter(|warning| warning["kind"] == "headless");
        hints
            .map(|hint| hint["message"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join("\n")
    };
    for (test, flaw) in [
        ("post_draw", "`frame_post_draw` never comes"),
        ("image", "a viewport has no image"),
        ("notifier", "a VisibleOnScreenNotifier never fires"),
        ("device", "there is no RenderingDevice"),
        ("capture", "the mouse cannot be captured"),
    ] {
        let hint = hint(&format!("a_test.gd.test_{test}"));
        assert!(
            hint.contains(flaw) && hint.ends_with("tag the test `render`") && !hint.contains('\n'),
            "{test}: {hint}"
        );
    }
    assert!(
        hint("gut/test_a.gd.test_a").ends_with("add its script to `render` in [gdextest.suites]")
    );
    assert_eq!(
        hint("a_test.gd.test_plain_failure") + &hint("a_test.gd.test_passes"),
        ""
    );
    assert_eq!(
        ran.failures("a_test.gd.test_screenshot"),
        "check: the headless engine draws nothing, so there is no screenshot: tag the test `render`"
    );
}
