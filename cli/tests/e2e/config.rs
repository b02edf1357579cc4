//! `.gdextest.toml` through the binary. The runner's own tests cover each key.

use crate::sandbox::Sandbox;

#[test]
fn a_bad_config_is_exit_2_with_its_file_line_and_nearest_key() {
    let project = Sandbox::empty();
    project.write(".gdextest.toml", "[gdextest.test]\n\ntimeout = 5\n");
    project.run("test").exits(2).says("ROOT/.gdextest.toml:3: unknown key `gdextest.test.timeout`; the nearest valid key is `gdextest.test.timeout_ms`");
    project.run("doctor").exits(2).says("[!!] configuration:");
}

#[test]
fn the_root_is_found_from_below_and_outputs_count_from_the_working_directory() {
    let project = Sandbox::puppet("");
    project.write("deep/er/file", "");
    let mut command = project.engine_command("test first.one --junit r.xml");
    command.current_dir(project.root.join("deep/er"));
    project.finish(command).exits(0);
    assert!(project.has("deep/er/r.xml"));
    let mut command =
        project.engine_command("--project-root project/deep --framework-dir x test first.one");
    command.current_dir(&project.outside);
    project.finish(command).exits(0);
    project
        .run("--project-root absent test")
        .exits(2)
        .says("is not a folder");
}
