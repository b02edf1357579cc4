//! The adapters for GUT and gdUnit4, against the stand-ins in `cli/tests/stand-ins`.

use crate::sandbox::Sandbox;

const GUT_TEST: &str = "extends 'res://addons/gut/test.gd'\n";

fn with_gut(config: &str) -> Sandbox {
    let project = Sandbox::game(&format!(
        "suites.gut = [\"t\"]\ntest.diagnose = false\n{config}"
    ));
    project.add_stand_in(".", "gut");
    project
}

fn add_gut_test(project: &Sandbox, name: &str, body: &str) {
    project.write(&format!("t/test_{name}.gd"), format!("{GUT_TEST}{body}\n"));
}

fn warnings(ran: &crate::sandbox::Ran, id: &str) -> String {
    ran.result(id)["warnings"].to_string()
}

#[test]
fn each_gut_test_is_one_of_ours_and_a_crash_or_hang_fails_only_one() {
    let project = with_gut("test.isolate_timeout_sec = 1");
    let faults = "func test_fails():\n\tprint('said')\n\tassert_eq(1, 2)\nfunc test_crashes():\n\tOS.crash('')\n\
                  func test_hangs():\n\tawait get_tree().create_timer(99).timeout\nfunc test_passes():\n\tassert_eq(1, 1)\n\
                  func test_pending():\n\tpending('later')\nfunc test_risky():\n\tpass";
    add_gut_test(&project, "a", faults);
    add_gut_test(&project, "b", "func test_one():\n\tpass\nfunc test_two(:");
    add_gut_test(
        &project,
        "c",
        "func should_skip_script():\n\treturn 'not here'\nfunc test_one():\n\tassert_eq(1, 2)",
    );
    let inner = "class TestInner extends 'res://addons/gut/test.gd':\n\tfunc test_one():\n\t\tassert_eq(1, 1)\n\tfunc after_all():\n\t\tassert_eq(3, 4)";
    project.write("t/sub/test_d.gd", format!("{GUT_TEST}{inner}\n"));
    let expected = [
        "(run).hooks fail",
        "t/sub/test_d.gd.TestInner.test_one pass",
        "t/test_a.gd.test_fails fail",
        "t/test_a.gd.test_crashes crashed",
        "t/test_a.gd.test_hangs fail",
        "t/test_a.gd.test_passes pass",
        "t/test_a.gd.test_pending skipped",
        "t/test_a.gd.test_risky skipped",
        "t/test_b.gd.(script) fail",
        "t/test_c.gd.test_one skipped",
    ];
    for arguments in ["", "-j 2"] {
        let ran = project.test(arguments).exits(1);
        let mut outcomes = ran.outcomes();
        outcomes.sort_by_key(|outcome| outcome.split(".gd").next().unwrap().to_owned());
        assert_eq!(outcomes, expected);
        assert_eq!(ran.output("t/test_a.gd.test_fails"), "said");
        assert_eq!(ran.result("t/test_a.gd.test_fails")["line"], 2);
        ran.says("res://t/test_a.gd:4: 1 is not 2\n")
            .says("res://t/test_b.gd:4: Parse Error")
            .says("res://t/sub/test_d.gd:6: in `after_all`: 3 is not 4")
            .says("skipped: not here");
    }
    assert_eq!(
        project.test("--filter test_passes").exits(0).outcomes(),
        ["t/test_a.gd.test_passes pass"]
    );
}

