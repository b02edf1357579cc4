//! Scenes and `SceneTree` scripts that are each one test.

use crate::sandbox::Sandbox;

fn script(body: &str) -> String {
    format!(
        "extends SceneTree\nfunc _initialize():\n\t{}\n",
        body.replace('\n', "\n\t")
    )
}

fn add_scene(project: &Sandbox, name: &str, body: &str) {
    project.write(
        &format!("{name}_root.gd"),
        format!("extends Node\nfunc _ready():\n\t{body}\n"),
    );
    let resource = format!("[ext_resource type=\"Script\" path=\"res://{name}_root.gd\" id=\"1\"]");
    let node = "[node name=\"Main\" type=\"Node\"]\nscript = ExtResource(\"1\")";
    project.write(
        &format!("{name}.tscn"),
        format!("[gd_scene format=3]\n{resource}\n{node}\n"),
    );
}

#[test]
fn a_program_passes_only_if_it_quits_with_0_in_time_and_cleanly() {
    let project =
        Sandbox::game("suites.programs = [\"t/*\", { path = \"t/hang.gd\", timeout_sec = 1 }]");
    let faults = [
        ("code", "quit(3)", "check: it quit with code 3"),
        ("crash", "OS.crash('')", "crash: the engine crashed"),
        (
            "error",
            "push_error('bad')\nquit()",
            "error: engine error: bad",
        ),
        (
            "hang",
            "pass",
            "timeout: timed out: it did not quit within 1 s",
        ),
        (
            "leak",
            "Node2D.new()\nquit()",
            "leak: leak: objects were never freed: 1 Node2D",
        ),
        ("many", "quit(256)", "check: it quit with code 255"),
        ("parse", "quit(", "Parse Error"),
        (
            "rid",
            "RenderingServer.canvas_item_create()\nquit()",
            "rid_leak: leak: RIDs were never freed",
        ),
    ];
    for (name, body, _) in faults {
        project.write(&format!("t/{name}.gd"), script(body));
    }
    project.write(
        "t/good.gd",
        script("await create_timer(0.3).timeout\nquit()"),
    );
    add_scene(
        &project,
        "t/scene",
        "get_tree().quit(0 if get_tree().current_scene == self else 1)",
    );
    add_scene(
        &project,
        "t/stuck",
        "get_node('Missing').free(); get_tree().quit()",
    );
    let ran = project.test("-j 4").exits(1).never_says("(run)");
    for (name, _, reason) in faults {
        let failures = ran.failures(&format!("t/{name}.gd.run"));
        assert!(failures.contains(reason), "{name}: {failures}");
    }
    assert!(
        ran.failures("t/stuck.tscn.run")
            .contains("had not quit 5 s after its first error")
    );
    assert_eq!(ran.result("t/error.gd.run")["failures"][0]["line"], 3);
    assert_eq!(
        (&ran.json["totals"]["pass"], &ran.json["totals"]["fail"]),
        (&2.into(), &9.into())
    );
    assert!(ran.result("t/good.gd.run")["duration_ms"].as_u64().unwrap() >= 300);
}

