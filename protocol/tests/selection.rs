use gdextest_protocol::flags::RunnerFlags;
use gdextest_protocol::select::{Selection, Shard, parse_shuffle_seed, shuffle, wildcard_match};
use gdextest_protocol::settings::Settings;
use gdextest_protocol::test::{Test, check_unique};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn test(suite: &str, name: &str) -> Test {
    Test {
        suite: suite.into(),
        name: name.into(),
        ..Test::default()
    }
}

fn filtered(patterns: &str) -> Vec<String> {
    let tests = [
        test("a", "one"),
        test("a", "two"),
        test("b::c", "one"),
        test("é", "x"),
    ];
    let mut selection = Selection::default();
    selection.filter.add(patterns);
    selection
        .apply(&tests)
        .order
        .iter()
        .map(|&index| tests[index].id())
        .collect()
}

#[test]
fn filter_grammar() {
    assert_eq!(filtered(",,").len(), 4);
    assert_eq!(filtered("a"), ["a.one", "a.two"]);
    assert_eq!(filtered("one"), ["a.one", "b::c.one"]);
    assert_eq!(filtered("a.*,-two"), ["a.one"]);
    assert_eq!(filtered("-a,-b*"), ["é.x"]);
    assert_eq!(filtered("??.x"), ["é.x"]);
    for nothing in ["A", " a", "on", "?.x", "[a]"] {
        assert!(filtered(nothing).is_empty(), "{nothing}");
    }
}

#[test]
fn shard_vectors() {
    for (suite, name, hash, shards) in [
        ("smoke", "framework_is_wired", 0xd166_e166, [0, 2, 2, 1]),
        ("counter", "bump_increments", 0xfef4_7e87, [1, 0, 3, 2]),
        ("async", "engine_frames_advance", 0x0624_c344, [0, 2, 0, 2]),
        ("engine", "can_build_scene_graph", 0x12a6_1781, [1, 0, 1, 4]),
        ("a", "b", 0x5743_d179_u32, [1, 1, 1, 2]),
    ] {
        let tests = [test(suite, name)];
        assert_eq!(tests[0].hash(), hash);
        for (count, index) in [2, 3, 4, 7].into_iter().zip(shards) {
            let selection = Selection {
                shard: Some(Shard { index, count }),
                ..Selection::default()
            };
            assert_eq!(
                selection.apply(&tests).order,
                [0],
                "{suite}.{name} in {index}/{count}"
            );
        }
    }
}

#[test]
fn shuffle_vectors() {
    for (seed, expected) in [
        ("0", [2, 0, 1, 4, 7, 3, 5, 6]),
        ("1", [2, 0, 1, 4, 7, 3, 5, 6]),
        ("42", [2, 5, 6, 0, 4, 7, 3, 1]),
    ] {
        let mut items = [0, 1, 2, 3, 4, 5, 6, 7];
        shuffle(&mut items, parse_shuffle_seed(seed).unwrap());
        assert_eq!(items, expected);
    }
    assert_eq!(parse_shuffle_seed("-1"), Ok(u32::MAX));
}

#[test]
fn runner_flags_accumulate_filters_and_otherwise_keep_the_last() {
    let flags = RunnerFlags::parse([
        "--other",
        "--gdextest-filter=a",
        "--gdextest-filter=-b",
        "--gdextest-timeout-ms=5",
        "--gdextest-timeout-ms=7",
        "--gdextest-isolate-timeout-sec=2",
        "--gdextest-flaky-retries=0",
        "--gdextest-shuffle",
    ])
    .unwrap();
    let mut expected = Selection {
        shuffle: Some(1),
        ..Selection::default()
    };
    expected.filter.add("a,-b");
    assert_eq!(flags.selection, expected);
    let mut settings = Settings::default();
    flags.override_settings(&mut settings);
    assert_eq!(
        (
            settings.wait_timeout_ms,
            settings.test_timeout_ms,
            settings.flaky_retries
        ),
        (7, 2000, 0)
    );
}

#[test]
fn bad_runner_flags_are_named() {
    for flag in [
        "shard=2/2",
        "shard=1",
        "shard=0/0",
        "timeout-ms=0",
        "json=",
        "nope",
        "list=1",
        "shuffle=x",
    ] {
        let flag = format!("--gdextest-{flag}");
        assert!(
            RunnerFlags::parse([flag.as_str()])
                .unwrap_err()
                .starts_with(&flag)
        );
    }
}

#[test]
fn one_id_twice_is_refused() {
    assert!(check_unique(&[test("a", "b"), test("b", "a")]).is_ok());
    assert!(check_unique(&[test("a", "b"), test("a", "b")]).is_err());
}

fn slow_match(pattern: &[u8], text: &[u8]) -> bool {
    match (pattern, text) {
        ([], _) => text.is_empty(),
        ([b'*', rest @ ..], _) => (0..=text.len()).any(|skip| slow_match(rest, &text[skip..])),
        ([byte, rest @ ..], [first, tail @ ..]) => {
            (*byte == b'?' || byte == first) && slow_match(rest, tail)
        }
        _ => false,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn wildcards_agree_with_their_definition(pattern in "[ab*?]{0,7}", text in "[ab*]{0,8}") {
        prop_assert_eq!(wildcard_match(&pattern, &text), slow_match(pattern.as_bytes(), text.as_bytes()));
    }

    #[test]
    fn shuffled_shards_partition_the_selection(names in prop::collection::vec("[a-c]{1,3}", 0..20), count in 1..9u32, seed: u32) {
        let tests: Vec<Test> = names.iter().map(|name| test("s", name)).collect();
        let mut selection = Selection { shuffle: Some(seed), ..Selection::default() };
        selection.filter.add("-a*");
        let matching = selection.apply(&tests).matching;
        let mut all = Vec::new();
        for index in 0..count {
            selection.shard = Some(Shard { index, count });
            all.extend(selection.apply(&tests).order);
        }
        all.sort_unstable();
        prop_assert_eq!(all, matching);
    }

    #[test]
    fn any_runner_flag_is_read_or_named(flag in "--gdextest-(shard|shuffle|timeout-ms|[a-z]{2})(=[-0-9/é]{0,12})?") {
        if let Err(message) = RunnerFlags::parse([flag.as_str()]) {
            prop_assert!(message.starts_with(&flag));
        }
    }
}
