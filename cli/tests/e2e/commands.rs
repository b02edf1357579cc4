//! `doctor`, `clean` and `completions`.

use std::fs;

use crate::sandbox::{Sandbox, files_of, snapshot};

#[test]
fn doctor_reports_each_check() {
    let mut project = Sandbox::empty();
    project.add_crate(".", "examined");
    project
        .run("doctor")
        .exits(2)
        .says("[!!] SDK:")
        .says("hint: run `gdextest init`");
    project.run("init").exits(0);
    let report = project.run("doctor").exits(0).stdout;
    snapshot(
        "doctor",
        &report
            .lines()
            .filter(|line| !line.starts_with("[ok] toolchain: cargo 1."))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    project
        .run("doctor --godot absent")
        .exits(2)
        .says("[!!] Godot: there is no Godot at absent");
    project
        .set("PATH", "/nowhere")
        .run("doctor")
        .exits(2)
        .says("[!!] toolchain: cannot start cargo");
}

#[test]
fn clean_removes_only_what_we_made() {
    let project = Sandbox::puppet("fixture.directory = \"fixture\"");
    project.test("first.one").exits(0);
    project.write("build/gdextest/mine.txt", "");
    snapshot("clean", &project.run("clean").exits(0).stderr);
    assert!(
        !project.has("fixture")
            && !project.has("build/gdextest/slots")
            && project.has("build/gdextest/mine.txt")
    );
    fs::remove_file(project.root.join("build/gdextest/mine.txt")).unwrap();
    project.run("clean").exits(0);
    assert!(!project.has("build"));

    let project = Sandbox::puppet("");
    project.write("src/cargo/lib.rs", "precious");
    for config in [
        "fixture.directory = \"src\"",
        "fixture.directory = \".\"",
        "build_dir = \"src\"",
        "build_dir = \"..\"",
    ] {
        project.configure(config);
        let before = files_of(&project.root);
        project.test("first.one").exits(2);
        assert!(files_of(&project.root) == before, "{config}");
    }
    for config in [
        "build_dir = \"src\"",
        "build_dir = \".\"\nfixture.directory = \"src\"",
    ] {
        project.configure(config);
        project
            .run("clean")
            .exits(0)
            .says("which gdextest did not make");
        assert_eq!(project.read("src/cargo/lib.rs"), "precious");
    }
}

#[test]
fn completions_complete() {
    let project = Sandbox::empty();
    project.write(
        "completions",
        project.run("completions bash").exits(0).stdout,
    );
    let mut bash = project.program("bash");
    bash.args(["-c", ". ./completions; COMP_WORDS=(gdextest test --fail); COMP_CWORD=2; _gdextest gdextest --fail test; echo ${COMPREPLY[*]}"]);
    assert_eq!(
        project.finish(bash).stdout,
        "--fail-fast --failed --fail-under\n"
    );
}
