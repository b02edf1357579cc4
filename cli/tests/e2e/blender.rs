//! `.blend` files. A script stands in for Blender, which shows that the engine finds and calls it.

use std::fs;
use std::os::unix::fs::symlink;

use crate::projects::{godot_project, image};
use crate::sandbox::Sandbox;

/// The engine's Python names the glTF file that it wants.
const STAND_IN: &str = r#"[ "$1" = --version ] && echo "Blender 4.2.0" && exit
file=$(printf %s "$*" | sed -n "s/.*'filepath': *'\([^']*\)'.*/\1/p")
echo '{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],"nodes":[{"name":"n"}]}' > "$file""#;

/// Its `PATH` has no Blender, whatever the machine has.
fn with_blend_file() -> Sandbox {
    let mut project = godot_project("");
    let bin = project.root.join("bin");
    fs::create_dir(&bin).unwrap();
    let path = std::env::var_os("PATH").unwrap();
    let programs = std::env::split_paths(&path)
        .flat_map(fs::read_dir)
        .flatten();
    for program in programs
        .flatten()
        .filter(|program| program.file_name() != "blender")
    {
        // Of two with one name, the first stays.
        let _ = symlink(program.path(), bin.join(program.file_name()));
    }
    project.set("PATH", bin.to_str().unwrap());
    project.write("godot/art/cube.blend", "BLENDER");
    project
}

#[test]
fn blender_is_taken_from_the_config_or_from_path() {
    let mut project = with_blend_file();
    project.set("PUPPET_LOAD", "res://art/cube.blend");
    let ran = project
        .test("resources")
        .exits(2)
        .says("res://art/cube.blend");
    ran.says("put Blender on PATH, or set `blender` in [gdextest.fixture]");

    project.configure("fixture.project = \"godot\"\nfixture.blender = \"tools/b\"");
    project.test("resources").exits(2).says("none at tools/b");
    project.script("tools/b", "echo Blender 2.93.1");
    project
        .test("resources")
        .exits(2)
        .says("Blender 3 or later")
        .says("2.93.1");
    project.script(
        "tools/b",
        "echo Blender 3.4.1; echo TypeError: no such option; exit 1",
    );
    let ran = project.test("resources").exits(1);
    ran.says("could not import 1 asset")
        .says("TypeError: no such option");
    project.script("tools/b", STAND_IN);
    assert_eq!(
        project.test("resources").exits(0).output("show.resources"),
        "PackedScene"
    );
    project.test("resources").exits(0).never_says("importing");

    project.configure("fixture.project = \"godot\"");
    project.script("bin/blender", STAND_IN);
    let ran = project.test("resources").exits(0).says("importing");
    assert_eq!(ran.output("show.resources"), "PackedScene");
}

#[test]
fn a_file_that_godot_would_not_import_needs_no_blender() {
    let mut project = with_blend_file();
    project.write("godot/a.svg", image(8));
    project.set("PUPPET_LOAD", "res://a.svg");
    for (path, text) in [
        ("godot/art/.gdignore", ""),
        (
            "godot/art/cube.blend.import",
            "[remap]\n\nimporter=\"keep\"\n",
        ),
        (
            "godot/project.godot",
            "config_version=5\n[filesystem]\nimport/blender/enabled.pc=false\n",
        ),
    ] {
        project.write(path, text);
        project.test("resources").exits(0);
        fs::remove_file(project.root.join(path)).unwrap();
    }
}
