//! The GDScript SDK.

use crate::sandbox::{REPOSITORY, Sandbox, files_of, snapshot};

fn example(name: &str) -> Sandbox {
    let project = Sandbox::empty();
    project.copy_in(&REPOSITORY.join("examples").join(name), ".");
    project
}

fn suite(body: &str) -> String {
    format!("extends GdextestSuite\n{body}\n")
}

#[test]
fn the_example_passes_in_any_order_and_by_hand() {
    let project = example("gdscript");
    let before = files_of(&project.root);
    let plain = project.test("").exits(0);
    assert_eq!(
        (&plain.json["totals"]["pass"], &plain.json["totals"]["skip"]),
        (&24.into(), &2.into())
    );
    let first = plain.result("tests/player_test.gd.test_jump_lands");
    assert_eq!(
        (&first["file"], &first["line"]),
        (&"res://tests/player_test.gd".into(), &9.into())
    );
    assert_eq!(
        project.test("--shuffle=3 -j 3").exits(0).json["digest"],
        plain.json["digest"]
    );
    assert_eq!(
        project.test("--tag player").exits(0).json["totals"]["pass"],
        6
    );
    assert_eq!(files_of(&project.root), before);
    project
        .by_hand("--fixed-fps 60", "--gdextest-filter=tests/player*")
        .exits(0)
        .says("6 passed");
}

#[test]
fn a_menu_that_input_opened_does_not_take_the_next_tests_input() {
    let project = Sandbox::empty();
    project.write(
        "project.godot",
        "config_version=5\n[autoload]\nMenu=\"*res://menu.gd\"\n",
    );
    project.write(
        "menu.gd",
        "extends MenuButton\nfunc _ready():\n\tget_popup().add_item('a')\n\tfocus_mode = FOCUS_ALL\n",
    );
    let body = "\n\texpect(not Menu.get_popup().visible and not Menu.has_focus())\
                \n\tctx.input().click(Menu)\n\texpect(Menu.get_popup().visible and Menu.has_focus())\n";
    project.write(
        "tests/menu_test.gd",
        suite(&format!("func test_a():{body}func test_b():{body}")),
    );
    assert_eq!(project.test("").exits(0).json["totals"]["pass"], 2);
}

#[test]
fn each_test_that_must_fail_does_so_for_its_own_reason() {
    let project = example("gdscript-must-fail");
    project
        .test("")
        .exits(1)
        .has_outcomes("examples/gdscript-must-fail/outcomes.tsv");
    snapshot(
        "gdscript_checks",
        &project.test("-q --filter checks.gd").exits(1).stdout,
    );
    // No setting lets a test pass that a script error has ended.
    let lax = project
        .test("--filter script_errors.gd --gdextest-check=errors=ignore")
        .exits(1);
    assert_eq!(lax.json["totals"]["pass"], 0);
}

#[test]
fn suites_are_found_through_bases_and_however_their_files_are_saved() {
    let project = Sandbox::game("");
    let test = "func test_own():\n\tpass";
    project.write(
        "base.gd",
        "@abstract class_name Base extends GdextestSuite\n\nfunc test_inherited():\n\tpass\n",
    );
    project.write(
        "by name.gd",
        format!("\u{feff}extends Base\n{test}\n").replace('\n', "\r\n"),
    );
    project.write("é/by_path.gd", "# extends Node\nextends '../base.gd'\n");
    project.write("hidden/.gdignore", "");
    project.write("hidden/one.gd", suite(test));
    project.write(
        "outer.gd",
        "const B = preload('base.gd')\nclass In extends B:\n\tpass\n",
    );
    project.write("script_templates/a.gd", suite("_BODY_"));
    project.write("nested/project.godot", "");
    project.write("nested/a.gd", suite("func test_other():\n\tfail()"));
    project.write(
        "text.gd",
        "extends Node\nvar a = \"\"\"\nextends GdextestSuite\n\"\"\"\nfunc broken(:\n",
    );
    let ran = project.test("").exits(0);
    assert_eq!(
        ran.outcomes(),
        [
            "by name.gd.test_inherited pass",
            "by name.gd.test_own pass",
            "hidden/one.gd.test_own pass",
            "outer.gd.In.test_inherited pass",
            "é/by_path.gd.test_inherited pass"
        ]
    );
    let inherited = ran.result("by name.gd.test_inherited");
    assert_eq!(
        (&inherited["file"], &inherited["line"]),
        (&"res://base.gd".into(), &3.into())
    );
}

