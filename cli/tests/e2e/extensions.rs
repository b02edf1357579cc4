//! Which manifests and libraries of a project are loaded, and in which order.
#![cfg(target_os = "linux")]

use std::fs;

use crate::projects::{add_addon, godot_project};
use crate::sandbox::Sandbox;
use crate::settings::in_first_frame;

fn manifest(entry: &str, rest: &str) -> String {
    format!("[configuration]\nentry_symbol = \"{entry}\"\ncompatibility_minimum = 4.5\n{rest}")
}

/// In the order of loading, between the runtime and the tests.
fn loaded(project: &Sandbox) -> String {
    let list = in_first_frame(
        project,
        "",
        "\" \".join(GDExtensionManager.get_loaded_extensions())",
    );
    let list = list.replace("res://", "").replace(".gdextension", "");
    list.strip_prefix("addons/gdextest/runtime ")
        .unwrap()
        .replace("addons/gdextest/libgdextest", "tests")
}

#[test]
fn extensions_load_by_the_projects_list_and_then_by_the_configs() {
    let project = godot_project("");
    add_addon(&project);
    let libraries = "[libraries]\nlinux = \"res://../addons/x/bin/libx.so\"\n\
                     [dependencies]\nlinux = {\"res://../addons/x/bin/libdep.so\": \"\"}\nlinux.debug = {\"never.so\": \"\"}";
    for name in ["a", "b", "c", "hidden/d"] {
        project.write(
            &format!("godot/{name}.gdextension"),
            manifest("addon_init", libraries),
        );
    }
    project.write("godot/hidden/.gdignore", "");
    assert_eq!(loaded(&project), "a tests b c");
    project.configure(
        "fixture.project = \"godot\"\n\
         fixture.native_extensions = [\"res://hidden/d.gdextension\", \"res://b.gdextension\"]",
    );
    assert_eq!(loaded(&project), "hidden/d b a tests c");
    let list = "res://gone.gdextension\r\nres://c.gdextension\r\nres://b.gdextension\r\n";
    project.write("godot/.godot/extension_list.cfg", list);
    assert_eq!(loaded(&project), "c b hidden/d a tests");
}

#[test]
fn a_library_may_be_named_by_a_prefix() {
    let project = godot_project("");
    let prefix = |prefix: &str| format!("autodetect_library_prefix = \"{prefix}\"\n");
    for (entry, start) in [
        ("puppet_init", "res://bin/libpuppet."),
        ("puppet_init", "bin/"),
    ] {
        project.write("godot/game.gdextension", manifest(entry, &prefix(start)));
        assert_eq!(loaded(&project), "game", "{start}");
    }
    project.write("godot/bin/linux.so", "the user's own build");
    add_addon(&project);
    let bin = project.root.join("addons/x/bin");
    fs::rename(bin.join("libx.so"), bin.join("libx.linux.debug.so")).unwrap();
    for wrong in ["so", "linux.so", "linux.release.64.so"] {
        fs::write(bin.join(format!("libx.{wrong}")), "").unwrap();
    }
    let rest = prefix("../addons/x/bin/libx")
        + "[dependencies]\nlinux = {\"../addons/x/bin/libdep.so\": \"\"}";
    project.write("godot/x.gdextension", manifest("addon_init", &rest));
    assert_eq!(loaded(&project), "game x");
    assert!(!project.has("build/gdextest/project/bin/linux.so"));
}
