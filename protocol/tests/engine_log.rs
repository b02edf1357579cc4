use gdextest_protocol::engine_log::{Findings, Scanner};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn scan(log: &str) -> Findings {
    let mut scanner = Scanner::default();
    log.lines().for_each(|line| scanner.line(line));
    scanner.take()
}

#[test]
fn errors_keep_their_place_and_warnings_are_passed_over() {
    let findings = scan(
        "WARNING: soft\n   at: f (a.cpp:1)\n\
         ERROR: two\nlines\n   at: g (my dir (old)/b.cpp:2)\n\
         SCRIPT ERROR: bad\n          at: _ready (res://c.gd:3)\n\
         ERROR: [panic src/d.rs:4]\n  boom\n  in init\n   at: hook (private.rs:9)\n\
         ERROR: only printed, not logged\n",
    );
    let errors: Vec<String> = findings.errors.iter().map(ToString::to_string).collect();
    assert_eq!(
        errors,
        [
            "my dir (old)/b.cpp:2: two\nlines",
            "res://c.gd:3: bad",
            "src/d.rs:4: boom\nin init",
        ]
    );
}

#[test]
fn every_wording_of_a_leak_is_noticed() {
    for line in [
        "WARNING: ObjectDB instances leaked at exit (run with --verbose for details).",
        "WARNING: 1 ObjectDB instance was leaked at exit (run with `--verbose` for details).",
        "WARNING: 3 ObjectDB instances were leaked at exit (run with `--verbose` for details).",
        "WARNING: 1 RID of type \"CanvasItem\" was leaked.",
        "ERROR: 2 RID allocations of type 'P11GodotBody2D' were leaked at exit.",
        "ERROR: 1 resources still in use at exit (run with --verbose for details).",
    ] {
        let findings = scan(&format!("{line}\n   at: cleanup (core/object.cpp:1)"));
        assert_eq!(
            (findings.leak_notices.len(), findings.errors.len()),
            (1, 0),
            "{line}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_error_reads_back_whatever_came_before(noise in "\\PC{0,40}", text in "[a-z(][a-z ():é]{0,20}", file in "[a-z /:é]{1,20}", line: u32) {
        let findings = scan(&format!("ERROR: {noise}\n{noise}\nERROR: {text}\n   at: f ({file}:{line})"));
        prop_assert_eq!(findings.errors.last().unwrap().to_string(), format!("{file}:{line}: {text}"));
    }
}
