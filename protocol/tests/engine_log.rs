use gdextest_protocol::engine_log::{Findings, Scanner};
use gdextest_protocol::trace::{Address, RawFrame};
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
fn every_wording_of_a_leak_is_noticed_wherever_its_line_starts() {
    let objects = [
        "WARNING: ObjectDB instances leaked at exit (run with --verbose for details).",
        "WARNING: 1 ObjectDB instance was leaked at exit (run with `--verbose` for details).",
        "WARNING: 3 ObjectDB instances were leaked at exit (run with `--verbose` for details).",
        "ERROR: 1 resources still in use at exit (run with --verbose for details).",
    ];
    let rids = [
        (
            "WARNING: 1 RID of type \"CanvasItem\" was leaked.",
            "CanvasItem",
            1,
        ),
        (
            "WARNING: 12 RIDs of type \"Canvas\" were leaked.",
            "Canvas",
            12,
        ),
        (
            "ERROR: 2 RID allocations of type 'P11GodotBody2D' were leaked at exit.",
            "GodotBody2D",
            2,
        ),
        (
            "ERROR: 1 RID allocations of type 'N17RendererSceneCull8InstanceE' were leaked at exit.",
            "RendererSceneCull::Instance",
            1,
        ),
        (
            "ERROR: Pages in use exist at exit in PagedAllocator: N7Variant",
            "PagedAllocator: N7Variant",
            1,
        ),
    ];
    for before in [
        "",
        "saving 3...",
        "WARNING: no line end",
        "ERROR: printed\nthen",
    ] {
        let scan = |line| {
            scan(&format!(
                "{before}{line}\n   at: cleanup (core/object.cpp:1)"
            ))
        };
        for line in objects {
            let expected = Findings {
                objects_leaked: true,
                ..Findings::default()
            };
            assert_eq!(scan(line), expected, "{before}{line}");
        }
        for (line, name, count) in rids {
            let expected = Findings {
                leaked_rids: [(name.to_owned(), count)].into(),
                ..Findings::default()
            };
            assert_eq!(scan(line), expected, "{before}{line}");
        }
    }
}

#[test]
fn a_warning_that_quotes_an_error_is_none() {
    let log = "WARNING: the request failed:\n  HTTP ERROR: 500\n   at: f (a.cpp:1)";
    assert_eq!(scan(log), Findings::default());
}

#[test]
fn a_sanitizer_has_reported_once_its_summary_comes() {
    let undefined = "a b.cpp:4:9: runtime error: signed integer overflow\n";
    assert_eq!(scan(undefined), Findings::default());
    let findings = scan(&format!(
        "{undefined}SUMMARY: UndefinedBehaviorSanitizer: undefined-behavior a b.cpp:4:9 in\n\
         ==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x60\n\
         ...SUMMARY: AddressSanitizer: heap-use-after-free c.cpp:7 in f()\n\
         SUMMARY: the Sanitizer: is a name in this game\n"
    ));
    let reports = findings.sanitizer_reports.iter().map(ToString::to_string);
    assert_eq!(
        reports.collect::<Vec<_>>(),
        [
            "a b.cpp:4: undefined behaviour: signed integer overflow",
            "AddressSanitizer: heap-use-after-free"
        ]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_error_reads_back_whatever_came_before(noise in "\\PC{0,40}", text in "[a-z(][a-z ():é]{0,20}", file in "[a-z /:é]{1,20}", line: u32) {
        let findings = scan(&format!("ERROR: {noise}\n{noise}\nERROR: {text}\n   at: f ({file}:{line})"));
        prop_assert_eq!(findings.errors.last().unwrap().to_string(), format!("{file}:{line}: {text}"));
        let after_unfinished_line = scan(&format!("{noise}ERROR: {text}\n   at: f ({file}:{line})"));
        prop_assert_eq!(after_unfinished_line.errors.last(), findings.errors.last());
    }

    #[test]
    fn the_stack_that_freed_memory_reads_back(noise in "[^#\\p{C}]{0,30}", library in "(/[a-z +é\\[\\]]{1,8}){1,3}", offset: u64) {
        let frame = |offset| format!("    #0 in operator[] {noise:?} [{library}+{offset:#x}]", noise = noise.replace('/', ""));
        let log = format!(
            "==1==ERROR: AddressSanitizer: heap-use-after-free\nREAD of size 8 at 0x1\n{}\n\nfreed by thread T0 here:\n{}\n\n\
             previously allocated by thread T0 here:\n{}\nSUMMARY: AddressSanitizer: heap-use-after-free ({library})",
            frame(1), frame(offset), frame(2),
        );
        let report = scan(&log).sanitizer_reports.remove(0);
        prop_assert_eq!(report.message, "AddressSanitizer: heap-use-after-free, by a read of size 8");
        let address = Address { library: library.into(), offset };
        prop_assert_eq!(report.trace.raw.unwrap().freed_by, [RawFrame::Native(address)]);
    }
}

#[test]
fn only_the_engines_own_textures_are_forgiven() {
    let left = |textures: usize, atlases| {
        let mut scanner = Scanner::default();
        scanner.line(&format!(
            "WARNING: {textures} RIDs of type \"Texture\" were leaked."
        ));
        scanner.line("ERROR: Texture with GL ID of 12: leaked 340 bytes.");
        scanner.line("   at: ~Utilities (drivers/gles3/storage/utilities.cpp:77)");
        let mut findings = scanner.take();
        findings.forgive_atlases(atlases);
        assert!(findings.errors.is_empty());
        findings.leaked_rids.into_values().collect::<Vec<_>>()
    };
    assert_eq!(
        [left(14, 2), left(8, 1), left(14, 1), left(3, 1), left(7, 0)],
        [vec![], vec![1], vec![7], vec![3], vec![7]]
    );
}
