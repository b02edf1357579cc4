//! Which tests run, through `list` and `test`, and by hand.

use std::collections::BTreeSet;

use crate::sandbox::{Sandbox, snapshot};

fn listed(project: &Sandbox, arguments: &str) -> Vec<String> {
    project
        .with_engine(&format!("list {arguments}"))
        .exits(0)
        .stdout
        .lines()
        .skip(1)
        .map(str::to_owned)
        .collect()
}

fn events(project: &Sandbox) -> String {
    project
        .take_log()
        .into_iter()
        .map(|(_, event)| event)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn list_takes_every_selection_flag() {
    let project = Sandbox::puppet("");
    snapshot(
        "list",
        &project.with_engine("list --tag basic").exits(0).stdout,
    );
    for (arguments, expected) in [
        (
            "--filter 'first,-two' --filter three",
            "first.one second.three",
        ),
        (
            "--filter -first --tag BASIC --skip-tag slow",
            "second.set_aside solo.only",
        ),
        ("t.on .three", "first.one second.three"),
        ("--tag my-tag,slow", "first.two second.three"),
        ("--ignored second", "second.set_aside"),
        (
            "--gdextest-filter=first --gdextest-shuffle=1",
            "first.two first.one",
        ),
    ] {
        assert_eq!(
            listed(&project, arguments).join(" "),
            expected,
            "{arguments}"
        );
    }
    let json: serde_json::Value =
        serde_json::from_str(&project.with_engine("list first.two --json").exits(0).stdout)
            .unwrap();
    assert_eq!(
        json["tests"][0]["tags"],
        serde_json::json!(["basic", "my-tag"])
    );
    assert!(!events(&project).contains("first"), "listing ran a test");
}

#[test]
fn selecting_nothing_is_an_error_and_an_empty_shard_is_not() {
    let mut project = Sandbox::puppet("");
    project.test("first.one").exits(0);
    assert!(
        project
            .test("--filter nothing")
            .exits(2)
            .says("matches none")
            .json
            .is_null()
    );
    let ran: Vec<_> = (0..2)
        .map(|shard| {
            project
                .test(&format!("first.one --shard {shard}/2"))
                .exits(0)
                .outcomes()
                .len()
        })
        .collect();
    assert_eq!(ran.iter().sum::<usize>(), 1);
    project.test("--shard 2/2").exits(2);
    project
        .test("--gdextest-nonsense")
        .exits(2)
        .says("--gdextest-nonsense");
    project
        .set("PUPPET_COUNT", "1")
        .set("PUPPET_DUPLICATE", "1")
        .test("")
        .exits(2)
        .says("two tests have the id `many0.t1`");
}

#[test]
fn seven_shards_are_exactly_the_suite() {
    let mut project = Sandbox::puppet("");
    project.set("PUPPET_COUNT", "200");
    let mut union = Vec::new();
    for shard in 0..7 {
        let ran = project.test(&format!("--tag generated --shard {shard}/7 --shuffle={shard} --gdextest-json=shard{shard}.json")).exits(0);
        union.extend(ran.results().map(|(id, _)| id));
    }
    assert_eq!(union.len(), 200);
    assert_eq!(
        BTreeSet::from_iter(union),
        BTreeSet::from_iter(listed(&project, "--tag generated"))
    );
    let merged: serde_json::Value =
        serde_json::from_str(&project.run("report 'shard*.json'").exits(0).stdout).unwrap();
    assert_eq!(
        merged["digest"],
        project.test("--tag generated").exits(0).json["digest"]
    );
}

#[test]
fn a_printed_seed_gives_the_same_order() {
    let mut project = Sandbox::puppet("");
    let random = project
        .set("PUPPET_COUNT", "30")
        .test("--tag generated --shuffle=random")
        .exits(0);
    let flag = format!("--shuffle={}", random.json["run"]["shuffle"]);
    assert_eq!(
        project.test(&format!("--tag generated {flag}")).outcomes(),
        random.outcomes()
    );
    assert_ne!(
        project.test("--tag generated").outcomes(),
        random.says(&flag).outcomes()
    );
}

#[test]
fn failed_fail_fast_repeat_and_retries() {
    let mut project = Sandbox::puppet("");
    project.test("--failed").exits(2).says("no test failed");
    project
        .set("PUPPET_ONE", "panic")
        .set("PUPPET_THREE", "panic")
        .test("--tag basic")
        .exits(1);
    project.take_log();
    project
        .test("--failed --fail-fast")
        .exits(1)
        .says("[ NOT RUN  ] 1 test.");
    assert_eq!(events(&project), "start first.one");
    project
        .test("--failed --retries 2")
        .exits(1)
        .says("(retries: 2)");
    assert_eq!(
        events(&project),
        "start first.one first.one first.one second.three second.three second.three start second.three"
    );
    project.test("--filter first --repeat 3").exits(1);
    assert_eq!(
        events(&project),
        "start first.one first.two first.two first.two"
    );
    let ran = project
        .set("PUPPET_ONE", "crash-once")
        .test("--filter first --retries 1")
        .exits(0);
    assert_eq!(ran.result("first.one")["flaky"], true);
    assert_eq!(
        events(&project),
        "start first.one start first.one first.two"
    );
    project.test("--include-ignored set_aside").exits(0);
    assert_eq!(events(&project), "start second.set_aside");
}

#[test]
fn the_runner_flags_work_in_an_engine_started_by_hand() {
    let mut project = Sandbox::puppet("");
    project
        .test("first.one --keep-fixture")
        .exits(0)
        .says("the fixture is in ROOT/build/gdextest/project");
    let by_hand = |project: &Sandbox, flags: &str| project.by_hand("", flags);
    let selection = "--gdextest-filter=many* --gdextest-shard=1/2 --gdextest-shuffle=5";
    project.set("PUPPET_COUNT", "20");
    let supervised = project.test(selection).exits(0).outcomes();
    assert_eq!(by_hand(&project, selection).exits(0).outcomes(), supervised);
    by_hand(&project, "--gdextest-list --gdextest-filter=two")
        .exits(0)
        .says("GDX_TEST_OUTPUT: first.two");
    by_hand(&project, "--gdextest-shard=9")
        .exits(2)
        .says("gdextest: usage error:");
    by_hand(&project, "--gdextest-filter=nothing").exits(2);
    let ran = by_hand(
        project.set("PUPPET_TWO", "panic"),
        "--gdextest-filter=first",
    )
    .exits(1);
    ran.says("== gdextest: 1 passed, 1 failed, 0 skipped ==")
        .says("[FAIL] first.two");
    assert_eq!(
        by_hand(project.set("PUPPET_ONE", "exit"), "--gdextest-filter=first")
            .exits(1)
            .outcomes(),
        ["first.one crashed", "first.two skipped"]
    );
}

#[test]
fn a_run_by_hand_is_judged_as_any_other() {
    let mut project = Sandbox::puppet("");
    project.test("first.one").exits(0);
    let one = "--gdextest-filter=one";
    let ended_early = project.by_hand("--quit", one).exits(1);
    assert_eq!(ended_early.failed(), ["(run).startup"]);
    project
        .by_hand("--editor", "--gdextest-filter=host")
        .exits(0)
        .says("[PASS] show.host");
    project.set("PUPPET_ONE", "leak");
    project
        .by_hand("", one)
        .exits(1)
        .says("never freed: 1 Node");
    project.set("PUPPET_ONE", "").set("PUPPET_SHUTDOWN", "leak");
    assert_eq!(
        project.by_hand("", one).exits(1).failed(),
        ["(run).shutdown"]
    );
    project
        .by_hand("", "--gdextest-filter=one --gdextest-check=shutdown=warn")
        .exits(0)
        .says("warning: ");
    project.write("../notes", "mine");
    project
        .by_hand("", "--gdextest-report-path=../../../../notes")
        .exits(2)
        .says("not a result file");
    assert_eq!(project.read("../notes"), "mine");
}

#[test]
fn failed_covers_a_run_that_failed_outside_its_tests() {
    let mut project = Sandbox::puppet("");
    project.set("PUPPET_SHUTDOWN", "error");
    let first = project.test("--filter first,second").exits(1);
    assert_eq!(
        project.test("--failed").exits(1).outcomes(),
        first.outcomes()
    );
    project.set("PUPPET_SHUTDOWN", "").test("--failed").exits(0);
    project.test("--failed").exits(2).says("no test failed");
    project.set("PUPPET_STARTUP", "crash").test("").exits(1);
    project.test("--failed").exits(1).says("during start-up");
    project
        .set("PUPPET_STARTUP", "")
        .test("--failed first")
        .exits(0);
}