#[test]
fn a_script_keeps_its_state_and_order_however_the_run_is_divided() {
    let project = with_gut("");
    let step = |n| format!("func test_{n}():\n\tassert_eq(count, {n})\n\tcount += 1\n");
    let body = format!(
        "var count = -1\nfunc before_all():\n\tcount += 1\n{}",
        (0..6).map(step).collect::<String>()
    );
    for name in ["a", "b", "c", "d"] {
        add_gut_test(&project, name, &body);
    }
    for arguments in [
        "--shuffle=5",
        "-j 3",
        "--isolate",
        "--fail-fast",
        "--repeat 2",
        "--retries 1",
    ] {
        assert_eq!(
            project.test(arguments).exits(0).json["totals"]["pass"],
            24,
            "{arguments}"
        );
    }
    let passes = (0..3).map(|shard| {
        project.test(&format!("--shard {shard}/3")).exits(0).json["totals"]["pass"]
            .as_u64()
            .unwrap()
    });
    assert_eq!(passes.sum::<u64>(), 24);

    add_gut_test(
        &project,
        "a",
        "static var tries = 0\nfunc test_late():\n\ttries += 1\n\tassert_eq(tries, 3)\nfunc test_next():\n\tassert_eq(tries, 1)",
    );
    let ran = project.test("--retries 2 t/test_a").exits(0);
    assert_eq!(ran.result("t/test_a.gd.test_late")["retries"], 2);
}

#[test]
fn what_the_framework_lets_pass_is_a_warning_until_the_config_tightens_it() {
    let project = with_gut("");
    let body = "func test_expected():\n\tpush_error('wanted')\n\tassert_push_error('wanted')\n\
                func test_error():\n\tpush_error('stray')\n\tassert_eq(1, 1)\n\
                func test_leak():\n\tassert_eq(Node2D.new().name, &'')";
    add_gut_test(&project, "a", body);
    let lax = project.test("").exits(0);
    assert_eq!(warnings(&lax, "t/test_a.gd.test_expected"), "null");
    assert!(warnings(&lax, "t/test_a.gd.test_error").contains("stray"));
    assert!(warnings(&lax, "t/test_a.gd.test_leak").contains("1 Node2D"));
    for section in ["suites.checks", "checks"] {
        project.configure(&format!(
            "suites.gut = [\"t\"]\n{section} = {{ errors = \"fail\", leaks = \"fail\" }}"
        ));
        assert_eq!(
            project.test("").exits(1).failed(),
            ["t/test_a.gd.test_error", "t/test_a.gd.test_leak"]
        );
    }
}

#[test]
fn a_fault_in_a_scripts_hook_is_not_blamed_on_a_test() {
    let frameworks = [
        ("gut", GUT_TEST, "before_all", "after_all", "assert_eq"),
        (
            "gdUnit4",
            "extends GdUnitTestSuite\n",
            "before",
            "after",
            "assert_equal",
        ),
    ];
    for (addon, base, before, after, check) in frameworks {
        let key = addon.to_lowercase();
        let project = Sandbox::game(&format!(
            "suites.{key} = [\"t\"]\nsuites.checks.errors = \"fail\"\ntest.isolate_timeout_sec = 1"
        ));
        project.add_stand_in(".", addon);
        let faults = [
            (
                before,
                "push_error('early')",
                "3: in `HOOK`: engine error: early",
            ),
            (
                after,
                "push_error('late')",
                "3: in `HOOK`: engine error: late",
            ),
            (after, "OS.crash('')", "3: in `HOOK`, the engine crashed"),
            (after, "await renamed", "2: in `HOOK`, the engine hung"),
            (
                after,
                "get_tree().quit(3)",
                "2: in `HOOK`, which quit, the engine exited with code 3",
            ),
        ];
        for (at, (hook, fault, _)) in faults.iter().enumerate() {
            let text =
                format!("{base}func {hook}():\n\t{fault}\nfunc test_a():\n\t{check}(1, 1)\n");
            project.write(&format!("t/test_{at}.gd"), text);
        }
        let mut ran = project.test("").exits(1);
        assert_eq!(ran.failed(), ["(run).hooks"], "{addon}");
        assert_eq!(ran.json["totals"]["pass"], 5);
        for (at, (hook, _, said)) in faults.iter().enumerate() {
            ran = ran.says(&format!(
                "res://t/test_{at}.gd:{}",
                said.replace("HOOK", hook)
            ));
        }
    }
}