#[test]
fn a_script_that_cannot_be_listed_fails_and_no_selection_of_its_tests_misses_it() {
    let project = Sandbox::game("");
    project.write("good.gd", suite("func test_good():\n\tpass"));
    project.write(
        "syntax.gd",
        suite("func test_wanted():\n\tpass\nfunc test_broken(:"),
    );
    project.write("typo.gd", "extends GdextestSuit\nfunc test_a():\n\tpass\n");
    project.write(
        "foreign.gd",
        suite("func before_all():\n\tpass\nfunc test_a():\n\tpass"),
    );
    project.write(
        "cases.gd",
        suite("func configure():\n\toptions_of(test_a).cases = []\nfunc test_a(_n):\n\tpass"),
    );
    project.write(
        "option.gd",
        suite("func configure():\n\toptions_of(test_a).tagz = []\nfunc test_a():\n\tpass"),
    );
    let ran = project.test("").exits(1).never_says("(run)");
    let broken =
        ["cases", "foreign", "option", "syntax", "typo"].map(|name| format!("{name}.gd.(script)"));
    assert_eq!(ran.failed(), broken);
    ran.says("res://syntax.gd:4: Parse Error")
        .says("res://foreign.gd:2: gdextest never calls `before_all`")
        .says("res://cases.gd:4: `cases` must be")
        .says("res://option.gd:3: ");
    assert_eq!(
        project.test("--filter test_wanted").exits(1).failed(),
        ["syntax.gd.(script)"]
    );
    assert_eq!(project.test("--tag any").exits(1).failed(), broken);
    project.test("--filter test_good").exits(0);
}

#[test]
fn a_suite_with_a_slip_in_its_base_or_its_names_does_not_vanish() {
    let project = Sandbox::game("");
    let test = "func test_a():\n\tpass\n";
    project.write("UPPER.GD", suite(test));
    let utf16 = suite(test)
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    project.write("wide.gd", [&[0xff, 0xfe], &utf16[..]].concat());
    let broken = [
        ("camel", suite("func testJump():\n\tpass")),
        ("inner", suite("class TestA:\n\tfunc test_a():\n\t\tpass")),
        ("keyword", format!("extend GdextestSuite\n{test}")),
        ("moved", format!("extends 'gone.gd'\n{test}")),
        ("renamed", format!("extends Gone\n{test}")),
    ];
    for (name, text) in &broken {
        project.write(&format!("{name}.gd"), text);
    }
    // None of these is meant for gdextest.
    project.write("gut.gd", format!("extends GutTest\n{test}"));
    project.write("addons/theirs/a.gd", format!("extends Gone\n{test}"));
    project.write("game.gd", format!("extends CharacterBody2D\n{test}"));
    let ran = project.test("").exits(1).never_says("(run)");
    let names = broken.iter().map(|(name, _)| *name).chain(["wide"]);
    let entries: Vec<String> = names.map(|name| format!("{name}.gd.(script)")).collect();
    assert_eq!(ran.failed(), entries);
    assert_eq!(ran.result("UPPER.GD.test_a")["status"], "pass");
}

#[test]
fn values_compare_alike_inside_and_outside_containers() {
    let project = Sandbox::game("");
    let checks = [
        ("expect_eq({a = [1.0]}, {'a': [1]})", "pass"),
        ("expect_eq({a = [1.5]}, {a = [1]})", "fail"),
        ("expect_eq({a = null}, {b = null})", "fail"),
        ("expect_eq('a,b'.split(','), ['a', 'b'])", "pass"),
        ("expect_eq('a,b'.split(','), ['a'])", "fail"),
        ("expect_ne([1.0], [1])", "fail"),
        ("expect_near(Vector2i(1, 2), Vector2i(1, 3), 1)", "pass"),
        ("expect_near(Vector2i(1, 2), Vector2i(1, 4), 1)", "fail"),
        ("expect_le([1, 2], [1, 2.5])", "pass"),
        ("expect_le([NAN], [1.0])", "fail"),
        ("expect_ge(['a'], [1])", "fail"),
    ];
    let (mut body, mut expected) = (String::new(), Vec::new());
    for (at, (check, status)) in checks.iter().enumerate() {
        body += &format!("func test_{at}():\n\t{check}\n");
        expected.push(format!("a.gd.test_{at} {status}"));
    }
    project.write("a.gd", suite(&body));
    let ran = project.test("").exits(1).never_says("error");
    assert_eq!(ran.outcomes(), expected);
}

