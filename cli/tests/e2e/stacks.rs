//! Every failure leads to the user's own line. The faults are in `faults/`, each marked with its test's name.

use crate::ran::place;
use crate::sandbox::Sandbox;

#[test]
fn faults_in_rust_and_gdscript_lead_to_their_lines() {
    let (rust, script) = (
        include_str!("faults/game.rs"),
        include_str!("faults/game.gd"),
    );
    let project = Sandbox::with_tests("faults", "");
    project.write("src/tests.rs", rust);
    project.write("godot/game.gd", script);
    project.write("godot/project.godot", "config_version=5\n");
    project.configure("fixture.project = \"godot\"");
    let ran = project.test("--no-diagnose --junit ../junit.xml").exits(1);
    ran.points_at_marks("src/tests.rs", rust);
    ran.points_at_marks("res://game.gd", script);

    for (test, method) in [
        ("a_panic", "panic"),
        ("an_error", "err"),
        ("a_crash", "crash"),
        ("an_exit", "exit"),
    ] {
        let name = format!("{test}_below_a_script");
        let path = |function: &str| format!("faults::tests::{function}");
        let method = path(&format!("Hud::{method}"));
        assert_eq!(
            ran.stack(&format!("tests.{name}")),
            [
                &method,
                "call_back",
                &path("call_through_a_script"),
                &path(&name)
            ]
        );
    }
    let first = |name: &str| &ran.result(&format!("tests.{name}"))["failures"][0];
    assert!(
        place(&first("an_error_below_a_script")["raised_at"]).starts_with("scene/main/node.cpp:")
    );
    assert!(place(&first("a_freed_node")["raised_at"]).starts_with("godot-core-"));
    assert!(
        ran.failures("tests.an_overflow")
            .contains("(a stack overflow)")
    );
    assert!(
        ran.failures("tests.an_overflow_on_a_thread")
            .contains("stack overflow on another thread")
    );
    let exit = ran.failures("tests.an_exit_on_a_thread_that_hangs_in_the_engines_statics");
    assert!(exit.contains("a call of `exit`"), "{exit}");
    let kinds = |id: &str| {
        let failures = ran.result(id)["failures"].as_array().unwrap().iter();
        Vec::from_iter(failures.map(|failure| failure["kind"].as_str().unwrap()))
    };
    assert_eq!(
        kinds("tests.an_error_then_checks"),
        ["error", "check", "check"]
    );
    assert_eq!(kinds("tests.an_error_then_a_crash"), ["error", "crash"]);
    assert!(
        project
            .read("../junit.xml")
            .contains("at res://game.gd:9 in call_back")
    );
    assert!(!ran.json.to_string().contains("\"raw\""));
    ran.says("      at res://game.gd:9 in call_back\n")
        .says("[  FAILED  ] tests.a_hang_in_a_script\n    res://game.gd:13: timed out");
}

#[test]
fn faults_in_cpp_lead_to_their_lines_and_reproducible_files_are_the_same_for_any_compiler() {
    let source = include_str!("faults/game.cpp");
    let files = [("g++", "game"), ("clang++", "deeper/my gamé")].map(|(compiler, folder)| {
        let mut project = Sandbox::at(folder);
        project.write("tests/game.cpp", source);
        project.configure("test.isolate_timeout_sec = 2");
        let ran = project.set("CXX", compiler).test("--no-diagnose").exits(1);
        ran.points_at_marks("tests/game.cpp", source);
        assert_eq!(
            ran.stack("s.a_throw_in_the_library"),
            ["game::Bag::get", "s.a_throw_in_the_library"]
        );
        assert_eq!(
            ran.stack("s.a_check_in_a_helper"),
            ["game::check", "s.a_check_in_a_helper"]
        );
        assert!(ran.failures("s.a_second_free").contains("SIGABRT"));
        assert!(ran.output("s.an_assertion").contains("still in a buffer"));
        assert_eq!(ran.json["totals"]["pass"], 1);

        let line = source
            .lines()
            .position(|line| line.ends_with("the crash at load"))
            .unwrap()
            + 1;
        let ran = project.set("PUPPET_CRASH_AT_LOAD", "1").test("").exits(1);
        ran.says(&format!(
            "tests/game.cpp:{line}: during start-up, the engine crashed"
        ));

        // As in a shard that has taken the build from another machine.
        let moved = Sandbox::at("elsewhere");
        std::fs::rename(&project.root, &moved.root).unwrap();
        let ran = moved.test("--no-build --no-diagnose a_crash").exits(1);
        let crash = &ran.result("s.a_crash_on_a_thread")["failures"][0];
        assert_eq!(place(crash), "tests/game.cpp:70");
        moved
            .test("--no-build --no-diagnose --reproducible --filter=-a_hang")
            .json
    });
    assert_eq!(files[0], files[1]);
}