#[test]
fn what_a_gut_test_leaves_for_the_end_of_its_frame_is_its_own() {
    let project = with_gut("suites.checks.errors = \"fail\"");
    let faults = [
        ("defers", "(func(): push_error('late')).call_deferred()"),
        (
            "steps",
            "await get_tree().physics_frame\n\tget_tree().quit(1)",
        ),
        ("innocent", "await get_tree().process_frame"),
        ("quits", "get_tree().quit(1)"),
    ];
    let test = |(name, fault)| format!("func test_{name}():\n\tassert_eq(1, 1)\n\t{fault}\n");
    add_gut_test(&project, "a", &faults.map(test).concat());
    let ran = project.test("").exits(1).says("it exited with code 1");
    assert_eq!(
        ran.failed(),
        [
            "t/test_a.gd.test_defers",
            "t/test_a.gd.test_steps",
            "t/test_a.gd.test_quits"
        ]
    );
}

#[test]
fn tests_that_gut_passes_over_are_not_lost_in_silence() {
    let project = with_gut("");
    project.configure("suites.gut = [\"t\", \"spec\"]\nsuites.checks.errors = \"fail\"");
    project.write("spec/a_spec.gd", GUT_TEST);
    project.edit(
        "addons/gut/gut.gd",
        "\t_options = ",
        "\tpush_error('its own')\n\t_options = ",
    );
    let body = "func test_a():\n\tassert_eq(1, 1)\nclass TestIn extends 'res://addons/gut/test.gd':\n\tpass";
    add_gut_test(&project, "a", body);
    project
        .test("")
        .exits(0)
        .says("no script in res://spec runs")
        .says("its own");
    add_gut_test(&project, "a", &format!("const IS_BLIND = true\n{body}"));
    project
        .test("")
        .exits(1)
        .says("GUT passes over `TestIn` in res://t/test_a.gd");
}

