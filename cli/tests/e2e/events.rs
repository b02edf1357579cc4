//! `--message-format json`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};
use crate::signals::send;

fn parse(line: &str) -> Value {
    let event: Value = serde_json::from_str(line).unwrap_or_else(|_| panic!("no event: {line}"));
    assert_eq!(event["format"], 1);
    event
}

fn events(ran: &Ran) -> Vec<Value> {
    ran.stdout.lines().map(parse).collect()
}

/// The event's name, and its id or exit code.
fn brief(event: &Value) -> String {
    let words = ["event", "id", "exit_code"].map(|key| event.get(key));
    let words: Vec<String> = words.iter().flatten().map(ToString::to_string).collect();
    words.join(" ").replace('"', "")
}

fn briefs(events: &[Value]) -> String {
    events.iter().map(brief).collect::<Vec<_>>().join(", ")
}

/// A reader that keeps the last result of each id has the result file.
#[track_caller]
fn check_against_results(ran: &Ran) {
    let events = events(ran);
    for (id, result) in ran.results() {
        let last = events.iter().rfind(|event| event["id"] == id).unwrap();
        assert_eq!(&last["result"], result);
    }
    let is_first =
        |event: &&Value| event["event"] == "test_finished" || event["event"] == "run_failed";
    assert_eq!(
        events.iter().filter(is_first).count(),
        ran.results().count()
    );
    let end = events.last().unwrap();
    assert_eq!(end["exit_code"], ran.code);
    assert_eq!(
        (&end["totals"], &end["run"]),
        (&ran.json["totals"], &ran.json["run"])
    );
}

/// Gives a function that reads events up to the one with this `brief`.
fn spawn(project: &Sandbox, flags: &str) -> (Child, impl FnMut(&str) -> Vec<Value> + use<>) {
    let mut command = project.engine_command(&format!("test --message-format json {flags}"));
    command.stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let until = move |wanted: &str| {
        let mut events = Vec::new();
        while events
            .last()
            .is_none_or(|last| !brief(last).starts_with(wanted))
        {
            let line = lines.next();
            let line = line.unwrap_or_else(|| panic!("no {wanted} in {events:#?}"));
            events.push(parse(&line.unwrap()));
        }
        events
    };
    (child, until)
}

#[test]
fn stdout_has_only_events_and_they_add_up_to_the_results() {
    let mut project = Sandbox::puppet("");
    project
        .set("GITHUB_ACTIONS", "true")
        .set("PUPPET_ONE", "leak");
    project
        .set("PUPPET_TWO", "panic")
        .set("PUPPET_AFTER_RUN", "error");
    let flags = "--message-format json --filter first";
    let ran = project
        .test(&format!("{flags} -v --keep-fixture --retries 1"))
        .exits(1);
    let all = events(&ran);
    assert_eq!(
        briefs(&all),
        "run_started, planned, test_started first.one, test_finished first.one, test_started first.two, \
         test_finished first.two, test_amended first.one, run_failed (run).shutdown, run_finished 1"
    );
    assert_eq!(all[1]["root"], "ROOT");
    assert_eq!(
        all[1]["tests"][1],
        json!({"id": "first.two", "suite": "first", "name": "two", "file": "puppet/src/first.rs", "line": 9, "tags": ["basic", "my-tag"]})
    );
    assert_eq!(all[3]["result"]["status"], "pass");
    check_against_results(&ran);
    ran.says("::error ").says("[  FAILED  ] first.two");

    project
        .set("PUPPET_ONE", "crash")
        .set("PUPPET_AFTER_RUN", "");
    for flags in ["-j 2", "--fail-fast"] {
        let flags = format!("--message-format json --tag basic {flags}");
        check_against_results(&project.test(&flags).exits(1));
    }
    project.set("PUPPET_ONE", "error");
    let ran = project.test(&format!("{flags} --reproducible")).exits(1);
    assert!(events(&ran)[3]["result"]["output"].is_string());
    assert_eq!(ran.output("first.one"), "");
}

