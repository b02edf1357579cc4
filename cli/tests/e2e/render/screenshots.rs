//! Screenshots, their stored pictures, and `--update-snapshots`.

use super::{attachments, filled, game, picture, write_suite};
use crate::sandbox::{REPOSITORY, Sandbox, files_of};

const STORED: &str = "tests/__screenshots__/box.png";

/// These need no renderer, since any image can be checked.
fn checking_images(tests: &str) -> Sandbox {
    let project = game("");
    let plain = "func plain(color := Color.BLUE, height := 64) -> Image:\n\
                 \tvar image := Image.create(80, height, false, Image.FORMAT_RGB8)\n\timage.fill(color)\n\treturn image";
    write_suite(
        &project,
        "tests/a_test.gd",
        &format!("{}\n{plain}", tests.trim()),
    );
    project
}

#[test]
fn a_picture_is_stored_only_on_request_and_a_small_change_fails() {
    let project = game("host.mode = \"render\"");
    let test = "func test_a():\n\tfill(Color.BLUE)\n\tfill(Color.BLUE, Vector2(6, 6))\n\texpect_screenshot(await ctx.screenshot(), 'box')";
    write_suite(&project, "tests/a_test.gd", test);
    let (id, before) = ("tests/a_test.gd.test_a", files_of(&project.root));
    let ran = project
        .test("")
        .exits(1)
        .says(&format!("a_test.gd:5: there is no stored picture {STORED}"));
    assert_eq!(attachments(&ran, id), ["box actual", "last frame"]);
    assert_eq!(files_of(&project.root), before);

    project
        .test("--update-snapshots")
        .exits(0)
        .says(&format!("stored {STORED}: it is new"));
    assert!(
        project.has("tests/__screenshots__/.gdignore")
            && !project.has(&format!("build/gdextest/attachments/{id}"))
    );
    let stored = files_of(&project.root);
    project.edit(
        "tests/a_test.gd",
        "BLUE, Vector2",
        "from_rgba8(2, 0, 253), Vector2",
    );
    project
        .test("--update-snapshots")
        .exits(0)
        .says("stored 0 of the 1 picture")
        .never_says("importing");
    assert_eq!(files_of(&project.root)[STORED], stored[STORED]);

    project.edit("tests/a_test.gd", "(2, 0, 253)", "(0, 0, 250)");
    let changed = "36 pixels changed, by up to 5 of 255, in the region 6 by 6 at (0, 0)";
    let ran = project
        .test("")
        .exits(1)
        .says(changed)
        .never_says("another renderer");
    assert_eq!(
        attachments(&ran, id),
        ["box expected", "box actual", "box difference", "last frame"]
    );
    let kept = |index: usize| {
        picture(
            &project,
            ran.result(id)["attachments"][index]["path"]
                .as_str()
                .unwrap(),
        )
    };
    assert!(kept(0) == picture(&project, STORED) && kept(1) != kept(0) && kept(2) != kept(1));

    let mut foreign = filled([0, 0, 255, 255]);
    foreign.renderer = Some("a GPU".to_owned());
    project.write(STORED, foreign.to_png().unwrap());
    project
        .test("")
        .exits(1)
        .says("another renderer made the stored picture")
        .says("stored: a GPU");
}

