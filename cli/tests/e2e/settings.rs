//! Feature tags and override files: the tick rate follows them, and the run's own settings beat them.

use crate::projects::godot_project;
use crate::sandbox::Sandbox;

const RATE: &str = "common/physics_ticks_per_second";
const NAMED: &str = "config/project_settings_override";

/// Gives what a GDScript expression is in the first frame of a green run with these settings.
#[track_caller]
pub fn in_first_frame(project: &Sandbox, settings: &str, expression: &str) -> String {
    let script = format!(
        "@tool\nextends Node\nfunc _process(delta):\n\tset_process(false)\n\
         \tFileAccess.open(\"res://seen\", FileAccess.WRITE).store_string(str({expression}))\n"
    );
    project.write("godot/auto.gd", script);
    let autoload = "autoload/Auto=\"*res://auto.gd\"";
    project.write(
        "godot/project.godot",
        format!("config_version=5\n{autoload}\n{settings}"),
    );
    project.test("second.three").exits(0);
    project.read("build/gdextest/project/seen")
}

/// The engine's steps a second, and the frames a second that it was started with.
#[track_caller]
fn rates(project: &Sandbox, settings: &str) -> String {
    let expression = "[Engine.physics_ticks_per_second, roundi(1 / delta)]";
    in_first_frame(project, settings, expression)
}

#[test]
fn a_frame_is_one_step_however_the_rate_is_set() {
    let project = godot_project("");
    for settings in [
        format!("[physics] {RATE}=30.0"),
        format!("physics/{RATE}=30"),
        format!("[physics]\n{RATE}.mobile=10\n{RATE}.web.pc=30\n{RATE}.debug=20\n{RATE}=120"),
        format!("_custom_features=\"slow\"\n[physics]\n{RATE}.slow=30"),
    ] {
        assert_eq!(rates(&project, &settings), "[30, 30]", "{settings}");
    }
    for (path, rate) in [
        ("godot/override.cfg", 20),
        ("godot/cfg/named.cfg", 25),
        ("outside.cfg", 40),
    ] {
        project.write(path, format!("[physics]\n{RATE}={rate}"));
    }
    let named = format!("[application]\n{NAMED}=\"res://cfg/named.cfg\"\n");
    assert_eq!(rates(&project, ""), "[20, 20]");
    assert_eq!(rates(&project, &named), "[25, 25]");
    assert_eq!(
        rates(&project, &named.replace("cfg/named", "../outside")),
        "[40, 40]"
    );
    project.write("godot/override.cfg", "never = read");
    let disabled = named + "config/disable_project_settings_override=true";
    assert_eq!(rates(&project, &disabled), "[60, 60]");
}

#[test]
fn the_editor_has_its_own_tags_and_reads_no_override_file() {
    let project = godot_project("host.mode = \"editor\"\nfixture.scan_timeout_ms = 120000");
    project.write(
        "godot/override.cfg",
        format!("[physics]\n{RATE}.editor_hint=20"),
    );
    let settings = format!("[physics]\n{RATE}.editor_runtime=10\n{RATE}.editor_hint=30");
    assert_eq!(rates(&project, &settings), "[30, 30]");
}

#[test]
fn no_setting_of_the_projects_beats_the_runs_own() {
    let project = godot_project("");
    let expression = r#"["navigation/world/map_use_async_iterations", "navigation/world/region_use_async_iterations",
        "application/run/disable_stderr", "application/run/main_scene"].map(ProjectSettings.get_setting_with_override)"#;
    let ours = r#"[false, false, false, "res://addons/gdextest/boot.tscn"]"#;
    let tagged = "[navigation]\nworld/map_use_async_iterations.pc=true\nworld/region_use_async_iterations.editor=true\n\
                  [application]\nrun/disable_stderr.debug=true\nrun/main_scene.pc=\"res://main.tscn\"\n";
    assert_eq!(in_first_frame(&project, tagged, expression), ours);
    // To Godot this is the start of a key, which runs on into whatever is added to the file.
    let stray = "[application]\nrun/disable_stderr=true\n[other]\n# the end";
    assert_eq!(in_first_frame(&project, stray, expression), ours);
    project.write("godot/named.cfg", format!("{tagged}{stray}"));
    let named = format!("[application]\n{NAMED}=\"res://named.cfg\"");
    assert_eq!(in_first_frame(&project, &named, expression), ours);
}