#[test]
fn an_error_is_an_event() {
    let project = Sandbox::puppet("");
    let error = |flags: &str| {
        let ran = project.test(&format!("--message-format json {flags}"));
        let mut all = events(&ran.exits(2));
        assert_eq!(briefs(&all), "run_started, error, run_finished 2");
        assert!(all[2].get("totals").is_none());
        all.swap_remove(1).to_string()
    };
    assert!(error("nothing").contains(r#""hint":"`gdextest list` shows"#));
    assert!(error("--junit /dev/stdout").contains("keeps for its events"));
    project.configure("not toml");
    assert!(error("").contains(".gdextest.toml"));
    assert!(error("--watch").contains(".gdextest.toml"));
    for flag in ["--debugger gdb", "--gdextest-list"] {
        let ran = project.test(&format!("--message-format json {flag}"));
        assert_eq!(ran.exits(2).says("both need stdout").stdout, "");
    }
}

#[test]
fn a_build_says_nothing_on_stdout() {
    let project = Sandbox::empty();
    project.configure("build.command = \"echo noise; exit 1\"\nbuild.library = \"tests.so\"");
    let ran = project.test("--message-format json").exits(2);
    assert_eq!(briefs(&events(&ran)), "run_started, error, run_finished 2");
    assert!(ran.stderr.contains("noise\n"), "{}", ran.stderr);
}

/// Each test can end only once this test has read the events that came before.
#[test]
fn events_of_every_kind_of_test_come_while_the_run_goes_on() {
    let project = Sandbox::game(
        "test.slow_ms = 1\nsuites.gut = [\"gut\"]\nsuites.gdunit4 = [\"unit\"]\nsuites.programs = [\"run.gd\"]",
    );
    project.add_stand_in(".", "gut");
    project.add_stand_in(".", "gdUnit4");
    let sdk = crate::sandbox::REPOSITORY.join("sdk/gdscript");
    project.copy_in(&sdk, "addons/gdextest");
    let signal = |file: &str| project.outside.join(file.replace('/', "-"));
    let wait = |file| {
        let exists = format!("FileAccess.file_exists({:?})", signal(file));
        format!("\twhile not {exists}:\n\t\tOS.delay_msec(5)\n")
    };
    let suites = [
        ("t/a.gd", "GdextestSuite"),
        ("gut/test_a.gd", "'res://addons/gut/test.gd'"),
        ("unit/a.gd", "GdUnitTestSuite"),
    ];
    for (file, base) in suites {
        let tests = format!("func test_1():\n\tpass\nfunc test_2():\n{}", wait(file));
        project.write(file, format!("extends {base}\n{tests}"));
    }
    let program = format!("func _initialize():\n{}\tquit()\n", wait("run.gd"));
    project.write("run.gd", format!("extends SceneTree\n{program}"));

    let (mut child, mut until) = spawn(&project, "");
    assert_eq!(until("planned")[1]["godot_project"], json!(project.root));
    for (file, _) in suites {
        until(&format!("test_finished {file}.test_1"));
        until(&format!("test_started {file}.test_2"));
        until(&format!("test_slow {file}.test_2"));
        std::fs::write(signal(file), "").unwrap();
    }
    until("test_started run.gd");
    std::fs::write(signal("run.gd"), "").unwrap();
    until("run_finished 0");
    assert!(child.wait().unwrap().success());
}

#[test]
fn each_run_of_a_watch_is_whole_and_so_is_an_interrupted_one() {
    let mut project = Sandbox::puppet("");
    project.set("PUPPET_TWO", "hang");
    let (mut child, mut until) = spawn(&project, "--watch --filter first");
    until("test_started first.two");
    send("INT", &child);
    let end = briefs(&until("run_finished"));
    assert!(
        end.ends_with("run_failed (run).interrupted, run_finished 130"),
        "{end}"
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));

    let (mut child, mut until) = spawn(&project, "--watch first.one");
    let first = briefs(&until("run_finished"));
    project.write("saved.txt", "");
    let second = briefs(&until("run_finished"));
    send("INT", &child);
    child.wait().unwrap();
    assert_eq!(first, second);
    assert!(second.ends_with("test_finished first.one, run_finished 0"));
}
