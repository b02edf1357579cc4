use std::path::Path;

use gdextest_protocol::settings::{HostKind, Level};
use gdextest_runner::config::{Config, lax};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Every key of the first format. It must open, with these meanings, in every later release.
const STORED: &str = include_str!("stored/config-1.toml");

fn parse(text: &str) -> Result<Config, String> {
    Config::parse(text, Path::new("c.toml")).map_err(|error| error.to_string())
}

fn meaning(text: &str) -> String {
    format!("{:?}", parse(text).unwrap())
}

#[test]
fn the_stored_config_opens_whole() {
    insta::assert_debug_snapshot!(parse(STORED).unwrap());
}

#[test]
fn the_reference_has_every_key() {
    let manual = include_str!("../../docs/config.md");
    let mut section = String::new();
    for line in STORED.lines().filter(|line| !line.starts_with('#')) {
        if let Some(header) = line.strip_prefix("[gdextest") {
            section = header.trim_matches(['.', ']']).to_owned();
        } else if let Some((key, _)) = line.split_once(" = ") {
            let name = format!("`{}`", format!("{section}.{key}").trim_start_matches('.'));
            assert!(manual.contains(&name), "{name}");
        }
    }
}

#[test]
fn each_alias_means_its_key_and_loses_to_it() {
    for (alias, key, value, other) in [
        ("test_sources", "tests.sources", "[\"a\"]", "[\"b\"]"),
        ("timeout_ms", "test.timeout_ms", "1", "2"),
        ("isolate_timeout_sec", "test.isolate_timeout_sec", "1", "2"),
        ("flaky_retries", "test.flaky_retries", "0", "1"),
        ("report", "test.report", "\"quiet\"", "\"cli\""),
        ("color", "test.color", "\"never\"", "\"always\""),
        ("raw_log", "test.raw_log", "\"a\"", "\"b\""),
        ("entry_symbol", "host.entry_symbol", "\"a\"", "\"b\""),
        ("bootstrap", "host.bootstrap", "\"a\"", "\"b\""),
        ("fixture_dir", "fixture.directory", "\"a\"", "\"b\""),
        ("project_name", "fixture.project_name", "\"a\"", "\"b\""),
        (
            "manifest_name",
            "fixture.manifest_name",
            "\"a.gdextension\"",
            "\"b.gdextension\"",
        ),
        (
            "native_extensions",
            "fixture.native_extensions",
            "[\"a\"]",
            "[\"b\"]",
        ),
        ("fixture_assets", "fixture.assets", "[\"a\"]", "[\"b\"]"),
        ("scan_timeout_ms", "fixture.scan_timeout_ms", "1", "2"),
        ("out_dir", "output.directory", "\"a\"", "\"b\""),
        ("out_name", "output.name", "\"a\"", "\"b\""),
        (
            "extension_library",
            "consumer_extension.library",
            "\"a\"",
            "\"b\"",
        ),
        (
            "extension_manifest",
            "consumer_extension.manifest",
            "\"a\"",
            "\"b\"",
        ),
    ] {
        let expected = meaning(&format!("[gdextest]\n{key} = {value}"));
        assert_ne!(expected, meaning(""), "{key}");
        assert_eq!(meaning(&format!("{alias} = {value}")), expected, "{alias}");
        assert_eq!(
            meaning(&format!("[gdextest]\n{key} = {value}\n{alias} = {other}")),
            expected,
            "{alias}"
        );
    }
    assert_eq!(
        meaning("plugin_class = \"P\"\nlibrary_key = \"linux.debug\""),
        meaning("")
    );
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, message) in [
        (
            "[gdextest]\n\nbiuld_dir = \"x\"",
            ":3: unknown key `gdextest.biuld_dir`; the nearest valid key is `gdextest.build_dir`",
        ),
        (
            "[gdextest.test]\nmode = \"editor\"",
            "the nearest valid key is `gdextest.host.mode`",
        ),
        (
            "[gdextest.Test]\nJobs = 2",
            "the nearest valid key is `gdextest.test.jobs`",
        ),
        ("[gdextest.tset]", ":1: unknown key `gdextest.tset`"),
        (
            "[gdextest]\n[test]\njobs = 2",
            ":3: unknown key `test.jobs`",
        ),
        (
            "\ntimeout_ms = \"5\"",
            ":2: `timeout_ms` must be a whole number from 1",
        ),
        ("timeout_ms = 0", "must be a whole number from 1"),
        ("test.jobs = 0", "a number from 1 to 256"),
        ("host = 1", "`host` must be a table"),
        ("host.mode = \"headless\"", "one of \"runtime\", \"editor\""),
        ("engine.version = 4.5", "a Godot version in quotes"),
        ("engine.version = \"4.4\"", "4.5"),
        (
            "\nengine.url = \"https://example.invalid/g.zip\"",
            ":2: the engine's `url` needs exactly one",
        ),
        (
            "engine.url = \"u\"\nengine.sha = \"x\"",
            ":2: unknown key `engine.sha`",
        ),
        ("manifest_name = \"../x.gdextension\"", "a file name"),
        ("a = 1\ngodot = \"open", ":2: "),
    ] {
        let error = parse(text).unwrap_err();
        assert!(
            error.starts_with("c.toml:") && error.contains(message),
            "{text}: {error}"
        );
    }
}

#[test]
fn choices_ignore_letter_case_and_spaces() {
    let config = parse("host.mode = \" Editor\"\r\nchecks.leaks = 'WARN'").unwrap();
    assert_eq!(
        (config.host.mode, config.settings.checks.leaks),
        (HostKind::Editor.headless(), Level::Warn)
    );
}

fn line() -> impl Strategy<Value = String> {
    let key = "(timeout_ms|project_name|test_sources|mode|sources|nope|a b)";
    prop_oneof![
        "\\[(gdextest|gdextest\\.test|gdextest\\.host|gdextest\\.tests|test|x y)\\]",
        proptest::string::string_regex(&format!(
            "{key} ?= ?(7|\"7\"|editor|\\[a, 'b'\\]|\\[|\"open|[a-z\\\\\"#é ]{{0,6}})"
        ))
        .unwrap(),
        "[a-z#\\]\"= ]{0,6}",
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(500) })]

    #[test]
    fn any_text_is_read_or_refused_at_one_of_its_lines(lines in prop::collection::vec(line(), 0..8)) {
        if let Err(error) = parse(&lines.join("\n")) {
            let number: usize = error.split(':').nth(1).unwrap().parse().unwrap();
            prop_assert!((1..=lines.len()).contains(&number), "{error}");
        }
    }

    #[test]
    fn a_repaired_config_is_valid_and_stays_as_it_is(lines in prop::collection::vec(line(), 0..8)) {
        let (repaired, _) = lax::repair(&lines.join("\n"));
        prop_assert!(parse(&repaired).is_ok(), "{repaired}");
        prop_assert_eq!(meaning(&lax::repair(&repaired).0), meaning(&repaired));
    }
}
