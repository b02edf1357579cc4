//! What `init` finds of a project's Godot projects and suites.

use crate::sandbox::{Sandbox, files_of};

const PROJECT: &str = "config_version=5\n";

fn manifest(library: &str) -> String {
    format!(
        "[configuration]\nentry_symbol = \"gdext_rust_init\"\n[libraries]\nlinux.debug = \"res://lib{library}.so\"\n"
    )
}

#[test]
fn init_writes_the_suites_that_it_finds_and_they_run() {
    let project = Sandbox::empty();
    project.write("demo/project.godot", PROJECT);
    project.add_stand_in("demo", "gut");
    project.add_stand_in("demo", "gdUnit4");
    let scene = |script: &str| {
        format!(
            "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"res://{script}\" id=\"1_a\"]\n[node name=\"A\" type=\"Node\"]\nscript = ExtResource(\"1_a\")\n"
        )
    };
    let files = [
        (
            "spec/ci.gutconfig.json",
            "\u{feff}{\"dirs\": [\"res://spec/\", \"res://gone\"]}".to_owned(),
        ),
        (
            "spec/test_a.gd",
            "extends 'res://addons/gut/test.gd'\nfunc test_a():\n\tassert_eq(1, 1)\n".to_owned(),
        ),
        (
            "src/Tests/deep/a.gd",
            "extends GdUnitTestSuite\nfunc test_a():\n\tpass\n".to_owned(),
        ),
        ("main.tscn", scene("main.gd")),
        (
            "main.gd",
            "extends 'test_base.gd'\nfunc _ready():\n\tend()\n".to_owned(),
        ),
        (
            "test_base.gd",
            "extends Node\nfunc end():\n\tget_tree().quit(0)\n".to_owned(),
        ),
        (
            "run_tests.gd",
            "extends SceneTree\nfunc _init():\n\tquit()\n".to_owned(),
        ),
        (
            "tools/bake.gd",
            "extends SceneTree\nfunc _init():\n\tquit(0)\n".to_owned(),
        ),
        ("test_level.tscn", scene("menu.gd")),
        (
            "menu.gd",
            "extends Node\nfunc leave():\n\tget_tree().quit()\n".to_owned(),
        ),
    ];
    files
        .iter()
        .for_each(|(path, text)| project.write(&format!("demo/{path}"), text));
    project.write("demo/spec/other.gutconfig.json", "{}");
    project
        .run("init")
        .exits(2)
        .says("spec/ci.gutconfig.json, spec/other.gutconfig.json")
        .says("--gut-config");
    project
        .run("init --gut-config spec/ci.gutconfig.json")
        .exits(0)
        .says("found the Godot project in demo")
        .says("found GUT 9.6.0, with tests in spec\n")
        .says("found gdUnit4 6.0.3, with tests in src/Tests\n")
        .says("left out test_level.tscn, which gives `quit` no code")
        .says("gdextest.lock for Godot 4.6.")
        .says("found 2 likely test programs: main.tscn, run_tests.gd");
    assert!(
        project
            .read(".gdextest.toml")
            .contains("[gdextest.suites.checks]\nerrors = \"warn\"\nleaks = \"warn\"\n")
    );
    assert_eq!(project.test("").exits(0).json["totals"]["pass"], 4);

    // What the user has taken out stays out.
    project.edit(".gdextest.toml", "\"main.tscn\", ", "");
    let before = files_of(&project.root);
    project.run("init").exits(0).never_says("found");
    assert_eq!(files_of(&project.root), before);
    project
        .run("init --gut-config gone.json")
        .exits(2)
        .says("gone.json");
    project
        .run("init --gut-config spec/other.gutconfig.json")
        .exits(0);
    assert!(
        project
            .read(".gdextest.toml")
            .contains("spec/other.gutconfig.json")
    );
}

#[test]
fn several_godot_projects_are_listed_and_a_flag_chooses() {
    let project = Sandbox::empty();
    project.add_crate(".", "physics");
    for game in ["bin2d", "bin3d"] {
        project.write(&format!("{game}/project.godot"), PROJECT);
        project.write(&format!("{game}/physics.gdextension"), manifest("physics"));
    }
    let before = files_of(&project.root);
    project
        .run("init")
        .exits(2)
        .says("several Godot projects: bin2d, bin3d")
        .says("--godot-project");
    project
        .run("init --godot-project src")
        .exits(2)
        .says("holds no project.godot");
    assert_eq!(files_of(&project.root), before);
    project.run("init --godot-project bin3d").exits(0);
    assert!(
        project
            .read(".gdextest.toml")
            .contains("project = \"bin3d\"")
    );
    project.run("init --force --no-godot-project").exits(0);
    assert!(!project.read(".gdextest.toml").contains("project ="));
}

#[test]
fn the_godot_project_beside_a_workspace_member_is_found() {
    for (start, found) in [(".", "games/one/godot"), ("games/one/code", "../godot")] {
        let project = Sandbox::empty();
        project.write(
            "Cargo.toml",
            "[workspace]\nmembers = [\"games/one/code\"]\n",
        );
        project.add_crate("games/one/code", "one");
        project.write("games/one/godot/project.godot", PROJECT);
        project.write("games/other/godot/project.godot", PROJECT);
        project
            .run(&format!("--project-root {start} init"))
            .exits(0);
        assert!(
            project
                .read(&format!("{start}/.gdextest.toml"))
                .contains(&format!("project = \"{found}\""))
        );
    }
}

#[test]
fn a_project_with_a_suite_gets_the_native_sdk_only_when_it_asks() {
    let project = Sandbox::empty();
    project.add_crate(".", "old");
    project.edit("Cargo.toml", "\"0.5\"", "\"0.4\"");
    project.write("godot/project.godot", PROJECT);
    project.write(
        "godot/tests/run.gd",
        "extends SceneTree\nfunc _init():\n\tquit()\n",
    );
    let manifest = project.read("Cargo.toml");
    project.run("init").exits(0).says("tests/run.gd");
    assert!(project.read("Cargo.toml") == manifest && !project.has("extern"));
    project
        .run("init --native")
        .exits(2)
        .says("the project uses 0.4");
    project.edit("Cargo.toml", "\"0.4\"", "\"0.5\"");
    project.run("init --native").exits(0);
    assert!(project.has("extern/gdextest") && project.has("src/engine_tests.rs"));
}
