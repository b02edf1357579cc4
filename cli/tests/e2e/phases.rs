//! Faults before the first test and after the last, and checks that a project relaxes.

use crate::sandbox::{GODOT, Sandbox};

#[test]
fn a_fault_during_shutdown_fails_the_run_and_keeps_the_results() {
    let mut project = Sandbox::puppet("");
    for (cue, message) in [
        ("error", "engine error: an error on cue"),
        ("panic", "panic: a panic on cue"),
        ("crash", "during shutdown, the engine crashed (SIGABRT"),
        (
            "exit",
            "during shutdown, the engine was ended by a call of `exit`",
        ),
        ("leak", "leak: objects that no test made were never freed"),
    ] {
        let ran = project
            .set("PUPPET_SHUTDOWN", cue)
            .test("first.one --junit r.xml")
            .exits(1)
            .says(message);
        assert_eq!(ran.outcomes(), ["first.one pass", "(run).shutdown fail"]);
        assert!(
            project
                .read("r.xml")
                .contains(r#"classname="(run)" name="shutdown""#)
        );
    }
    project.configure("checks.shutdown = \"warn\"");
    project
        .set("PUPPET_SHUTDOWN", "crash")
        .test("first.one")
        .exits(0)
        .says("warning: puppet/src/lib.rs:68: during shutdown");
    project
        .set("PUPPET_ONE", "leak")
        .test("first.one")
        .exits(1)
        .says("first.one could not be checked for leaks");
}

#[test]
fn a_fault_during_startup_fails_the_run() {
    let mut project = Sandbox::puppet("");
    for cue in ["error", "panic"] {
        let ran = project
            .set("PUPPET_STARTUP", cue)
            .test("first.one")
            .exits(1)
            .says("puppet/src/lib.rs:");
        assert_eq!(ran.outcomes(), ["first.one pass", "(run).startup fail"]);
    }
    project.configure("checks.startup = \"ignore\"");
    project.test("first.one").exits(0).never_says("on cue");
    for cue in ["crash", "exit"] {
        let ran = project
            .set("PUPPET_STARTUP", cue)
            .test("first.one")
            .exits(1)
            .says("during start-up, the engine");
        assert_eq!(ran.outcomes(), ["(run).startup fail"]);
    }
    project
        .with_engine("list")
        .exits(2)
        .says("no test could be listed");
}

#[test]
fn a_hang_is_ended_with_its_children_and_its_phase_named() {
    for (moment, phase) in [("STARTUP", "start-up"), ("SHUTDOWN", "shutdown")] {
        let mut project =
            Sandbox::puppet(&format!("host.{}_timeout_ms = 4000", moment.to_lowercase()));
        project
            .set(&format!("PUPPET_{moment}"), "hang")
            .test("first.one")
            .exits(1)
            .says(&format!("during {phase}, the engine hung"));
        crate::signals::wait_for_all_to_die(&project.take_log());
    }
}

#[test]
fn run_hooks_that_fail_fail_the_run() {
    let mut project = Sandbox::puppet("");
    let ran = project
        .set("PUPPET_BEFORE_RUN", "panic")
        .set("PUPPET_AFTER_RUN", "error")
        .test("first.one")
        .exits(1);
    assert_eq!(
        ran.outcomes(),
        [
            "first.one pass",
            "(run).startup fail",
            "(run).shutdown fail"
        ]
    );
    assert_eq!(
        ran.result("(run).startup")["failures"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    project
        .set("PUPPET_BEFORE_RUN", "crash")
        .test("first.one")
        .exits(1)
        .says("[ NOT RUN  ] 1 test.");
}

#[test]
fn each_check_can_be_a_warning_or_off() {
    let mut project = Sandbox::puppet("");
    for (check, cue) in [
        ("errors", "error"),
        ("panics", "swallowed"),
        ("leaks", "leak"),
        ("leaks", "leak-rid"),
    ] {
        project.set("PUPPET_ONE", cue).configure("");
        project.test("first.one").exits(1);
        project.configure(&format!("checks.{check} = \"warn\""));
        project.test("first.one").exits(0).says("warning: ");
        project.configure(&format!("checks.{check} = \"ignore\""));
        project.test("first.one").exits(0).never_says("warning: ");
    }
}

#[test]
fn waits_are_bounded_by_the_config_and_flags_beat_it() {
    let project = Sandbox::puppet("test.timeout_ms = 150\ntest.slow_ms = 20");
    let ran = project
        .test("--ignored for_ever")
        .exits(1)
        .says("until(..) did not resolve within 150 ms");
    ran.says("an awaited future did not resolve within 150 ms")
        .says("[   SLOW   ] odd.waits_for_ever");
    project
        .test("--ignored waits_for_ever --gdextest-timeout-ms=70")
        .exits(1)
        .says("within 70 ms");
    project.configure("isolate_timeout_sec = 1");
    project
        .test("--ignored waits_for_ever")
        .exits(1)
        .says("ran for more than 1 s, and was waiting for until(..)");
}

#[test]
fn an_engine_that_cannot_work_is_an_error_of_the_environment() {
    let project = Sandbox::puppet("");
    let run = |body: &str| {
        let engine = project.script(
            "../engine",
            &format!(
                "case \"$*\" in *--version*) exec '{}' --version;; esac\n{body}",
                *GODOT
            ),
        );
        project
            .run(&format!("test --no-build --godot '{engine}'"))
            .exits(2)
    };
    run("exit 0").says("exited with code 0 without loading gdextest's runtime");
    run("exit 127").says("NixOS");
    run("echo 'library load disallowed by system policy'; exit 1").says("xattr");
    // The real engine, with a runtime that it cannot load.
    run(&format!(
        "echo junk > addons/gdextest/bin/runtime.so; exec '{}' \"$@\"",
        *GODOT
    ))
    .says("without loading gdextest's runtime");
    project.script("../engine", "echo 4.4.1.stable.official.49a5bc7b6");
    project
        .run("test --no-build --godot ../engine")
        .exits(2)
        .says("the engine is Godot 4.4.1, but gdextest needs 4.5");
    project.script("../engine", "echo hello");
    project
        .run("test --no-build --godot ../engine")
        .exits(2)
        .says("did not give a Godot version");
    project
        .run("test --no-build --godot ../nothing")
        .exits(2)
        .says("there is no Godot at ../nothing");
}

#[test]
fn a_library_that_does_not_load_is_exit_2_with_the_reason() {
    let project = Sandbox::puppet("host.entry_symbol = \"misspelt\"");
    project
        .test("")
        .exits(2)
        .says("could not load the test library")
        .says("misspelt");
}
