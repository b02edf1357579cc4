//! The example suites: those that pass, and the one that must fail.

use crate::sandbox::{REPOSITORY, Sandbox, files_of, snapshot};

#[test]
fn the_tour_passes_in_any_order() {
    let project = Sandbox::empty().with_build_of("tour");
    let plain = project
        .test("")
        .exits(0)
        .says("[  FLAKY   ] tests::checks.flaky_tests_get_more_attempts");
    assert_eq!(
        plain.result("tests::checks.flaky_tests_get_more_attempts")["retries"],
        2
    );
    assert_eq!(
        plain.result("tour.a_test_at_the_root_has_the_crate_as_its_suite")["status"],
        "pass"
    );
    assert_eq!(plain.json["totals"]["skip"], 2);
    for arguments in ["--shuffle=2", "--shuffle=3 -j 3"] {
        assert_eq!(
            project.test(arguments).exits(0).json["digest"],
            plain.json["digest"]
        );
    }
}

#[test]
fn input_works_in_the_editor_too() {
    let project = Sandbox::empty().with_build_of("tour");
    let in_game = project.test("--filter tests::input*").exits(0);
    project.configure("host.mode = \"editor\"");
    let in_editor = project.test("--filter tests::input*").exits(0);
    assert_eq!(in_editor.outcomes(), in_game.outcomes());
}

fn must_fail() -> Sandbox {
    let project = Sandbox::empty();
    project.copy_in(&REPOSITORY.join("examples/must-fail"), ".");
    project.with_build_of("must-fail")
}

#[test]
fn each_test_that_must_fail_does_so_once_and_for_its_own_reason() {
    let ran = must_fail().test("").exits(1);
    ran.has_outcomes("examples/must-fail/outcomes.tsv");
    ran.says("experimental-threads");
}

#[test]
fn failed_checks_show_their_source_and_values() {
    snapshot(
        "failed_checks",
        &must_fail().test("-q --filter checks").exits(1).stdout,
    );
}

#[test]
fn a_timed_out_wait_leaves_nothing_of_ours_behind() {
    let project = must_fail();
    project
        .test("--filter waits --raw-log raw.log")
        .exits(1)
        .never_says("(run)");
    assert!(
        project.read("raw.log").contains("Godot Engine")
            && !project.read("raw.log").contains("leaked")
    );
}

#[test]
fn the_game_passes_in_both_hosts_and_leaves_its_tree_alone() {
    let project = Sandbox::empty();
    project.copy_in(&REPOSITORY.join("examples/game"), ".");
    let project = project.with_build_of("coin-run");
    let before = files_of(&project.root);
    let first = project.test("--skip-tag render").exits(0).says("importing");
    assert_eq!(first.json["totals"]["pass"], 7);
    project
        .test("--skip-tag editor --skip-tag render")
        .exits(0)
        .never_says("importing");
    assert_eq!(files_of(&project.root), before);
}

#[test]
fn a_whole_run_can_ask_for_real_time() {
    let project = Sandbox::empty().with_build_of("tour");
    let sixty_three_frames_take_a_second = |arguments: &str| {
        let ran = project
            .test(&format!("frames_are_exact {arguments}"))
            .exits(0);
        assert!(
            ran.result("tests::time.frames_are_exact")["duration_ms"]
                .as_u64()
                .unwrap()
                >= 1000
        );
    };
    sixty_three_frames_take_a_second("--real-time");
    project.configure("test.real_time = true");
    sixty_three_frames_take_a_second("");
}
