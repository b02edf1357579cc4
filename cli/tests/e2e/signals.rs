//! Ctrl-C, a killed CLI, `--watch` and `--debugger`.

use std::fs::{self, File};
use std::process::{Child, Command, Stdio};

use crate::html::Page;
use crate::sandbox::{Sandbox, wait_until};

pub fn send(signal: &str, child: &Child) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -s {signal} {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
}

/// The engine of each entry, and the child that it started.
pub fn wait_for_all_to_die(log: &[(u32, String)]) {
    let (engine, child) = log
        .iter()
        .find_map(|(id, event)| Some((id.to_string(), event.strip_prefix("child ")?)))
        .unwrap();
    for id in [engine.as_str(), child] {
        let state = || {
            Command::new("ps")
                .args(["-o", "stat=", "-p", id])
                .output()
                .unwrap()
                .stdout
        };
        wait_until("a process to die", || {
            state().first().is_none_or(|&state| state == b'Z')
        });
    }
}

fn start_hanging() -> (Sandbox, Child) {
    let mut project = Sandbox::puppet("");
    let child = project
        .set("PUPPET_TWO", "hang")
        .test_command("--tag basic --html r.html")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("the hang", || {
        fs::read_to_string(project.outside.join("log")).is_ok_and(|log| log.contains("child"))
    });
    (project, child)
}

#[test]
fn ctrl_c_ends_the_engine_and_still_writes_the_reports() {
    let (project, child) = start_hanging();
    send("INT", &child);
    let ran = project.ran(child.wait_with_output().unwrap()).exits(130);
    assert_eq!(ran.outcomes()[..2], ["first.one pass", "first.two skipped"]);
    assert_eq!(ran.outcomes().last().unwrap(), "(run).interrupted fail");
    let page = Page::read(&project, "r.html");
    page.has_verdict("red", "Interrupted", 130);
    assert!(page.data["remarks"].to_string().contains("stopped early"));
    wait_for_all_to_die(&project.take_log());
    project
        .run("report ../results.json")
        .exits(2)
        .says("cut off");
}

#[test]
fn a_killed_cli_leaves_no_engine_and_no_report() {
    let (project, mut child) = start_hanging();
    send("KILL", &child);
    child.wait().unwrap();
    wait_for_all_to_die(&project.take_log());
    assert!(!project.outside.join("results.json").exists());
    project.test("first.one").exits(0);
}

#[test]
fn watch_runs_again_on_save_with_failures_first() {
    let project = Sandbox::with_tests(
        "watched",
        "#[gdextest::test] fn a() {}\n#[gdextest::test] fn b() { fail!(\"old code\") }",
    );
    let log = File::create(project.outside.join("watch")).unwrap();
    let mut child = project
        .engine_command("test --watch --json in-tree.json")
        .stdout(log.try_clone().unwrap())
        .stderr(log)
        .spawn()
        .unwrap();
    let run = |number: usize| {
        let runs = || {
            fs::read_to_string(project.outside.join("watch"))
                .unwrap()
                .split("waiting for a change")
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        wait_until("a run", || runs().len() > number);
        runs().swap_remove(number - 1)
    };
    assert!(run(1).contains("old code"));
    project.edit("src/tests.rs", "fail!(\"old code\")", "not rust");
    assert!(run(2).contains("`cargo build` failed"));
    project.edit("src/tests.rs", "not rust", "");
    let third = run(3);
    assert!(
        third.contains("[  PASSED  ] 2 tests.") && third.find("tests.b") < third.find("tests.a"),
        "{third}"
    );
    send("INT", &child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn gdb_stops_in_a_test_for_longer_than_any_deadline() {
    let project = Sandbox::puppet("test.isolate_timeout_sec = 1");
    let commands =
        "set breakpoint pending on\nbreak first.rs:5\nrun\nshell sleep 2.2\ncontinue\nquit\n";
    project.write("../commands", commands);
    let mut command = project.test_command("first.one --debugger gdb");
    command.stdin(File::open(project.outside.join("commands")).unwrap());
    project
        .finish(command)
        .exits(0)
        .says("Breakpoint 1, puppet::first::one")
        .says("[       OK ] first.one");
}

#[test]
fn under_a_debugger_the_engine_keeps_its_private_home() {
    let mut project = Sandbox::at("a b \"é\" `c`").with_puppet("");
    project.write("../home/.gdbinit", "echo the-users-settings\\n");
    project.write("../commands", "run\nquit\n");
    let home = project.outside.join("home").display().to_string();
    project.set("HOME", &home).set("XDG_CONFIG_HOME", &home);
    let mut command = project.test_command("--ignored show.folders --debugger gdb");
    command.stdin(File::open(project.outside.join("commands")).unwrap());
    let ran = project.finish(command).exits(0).says("the-users-settings");
    let ran = ran.says("\nHOME=ROOT/build/gdextest/slots/0/scratch/home-");
    ran.never_says("=OUTSIDE/home");
}