#[test]
fn an_entry_gives_arguments_and_relaxes_checks() {
    let project = Sandbox::game(
        r#"
[[gdextest.suites.programs]]
path = "res://échec lent.gd"
args = ["a b", "$HOME"]
prints = '["a b", "$HOME"]'
checks = { errors = "warn", leaks = "ignore" }
tags = ["mine"]
real_time = false
[[gdextest.suites.programs]]
path = "échec lent.gd"
name = "strict"
engine_args = ["--quit-after", "2"]
"#,
    );
    let body = "print(OS.get_cmdline_user_args())\npush_error('known')\nNode.new()\nawait create_timer(600).timeout\nquit()";
    project.write("échec lent.gd", script(body));
    let ran = project.test("--retries 1").exits(1);
    assert_eq!(
        ran.outcomes(),
        [
            "échec lent.gd.run/a b $HOME pass",
            "échec lent.gd.strict fail"
        ]
    );
    assert_eq!(
        ran.result("échec lent.gd.run/a b $HOME")["warnings"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(ran.result("échec lent.gd.strict")["retries"], 1);
    project.test("--tag mine").exits(0);
}

#[test]
fn the_whole_output_is_checked() {
    let entries = r#"suites.programs = [
  { path = "flood.gd", name = "a", prints = ["in the\nmiddle", "== END =="], never_prints = "FAILED" },
  { path = "flood.gd", name = "b", prints = "absent", never_prints = "middle" },
  { path = "golden/*.gd", expected_output = "{stem}.out" },
]"#;
    let project = Sandbox::game(entries);
    let flood = "print('x'.repeat(200000))";
    project.write("flood.gd", script(&format!("{flood}\nprint('in the\\nmiddle')\n{flood}\nprint_rich('== [color=green]END[/color] ==')\nquit()")));
    let expected = [
        ("changed", "one\n2\n"),
        ("longer", "one\ntwo\nthree\n"),
        (
            "same",
            "\u{feff}Godot Engine v4.5\r\n\r\none\r\ntwo  \r\n\r\n",
        ),
        ("shorter", "one"),
    ];
    for (name, text) in expected {
        project.write(
            &format!("golden/{name}.gd"),
            script("print('one')\npush_warning('w')\nprint('two')\nquit()"),
        );
        project.write(&format!("golden/{name}.out"), text);
    }
    let ran = project.test("-j 2").exits(1);
    assert_eq!(
        ran.failed(),
        [
            "flood.gd.b",
            "golden/changed.gd.run",
            "golden/longer.gd.run",
            "golden/shorter.gd.run"
        ]
    );
    assert_eq!(
        ran.failures("flood.gd.b"),
        "check: it printed \"middle\", which it must not\ncheck: it never printed \"absent\""
    );
    ran.says("res://golden/changed.out:2: the output differs")
        .says("expected: \"2\"")
        .says("printed: nothing more");
}

#[test]
fn an_entry_that_names_no_program_is_refused() {
    let project = Sandbox::game("");
    project.write("helper.gd", "extends Node\n");
    project.write("run.gd", script("quit()"));
    let refusals = [
        ("\"tests/*.tscn\"", "matches no file"),
        ("\"helper.gd\"", "no script that extends SceneTree"),
        ("\"../run.gd\"", "inside the Godot project"),
        ("{ args = [\"a\"] }", "needs a `path`"),
        (
            "{ path = \"run.gd\", print = \"a\" }",
            "nearest valid key is `gdextest.suites.programs.prints`",
        ),
        (
            "{ path = \"run.gd\", expected_output = \"run.txt\" }",
            "`run.txt`, which does not exist",
        ),
        (
            "{ path = \"run.gd\" }, { path = \"*.gd\" }",
            "two tests have the id",
        ),
        ("3", "a list of patterns and tables"),
    ];
    for (entry, message) in refusals {
        project.configure(&format!("suites.programs = [{entry}]"));
        project.test("").exits(2).says(message);
    }
    // `test` alone runs nothing that the config does not name.
    project.configure("");
    project.test("").exits(2).says("the project has no tests");
}

#[test]
fn an_expected_error_must_come_and_excuses_no_other() {
    let project =
        Sandbox::game("suites.programs = [{ path = \"*.gd\", expect_errors = \"known\" }]");
    project.write(
        "a.gd",
        script("push_error('known 1')\npush_error('known 2')\nquit()"),
    );
    project.write(
        "b.gd",
        script("push_error('known')\npush_error('other')\nquit()"),
    );
    project.write("c.gd", script("quit()"));
    let ran = project.test("").exits(1).says("`expect_errors = [");
    assert_eq!(ran.failed(), ["b.gd.run", "c.gd.run"]);
    assert_eq!(ran.failures("b.gd.run"), "error: engine error: other");
    assert!(ran.failures("c.gd.run").starts_with("missing_error"));
}

#[test]
fn a_script_whose_base_is_gone_is_not_passed_over() {
    let project = Sandbox::game("suites.programs = [\"t/*\"]");
    project.write("t/good.gd", script("quit()"));
    project.write("t/helper.gd", "extends Sprite2D\n");
    project.test("").exits(0);
    project.write("t/orphan.gd", "extends Renamed\n");
    assert_eq!(project.test("").exits(1).failed(), ["t/orphan.gd.(script)"]);
}
