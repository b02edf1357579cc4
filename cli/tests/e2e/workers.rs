//! `-j`, `--isolate`, and runs side by side.

use std::collections::BTreeSet;
use std::process::Stdio;

use crate::sandbox::Sandbox;

fn engine_starts(project: &Sandbox) -> usize {
    let log = project.take_log();
    log.iter().filter(|(_, event)| event == "start").count()
}

#[test]
fn a_plain_run_starts_the_engine_once() {
    let project = Sandbox::puppet("");
    project.test("--tag basic").exits(0);
    assert_eq!(engine_starts(&project), 1);
}

#[test]
fn twenty_thousand_tests_with_twenty_crashes() {
    let mut project = Sandbox::puppet("");
    project
        .set("PUPPET_COUNT", "20000")
        .set("PUPPET_CRASH_EVERY", "1000");
    let status = |number| {
        if number % 1000 == 0 {
            "crashed"
        } else {
            "pass"
        }
    };
    let expected: Vec<String> = (1..=20_000)
        .map(|number| format!("many{}.t{number} {}", number / 500, status(number)))
        .collect();
    for jobs in [1, 4] {
        assert!(
            project
                .test(&format!("-q --tag generated --no-diagnose -j {jobs}"))
                .exits(1)
                .outcomes()
                == expected,
            "-j {jobs}"
        );
        let starts = project.take_log().len();
        // Each worker runs its tests once more, for the leaks that the crashes hid.
        assert!(starts <= 20 + 2 * jobs, "{starts} starts");
    }
}

#[test]
fn suites_stay_whole_and_the_report_keeps_its_order() {
    let mut project = Sandbox::puppet("test.jobs = 3\ntest.alone = [\"sho?\"]");
    let ran = project
        .set("PUPPET_SLEEP_MS", "700")
        .test("--filter first,second,solo,host")
        .exits(0);
    let order: Vec<&str> = ran
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("[ RUN      ] "))
        .collect();
    assert_eq!(
        order,
        [
            "first.one",
            "first.two",
            "second.three",
            "second.set_aside",
            "show.host",
            "solo.only"
        ]
    );
    let log = project.take_log();
    let at = |test: &str| log.iter().position(|(_, event)| event == test).unwrap();
    assert!(at("first.one") < at("first.two") && log[at("first.one")].0 == log[at("first.two")].0);
    assert!(
        at("second.three") < at("solo.only") && at("first.two") < at("solo.only"),
        "{log:?}"
    );
}

#[test]
fn isolate_gives_each_test_its_own_process() {
    let project = Sandbox::puppet("");
    project.test("--filter first,solo --isolate").exits(0);
    let log = project.take_log();
    assert_eq!(
        (
            log.len(),
            log.iter().map(|(id, _)| id).collect::<BTreeSet<_>>().len()
        ),
        (6, 3)
    );
}

#[test]
fn two_runs_at_once_do_not_disturb_each_other() {
    let project = Sandbox::puppet("");
    let start = || {
        project
            .engine_command("test --ignored meets")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for run in [start(), start()] {
        project.ran(run.wait_with_output().unwrap()).exits(0);
    }
}

#[test]
fn editors_run_side_by_side_too() {
    let project = Sandbox::puppet("host.mode = \"editor\"\nfixture.scan_timeout_ms = 120000");
    assert_eq!(
        project
            .test("--filter first,host -j 2")
            .exits(0)
            .output("show.host"),
        "editor"
    );
    assert_eq!(engine_starts(&project), 2);
    project.configure("host.mode = \"editor\"\nfixture.scan_timeout_ms = 1");
    project.test("").exits(2).says("scan_timeout_ms");
}

#[test]
fn more_workers_are_suggested_only_when_they_would_pay() {
    let mut project = Sandbox::puppet("");
    // One slow suite cannot be shared out.
    project
        .set("PUPPET_ONE", "pause")
        .test("--tag basic")
        .exits(0)
        .never_says("-j auto");
    let ran = project
        .set("PUPPET_THREE", "pause")
        .test("--tag basic")
        .exits(0);
    assert_eq!(
        ran.stderr.contains("-j auto"),
        std::thread::available_parallelism().unwrap().get() > 1
    );
}