#[test]
fn the_sdk_raises_no_warning_and_an_export_does_without_it() {
    let project = Sandbox::empty();
    project
        .run("init --gdscript")
        .exits(0)
        .says("wrote tests/first_test.gd");
    project.write("list.gd", LIST_WARNINGS);
    let listed = project
        .finish(project.godot("--script list.gd"))
        .exits(0)
        .stdout;
    let names = listed.lines().filter(|line| line.starts_with("debug/"));
    let settings: String = names
        .map(|name| format!("{}=2\n", &name["debug/".len()..]))
        .collect();
    assert!(settings.contains("unsafe_method_access") && settings.contains("redundant_await"));
    std::fs::remove_file(project.root.join("list.gd")).unwrap();
    project.write(
        "project.godot",
        format!("config_version=5\n[input]\njump={{\"deadzone\": 0.5, \"events\": []}}\n[debug]\ngdscript/warnings/exclude_addons=false\ngdscript/warnings/directory_rules={{}}\n{settings}"),
    );
    project.copy_in(&REPOSITORY.join("examples/gdscript/tests"), "tests");
    std::fs::remove_file(project.root.join("tests/tour_test.gd")).unwrap();
    for file in ["player.gd", "menu.tscn"] {
        project.write(
            file,
            std::fs::read(REPOSITORY.join("examples/gdscript").join(file)).unwrap(),
        );
    }
    project.test("--filter test_jump*,tests/first*").exits(0);
    project.write("tests/lax.gd", suite("func test_a():\n\tpass"));
    project
        .test("--filter test_a")
        .exits(1)
        .says("Warning treated as error");
    std::fs::remove_file(project.root.join("tests/lax.gd")).unwrap();

    // The user's own editor, which has no runtime.
    project.write("export_presets.cfg", PRESET);
    project
        .finish(project.godot("--export-pack all game.zip"))
        .exits(0)
        .never_says("SCRIPT ERROR");
    for script in [
        "tests/player_test.gd",
        "addons/gdextest/input.gd",
        "addons/gdextest/watched_signal.gd",
    ] {
        project
            .finish(project.godot(&format!("--check-only --script {script}")))
            .exits(0)
            .never_says("ERROR");
    }
    let pack = String::from_utf8_lossy(&std::fs::read(project.root.join("game.zip")).unwrap())
        .into_owned();
    assert!(pack.contains("player.gd") && !pack.contains("gdextest/") && !pack.contains("tests/"));
}

const LIST_WARNINGS: &str = "extends SceneTree
func _init():
	for setting in ProjectSettings.get_property_list():
		if setting.name.begins_with('debug/gdscript/warnings/') and setting.type == TYPE_INT:
			print(setting.name)
	quit()
";

const PRESET: &str = r#"[preset.0]
name="all"
platform="Linux"
export_filter="all_resources"
include_filter=""
exclude_filter="addons/gdextest/*,tests/*"
[preset.0.options]
"#;

#[test]
fn one_run_holds_every_kind_of_test() {
    let project = Sandbox::puppet(
        "fixture.project = \"game\"\nsuites.gut = [\"gut\"]\nsuites.gdunit4 = [\"unit\"]\nsuites.programs = [\"run.gd\"]",
    );
    project.write("game/project.godot", "config_version=5\n");
    project.add_stand_in("game", "gut");
    project.add_stand_in("game", "gdUnit4");
    project.write("game/own.gd", suite("func configure():\n\toptions_of(test_editor).tags = ['editor']\nfunc test_a():\n\texpect(not Engine.is_editor_hint())\nfunc test_editor():\n\tawait ctx.frames(1)\n\texpect(Engine.is_editor_hint())"));
    project.write(
        "game/gut/test_a.gd",
        "extends 'res://addons/gut/test.gd'\nfunc test_a():\n\tassert_eq(1, 1)\n",
    );
    project.write(
        "game/unit/a.gd",
        "extends GdUnitTestSuite\nfunc test_a():\n\tpass\n",
    );
    project.write(
        "game/run.gd",
        "extends SceneTree\nfunc _init():\n\tquit()\n",
    );
    let selection = "--filter *.gd,solo";
    let whole = project.test(selection).exits(0);
    let suites: Vec<String> = whole
        .results()
        .map(|(_, result)| result["suite"].as_str().unwrap().to_owned())
        .collect();
    assert_eq!(
        suites,
        [
            "own.gd",
            "solo",
            "own.gd",
            "gut/test_a.gd",
            "unit/a.gd",
            "run.gd"
        ]
    );
    for shard in 0..2 {
        project
            .with_engine(&format!(
                "test {selection} -j 2 --shard {shard}/2 --json ../{shard}.json"
            ))
            .exits(0);
    }
    let merged = project
        .run("report ../0.json ../1.json --json ../results.json")
        .exits(0);
    assert_eq!(merged.json["digest"], whole.json["digest"]);
    project
        .with_engine(&format!("list {selection}"))
        .exits(0)
        .says("gut/test_a.gd.test_a")
        .says("run.gd.run");
}

#[test]
fn an_older_rust_sdk_that_has_the_suites_class_name_is_told_to_upgrade() {
    let project = Sandbox::with_tests(
        "older_sdk",
        "#[derive(GodotClass)] #[class(no_init, base = Object)] struct GdextestSuite {}\n#[gdextest::test] fn one() {}",
    );
    project.add_autoload("extends Node\n", "suites.programs = [\"run.gd\"]");
    project.write(
        "godot/run.gd",
        "extends SceneTree\nfunc _init():\n\tquit()\n",
    );
    assert_eq!(
        project.test("").exits(0).outcomes(),
        ["tests.one pass", "run.gd.run pass"]
    );
    project.write("godot/own.gd", suite("func test_a():\n\tpass"));
    project
        .test("")
        .exits(2)
        .says("run `gdextest init` to upgrade the SDK");
}