#[test]
fn a_programs_crash_has_its_line_and_the_start_of_its_output_is_shown_once() {
    let project = Sandbox::game("suites.programs = [\"one.gd\", \"two.gd\"]");
    for name in ["one", "two"] {
        let script = format!(
            "extends SceneTree\nfunc _init():\n\tprint(\"this is {name}\")\n\tOS.crash(\"on purpose\")\n"
        );
        project.write(&format!("{name}.gd"), script);
    }
    let ran = project
        .test("")
        .exits(1)
        .says("this is one")
        .says("this is two");
    assert_eq!(
        ran.stdout.matches("Godot Engine v").count(),
        1,
        "{}",
        ran.stdout
    );
    ran.says("res://two.gd:4: the engine crashed");
}

#[test]
fn crates_whose_profile_has_no_debug_information_get_it_all_the_same() {
    let tests = "#[gdextest::test] fn crashes() { game_rules::read(8); }";
    let project = Sandbox::with_tests("stripped", tests);
    project.write(
        "rules/Cargo.toml",
        "[package]\nname = \"game-rules\"\nversion = \"0.1.0\"\nedition = \"2024\"\n",
    );
    project.write(
        "rules/src/lib.rs",
        "pub fn read(at: usize) -> u8 {\n    unsafe { (at as *const u8).read_volatile() }\n}\n",
    );
    project.edit(
        "Cargo.toml",
        "[dependencies]\n",
        "[dependencies]\ngame-rules = { path = \"rules\" }\n",
    );
    let profiles = "[profile.dev.package]\nstripped = { debug = false, strip = true }\ngame-rules.debug = false\n";
    project.write("Cargo.toml", project.read("Cargo.toml") + profiles);
    let ran = project
        .test("")
        .exits(1)
        .says("rules/src/lib.rs:2: during the test");
    assert_eq!(
        ran.stack("tests.crashes"),
        ["game_rules::read", "stripped::tests::crashes"]
    );
    project.test("").exits(1).never_says("Compiling");
}

#[test]
fn guts_failure_for_an_error_points_where_the_error_does() {
    let project = Sandbox::game("suites.gut = [\"t\"]");
    project.add_stand_in(".", "gut");
    project.write(
        "save.gd",
        "static func load_it():\n\tpush_error(\"no save\")\n",
    );
    let test = |name: &str, message: &str| {
        format!("func {name}():\n\tload('res://save.gd').load_it()\n\tassert_eq('{message}', '')\n")
    };
    let tests = test("test_error", "Unexpected Errors: no save") + &test("test_check", "no save");
    project.write(
        "t/test_a.gd",
        format!("extends 'res://addons/gut/test.gd'\n{tests}"),
    );
    let ran = project.test("").exits(1);
    let first = |name: &str| place(&ran.result(&format!("t/test_a.gd.{name}"))["failures"][0]);
    assert_eq!(
        [first("test_error"), first("test_check")],
        ["res://save.gd:2", "res://t/test_a.gd:7"]
    );
}
