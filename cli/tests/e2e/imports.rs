//! Imports that fail, and importers in a library.

use crate::projects::{godot_project, image};
use crate::sandbox::Sandbox;

#[test]
fn a_failed_import_is_reported_and_tried_again_until_it_is_mended() {
    let mut project = godot_project("");
    project.write("godot/good.svg", image(11));
    project.write("godot/bad.svg", "no image");
    project
        .set("PUPPET_LOAD", "res://good.svg")
        .set("PUPPET_CALL", "get_width");
    let reports = |project: &Sandbox| {
        let ran = project
            .test("resources")
            .exits(0)
            .says("could not import 1 asset");
        ran.says("again: res://bad.svg")
            .says("ERROR: Error importing 'res://bad.svg'");
    };
    reports(&project);
    reports(&project);

    // As the user's own editor leaves it.
    let sidecar = project.read("build/gdextest/project/bad.svg.import");
    assert!(sidecar.contains("valid=false"));
    project.write("godot/bad.svg.import", sidecar);
    project.write("godot/bad.svg", image(22));
    let ran = project
        .set("PUPPET_LOAD", "res://bad.svg")
        .test("resources");
    assert_eq!(
        ran.exits(0)
            .never_says("could not import")
            .output("show.resources"),
        "22"
    );
    project.test("resources").exits(0).never_says("importing");
}