#[test]
fn every_viewport_gives_what_it_drew() {
    let project = game("host.mode = \"render\"");
    project.edit(
        "project.godot",
        "[display]",
        "[application]\nrun/low_processor_mode=true\n[display]",
    );
    let tests = "
func viewport() -> SubViewport:
\tvar made := SubViewport.new()
\tmade.size = Vector2i(16, 16)
\treturn made
func test_unshown():
\tvar unshown: SubViewport = ctx.add_child(viewport())
\tunshown.transparent_bg = true
\tfill(Color.GREEN, Vector2(8, 8), unshown)
\tvar image: Image = await ctx.screenshot_of(unshown)
\texpect_eq([image.get_pixel(1, 1), image.get_pixel(9, 9).a], [Color.GREEN, 0.0])
\texpect_eq(RenderingServer.viewport_get_update_mode(unshown.get_viewport_rid()), SubViewport.UPDATE_WHEN_VISIBLE)
func test_hidden_tab():
\tvar tab: Control = ctx.add_child(SubViewportContainer.new())
\ttab.hide()
\ttab.add_child(viewport())
\tfill(Color.GREEN, Vector2(8, 8), tab.get_child(0))
\texpect_eq((await ctx.screenshot_of(tab.get_child(0))).get_pixel(1, 1), Color.GREEN)
func test_hdr():
\tvar bright: SubViewport = ctx.add_child(viewport())
\tbright.use_hdr_2d = true
\tfill(Color(0.5, 0.25, 0.1), Vector2(8, 8), bright)
\texpect_near((await ctx.screenshot_of(bright)).get_pixel(1, 1), Color(0.5, 0.25, 0.1), 0.01)
func test_disabled():
\tvar off: SubViewport = ctx.add_child(viewport())
\toff.render_target_update_mode = SubViewport.UPDATE_DISABLED
\tawait ctx.screenshot_of(off) # at: test_disabled
func test_idle():
\tfill(Color.RED)
\tawait ctx.frames(5)
\texpect_eq((await ctx.screenshot()).get_pixel(1, 1), Color.RED)
func test_outside():
\tawait ctx.screenshot_of(ctx.autofree(viewport())) # at: test_outside
func test_freed():
\tvar brief: SubViewport = ctx.add_child(viewport())
\tbrief.queue_free()
\tawait ctx.screenshot_of(brief) # at: test_freed";
    write_suite(&project, "a_test.gd", tests);
    let ran = project
        .test("")
        .exits(1)
        .says("outside the tree, so it draws nothing")
        .says("screenshot() cannot resolve");
    assert_eq!(ran.json["totals"]["pass"], 4, "{}", ran.stdout);
    ran.points_at_marks("res://a_test.gd", &project.read("a_test.gd"));
}

#[test]
fn options_relax_a_check_and_never_void_it() {
    let cases = [
        ("spotted(), 'box'", "4 pixels changed"),
        ("spotted(), 'box', {max_pixels = 4}", ""),
        ("spotted(), 'box', {max_pixels = 3}", "3 may change"),
        ("spotted(), 'box', {masks = [Rect2(9.5, 9.5, 2, 2)]}", ""),
        (
            "spotted(), 'box', {masks = [Rect2i(10, 10, 1, 2)]}",
            "2 pixels changed",
        ),
        ("plain(Color8(9, 0, 255)), 'box.png', {tolerance = 9}", ""),
        (
            "plain(Color8(9, 0, 255)), 'box', {tolerance = 8}",
            "by up to 9 of 255",
        ),
        (
            "plain(Color.BLUE, 40), 'box'",
            "it is 80 by 40, and the stored picture is 80 by 64",
        ),
        (
            "plain(), 'box', {masks = [Rect2i(0, 0, 99, 99)]}",
            "any picture would pass",
        ),
        (
            "plain(), 'box', {masks = [Rect2i(90, 0, 5, 5)]}",
            "covers nothing of the image",
        ),
        ("plain(), 'box', {tolerance = 255}", "must be from 0 to 254"),
        ("plain(), 'box', {tolerance = 0.1}", "takes an int"),
        ("plain(), 'box', {mask = []}", "has no option `mask`"),
        ("plain(), '../box'", "cannot name a picture"),
        ("plain(), 'pointer'", "run `git lfs pull`"),
        (
            "plain(), 'cut'",
            "cannot read the stored picture tests/__screenshots__/cut.png",
        ),
        (
            "Image.create_from_data(1, 1, false, Image.FORMAT_RF, PackedFloat32Array([5]).to_byte_array()), 'box'",
            "the image has 5",
        ),
        ("null, 'box'", "the image is null"),
        ("Image.new(), 'box'", "the image is empty"),
    ];
    let tests = cases
        .iter()
        .zip(0..)
        .map(|((arguments, _), n)| format!("func test_{n}():\n\texpect_screenshot({arguments})\n"));
    let spotted = "func spotted() -> Image:\n\tvar image := plain()\n\timage.fill_rect(Rect2i(10, 10, 2, 2), Color.RED)\n\treturn image";
    let project = checking_images(&(tests.collect::<String>() + spotted));
    let png = filled([0, 0, 255, 255]).to_png().unwrap();
    project.write(STORED, &png);
    project.write("tests/__screenshots__/.gdignore", "");
    project.write("tests/__screenshots__/cut.png", &png[..png.len() / 2]);
    project.write(
        "tests/__screenshots__/pointer.png",
        "version https://git-lfs.github.com/spec/v1\n",
    );
    let ran = project.test("").exits(1);
    for ((arguments, wanted), n) in cases.iter().zip(0..) {
        let said = ran.failures(&format!("tests/a_test.gd.test_{n}"));
        assert!(
            said.contains(wanted) && said.is_empty() == wanted.is_empty(),
            "{arguments}: {said}"
        );
    }
    project
        .by_hand("", "--gdextest-filter=test_1")
        .exits(1)
        .says("only `gdextest test` compares");
}