#[test]
fn guts_config_and_hooks_count() {
    let project = with_gut("suites.gut_config = \"t/gut.json\"\nsuites.real_time = false");
    let waits = "func test_a():\n\tawait get_tree().create_timer(600).timeout\n\tassert_eq(Engine.get_meta('runs'), 1)\nfunc test_other():\n\tassert_eq(1, 2)";
    for name in ["a", "b", "c"] {
        project.write(&format!("t/{name}_spec.gd"), format!("{GUT_TEST}{waits}\n"));
    }
    let hook = |name: &str, body: &str| {
        project.write(
            name,
            format!("extends 'res://addons/gut/hook_script.gd'\nfunc run():\n\t{body}\n"),
        );
    };
    hook(
        "pre.gd",
        "gut.start_run.connect(func(): Engine.set_meta('runs', Engine.get_meta('runs', 0) + 1))",
    );
    hook("post.gd", "pass");
    let hooks = r#""pre_run_script": "res://pre.gd", "post_run_script": "res://post.gd""#;
    project.write(
        "t/gut.json",
        format!(r#"{{"prefix": "", "suffix": "_spec.gd", "unit_test_name": "_a", {hooks}}}"#),
    );
    assert_eq!(project.test("-j 2").exits(0).json["totals"]["pass"], 3);
    hook("post.gd", "exit_code = 7");
    assert_eq!(
        project
            .test("")
            .exits(1)
            .says("set the exit code 7")
            .failed(),
        ["(run).shutdown"]
    );
    hook("pre.gd", "is_aborted = true");
    project
        .test("")
        .exits(2)
        .says("GUT ended its run before any test");
    std::fs::remove_file(project.root.join("pre.gd")).unwrap();
    project
        .test("")
        .exits(2)
        .says("a hook in GUT's config is missing");
    project.write("t/gut.json", "{");
    project
        .test("")
        .exits(2)
        .says("GUT cannot read its config, res://t/gut.json");
}

#[test]
fn each_gdunit4_case_is_one_of_ours() {
    let project = Sandbox::game(
        "suites.gdunit4 = [\"t\"]\nsuites.checks.errors = \"fail\"\ntest.diagnose = false",
    );
    project.add_stand_in(".", "gdUnit4");
    let add = |name: &str, body: &str| {
        project.write(
            &format!("t/{name}.gd"),
            format!("extends GdUnitTestSuite\n{body}\n"),
        )
    };
    add(
        "a",
        "var count = 0\nfunc test_cases(n):\n\tassert_equal(n + count, 0)\n\tcount += 1\nfunc test_crashes():\n\tOS.crash('')\n\
         func test_expects():\n\tpush_error('wanted')\n\tassert_push_error('wanted')\nfunc test_errs():\n\tpush_error('stray')\n\
         func test_skips():\n\tskip('not\\n  here')",
    );
    add("b", "func test_one(:");
    add(
        "c",
        "func test_one():\n\tpass\nfunc after():\n\tassert_equal(3, 4)",
    );
    project.write("t/helper.gd", "extends Node\n");
    for arguments in ["", "-j 2"] {
        let ran = project.test(arguments).exits(1);
        assert_eq!(
            ran.outcomes(),
            [
                "t/a.gd.test_cases/0 pass",
                "t/a.gd.test_cases/1 fail",
                "t/a.gd.test_crashes crashed",
                "t/a.gd.test_expects pass",
                "t/a.gd.test_errs fail",
                "t/a.gd.test_skips skipped",
                "t/b.gd.(script) fail",
                "t/c.gd.test_one pass",
                "(run).hooks fail"
            ]
        );
        assert_eq!(ran.output("t/a.gd.test_cases/0"), "session starts");
        ran.says("res://t/a.gd:4: 2 is not 0\n")
            .says("skipped: not here")
            .says("res://t/b.gd:2: Parse Error")
            .says("res://t/c.gd:5: in the suite's `before` or `after`: 3 is not 4");
    }
    project.test("--filter test_expects").exits(0);
    let tools = project.read("addons/gdUnit4/src/core/GdUnitTools.gd");
    project.edit(
        "addons/gdUnit4/src/core/GdUnitTools.gd",
        "dispose_all",
        "renamed",
    );
    project.configure(
        "suites.gdunit4 = [\"t\"]\nhost.shutdown_timeout_ms = 1000\ntest.isolate_timeout_sec = 1",
    );
    project
        .test("--filter test_expects")
        .exits(1)
        .says("cannot drive this version");
    project.write("addons/gdUnit4/src/core/GdUnitTools.gd", tools);
    let settings = project.read("project.godot");
    let hooks = "[gdunit4]\nhooks/session_hooks={\"res://hook.gd\": true}\n";
    project.write("project.godot", format!("{settings}\n{hooks}"));
    project.write("hook.gd", "func (");
    project
        .test("--filter test_expects")
        .exits(1)
        .says("res://hook.gd:1: Parse Error");
    project.write("project.godot", settings);
    project.write("failing_hook", "");
    project
        .test("--filter test_expects")
        .exits(1)
        .says("the hook has failed");
}

#[test]
fn a_framework_that_cannot_be_driven_is_refused_by_name() {
    let project = with_gut("");
    project
        .test("")
        .exits(2)
        .says("`suites.gut` has `t`, which is no script");
    project.write("t/helper.gd", "extends Node\n");
    project.write("own.gd", "extends GdextestSuite\nfunc test_a():\n\tpass\n");
    project.test("").exits(2).says("GUT finds no test in");
    for version in ["9.3.0", "10.0.0"] {
        project.write(
            "addons/gut/plugin.cfg",
            format!("[plugin]\nversion=\"{version}\"\n"),
        );
        project
            .test("")
            .exits(2)
            .says(&format!("the project has GUT {version}"));
    }
    project.configure("suites.gdunit4 = [\"t\"]");
    project
        .test("")
        .exits(2)
        .says("has no addons/gdUnit4/plugin.cfg");
    project.write("addons/gdUnit4/plugin.cfg", "[plugin]\nversion=\"4.5.0\"\n");
    project
        .test("")
        .exits(2)
        .says("the project has gdUnit4 4.5.0");
    project.write("addons/gdUnit4/plugin.cfg", "[plugin]\nversion=\"6.9.0\"\n");
    project
        .test("")
        .exits(2)
        .says("gdUnit4 6.9.0 does not load");
}
