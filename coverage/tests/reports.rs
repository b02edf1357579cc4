//! Tracefiles, merging, thresholds and pages.

use gdextest_coverage::lcov::{self, BadTracefile};
use gdextest_coverage::{Coverage, DifferentBuilds, Tally, Threshold, html, table};
use proptest::collection::btree_map;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn of(file: &str, lines: &[(u32, u64)]) -> Coverage {
    let mut coverage = Coverage::default();
    coverage.add(file, lines.iter().copied());
    coverage
}

fn any_coverage() -> impl Strategy<Value = Coverage> {
    let lines = btree_map(1..50u32, prop_oneof![Just(0), any::<u64>()], 1..9);
    btree_map("[a-cA-C./:,é <-]{1,6}", lines, 1..6).prop_map(|files| {
        let mut coverage = Coverage::default();
        (files.into_iter()).for_each(|(file, lines)| coverage.add(&file, lines));
        coverage
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_tracefile_reads_back_also_with_a_bom_and_crlf(coverage in any_coverage()) {
        let text = lcov::write(&coverage);
        for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text] {
            prop_assert_eq!(&lcov::read(&text).unwrap(), &coverage);
        }
    }

    #[test]
    fn a_tracefile_that_is_cut_inside_a_record_is_refused(coverage in any_coverage(), cut: prop::sample::Index) {
        let text = lcov::write(&coverage);
        let start = &text[..text.floor_char_boundary(cut.index(text.len()))];
        prop_assert_eq!(lcov::read(start).is_ok(), start.trim_end_matches('\n').ends_with("end_of_record"));
    }

    #[test]
    fn every_file_has_a_page_of_its_own_in_the_folder(coverage in any_coverage()) {
        let pages = html::pages(&coverage, |_| None);
        let paths: std::collections::BTreeSet<_> = pages.iter().map(|(path, _)| path.to_lowercase()).collect();
        prop_assert_eq!(paths.len(), coverage.files().len() + 1);
        prop_assert!(paths.iter().all(|path| !path.contains("..") && path.matches('/').count() <= 1));
    }

    #[test]
    fn the_share_that_is_shown_is_the_highest_threshold_that_is_met(covered in 0..5000u64, missed in 1..5000u64) {
        let tally = Tally { covered, lines: covered + missed };
        let shown: f64 = tally.percent().trim_end_matches('%').parse().unwrap();
        let meets = |share: f64| format!("{share:.2}").parse::<Threshold>().unwrap().is_met_by(tally);
        prop_assert!(meets(shown) && !meets(shown + 0.01));
        prop_assert!(shown <= 100.0 * covered as f64 / tally.lines as f64 + 1e-9);
    }
}

#[test]
fn bad_tracefiles_are_refused() {
    for (text, error) in [
        ("", BadTracefile::Empty),
        ("DA:1,1", BadTracefile::Line(1)),
        ("SF:a\nDA:1,-1", BadTracefile::Line(2)),
        ("SF:a\nDA:0,1", BadTracefile::Line(2)),
        ("SF:a\nDA:1,1\nSF:b", BadTracefile::Line(3)),
    ] {
        assert_eq!(lcov::read(text), Err(error), "{text}");
    }
    let foreign = "TN:\nSF:a\nFN:1,f\nDA:1,2,sum\nBRDA:1,0,0,-\nend_of_record";
    assert_eq!(lcov::read(foreign), Ok(of("a", &[(1, 2)])));
}

#[test]
fn merging_adds_counts_and_refuses_other_lines() {
    let mut sum = of("a", &[(1, 0), (2, u64::MAX)]);
    sum.merge(of("a", &[(1, 3), (2, 1)])).unwrap();
    assert_eq!(sum, of("a", &[(1, 3), (2, u64::MAX)]));
    let moved = of("a", &[(2, 1), (3, 1)]);
    assert_eq!(sum.merge(moved), Err(DifferentBuilds("a".to_owned())));
}

#[test]
fn thresholds_are_percentages_and_need_lines() {
    for bad in ["", "-1", "+5", "100.01", "1.234", "NaN", "1e1", ".5", "5."] {
        assert!(bad.parse::<Threshold>().is_err(), "{bad}");
    }
    for (text, shown) in [("0", "0%"), ("100%", "100%"), ("80.50", "80.5%")] {
        let threshold: Threshold = text.parse().unwrap();
        assert_eq!(threshold.to_string(), shown);
        assert!(!threshold.is_met_by(Tally::default()));
    }
}

#[test]
fn the_table_names_the_lines_that_did_not_run() {
    let coverage = of(
        "src/é.rs",
        &[(1, 1), (2, 0), (5, 0), (6, 2), (9, 0), (10, 0)],
    );
    let expected = "File      Lines  Run   Share  Not run\n\
                    src/é.rs      6    2  33.33%  2-5, 9-10\n\
                    Total         6    2  33.33%";
    assert_eq!(table(&coverage, false), expected);
}

#[test]
fn source_text_and_names_stay_text() {
    let markup = "</title><script>alert(\"&lt;\")</script>";
    let pages = html::pages(&of(markup, &[(1, 0), (4_000_000_000, 1)]), |_| {
        Some(format!("\u{feff}{markup}\r\n"))
    });
    assert!(pages.iter().all(|(_, page)| !page.contains("<script")));
    let escaped =
        "<td>0<td>&lt;/title&gt;&lt;script&gt;alert(&quot;&amp;lt;&quot;)&lt;/script&gt;</tr>";
    assert!(pages[0].1.contains(escaped) && pages[0].1.contains("has changed"));
}