#[test]
fn an_update_stores_only_what_passing_tests_agree_on_and_lists_the_rest() {
    let project = checking_images(
        "
func test_good():
\texpect_screenshot(plain(), 'box')
\texpect_screenshot(plain(), 'box')
func test_wrong():
\texpect_screenshot(plain(), 'wrong')
\tfail()
func test_one():
\texpect_screenshot(plain(), 'shared')
func test_other():
\texpect_screenshot(plain(Color.RED), 'shared')",
    );
    let old = filled([9, 9, 9, 255]).to_png().unwrap();
    for folder in ["tests", "removed"] {
        project.write(&format!("{folder}/__screenshots__/.gdignore"), "");
        project.write(&format!("{folder}/__screenshots__/old.png"), &old);
    }
    project.write(STORED, &old);
    let ran = project.test("--update-snapshots").exits(1);
    assert_eq!(
        ran.failed(),
        ["tests/a_test.gd.test_wrong", "tests/a_test.gd.test_other"]
    );
    ran.says(&format!("stored {STORED}: 5120 pixels changed"))
        .says("did not store tests/__screenshots__/wrong.png")
        .says("differs from the one that `tests/a_test.gd.test_one` took")
        .says("no test uses removed/__screenshots__/old.png")
        .says("no test that passed uses tests/__screenshots__/old.png");
    let names = files_of(&project.root.join("tests/__screenshots__")).into_keys();
    assert_eq!(
        names.collect::<Vec<_>>(),
        [".gdignore", "box.png", "old.png"]
    );
    project
        .test("test_good --update-snapshots")
        .exits(0)
        .never_says("old.png");
}

#[test]
fn the_game_looks_the_same_each_time_and_a_new_colour_shows() {
    let project = Sandbox::empty();
    project.copy_in(&REPOSITORY.join("examples/game"), ".");
    let project = project.with_build_of("coin-run");
    // That build names its sources from the examples' workspace.
    project.copy_in(&REPOSITORY.join("examples/game/rust"), "game/rust");
    assert_eq!(
        project.test("--tag render").exits(0).json["totals"]["pass"],
        3
    );
    project.with_engine("verify --tag render").exits(0);
    project.edit(
        "godot/level.tscn",
        "Color(0.2, 0.4, 1, 1)",
        "Color(0.2, 0.5, 1, 1)",
    );
    let ran = project.test("--tag render").exits(1);
    assert_eq!(ran.failed(), ["tests::looks.the_level_starts_with_a_coin"]);
    ran.says("256 pixels changed, by up to 26 of 255, in the region 16 by 16 at (42, 284)");
}

#[test]
fn cpp_takes_and_checks_screenshots() {
    let project = game("tests.sources = [\"render/*.cpp\"]\nfixture.project = \".\"");
    project.copy_in(&REPOSITORY.join("examples/cpp/render"), "render");
    project
        .test("--update-snapshots")
        .exits(0)
        .says("stored render/__screenshots__/empty.png");
    // Within the second check's tolerance, and outside the default.
    project.write(
        "render/__screenshots__/empty.png",
        filled([82, 82, 82, 255]).to_png().unwrap(),
    );
    let ran = project
        .test("")
        .exits(1)
        .says("render/looks.cpp:8: the screenshot differs");
    assert_eq!(
        ran.json["results"][0]["failures"].as_array().unwrap().len(),
        1
    );
}
