//! Versions and checksums by example, and every parser by seeded properties.

use godot_fetch::{Checksum, Error, Lock, Pin, Version};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::archive::{self, ELF, Item, sha256};
use crate::scene::{Scene, UNLISTED, assert_says, custom, files_below};

fn version(text: &str) -> Version {
    text.parse().unwrap()
}

#[test]
fn versions_have_many_spellings_and_one_name() {
    for (spellings, name, tag) in [
        (
            &[
                "4.5.0",
                "v4.5",
                "4.5-stable",
                " V 4.5.0 Stable\n",
                "4.5.stable",
            ][..],
            "4.5",
            "4.5-stable",
        ),
        (&["4.5.1", "4.5.1-STABLE"], "4.5.1", "4.5.1-stable"),
        (
            &["4.6-rc1", "4.6.0 RC 1", "4.6rc1", "4.6 - rc.1"],
            "4.6-rc1",
            "4.6-rc1",
        ),
        (&["4.7-beta2"], "4.7-beta2", "4.7-beta2"),
    ] {
        for text in spellings {
            assert_eq!(
                (version(text).to_string(), version(text).tag()),
                (name.into(), tag.into())
            );
        }
    }
}

#[test]
fn other_text_and_old_versions_are_refused() {
    let texts =
        "|4|4.|4.5.|4.x|4.5.x|latest|4.5.1.2|4.+5|4.5-stable1|4.5-mono|4.5-rc1x|4.9999999999";
    for text in texts.split('|') {
        assert!(
            matches!(
                text.parse::<Version>(),
                Err(godot_fetch::BadVersion::Unreadable(_))
            ),
            "{text}"
        );
    }
    for text in ["4.4.1", "3.6"] {
        assert_says(
            text.parse::<Version>().map_err(Error::from),
            &[text, "too old", "4.5"],
        );
    }
}

#[test]
fn versions_sort_by_release_order() {
    let names = "4.5-dev5 4.5-alpha1 4.5-beta2 4.5-beta10 4.5-rc1 4.5 4.5.1-rc1 4.5.1 4.6 4.10 5.0";
    assert!(names.split(' ').map(version).is_sorted_by(|a, b| a < b));
}

#[test]
fn engine_output_is_understood() {
    for (output, expected) in [
        ("4.5.stable.official.876b29033\n", Some("4.5")),
        ("4.6.3.stable.debian4.6.3+ds-2", Some("4.6.3")),
        ("4.6.stable.mono.official.89cea1439\r\n", Some("4.6")),
        (
            "libfontconfig.so.1: cannot open\n4.8.dev2.official.7220d456d",
            Some("4.8-dev2"),
        ),
        ("4.7.beta.custom_build", Some("4.7-beta")),
        ("3.5.3.stable.official.6c814135b", Some("3.5.3")),
        ("GNU bash, version 5.2.15", None),
        ("4.5", None),
    ] {
        assert_eq!(
            Version::from_engine_output(output)
                .map(String::from)
                .as_deref(),
            expected
        );
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(45),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_version_survives_each_of_its_forms(
        text in r"[4-9]\.[5-9][0-9]?(\.[0-9]{1,2})?(-stable|-(dev|alpha|beta|rc)[0-9]{0,2})?"
    ) {
        let parsed = version(&text);
        prop_assert_eq!(version(&parsed.to_string()), parsed);
        prop_assert_eq!(version(&parsed.tag().to_uppercase()), parsed);
        let output = format!("{}.official.abc", parsed.tag().replace('-', "."));
        prop_assert_eq!(Version::from_engine_output(&output), Some(parsed));
    }

    #[test]
    fn no_text_upsets_the_version_parsers(text in r"([0-9.v +-]|rc|stable|é|\n|\PC){0,10}") {
        let _ = (text.parse::<Version>(), Version::from_engine_output(&text));
    }

    #[test]
    fn a_checksum_is_exactly_its_digits(text in "[0-9a-fA-F]{62,64}[0gé]?") {
        let valid = text.len() == 64 && text.chars().all(|c| c.is_ascii_hexdigit());
        let parsed = Checksum::sha256(&text).ok().map(|sum| sum.hex().to_owned());
        prop_assert_eq!(parsed, valid.then(|| text.to_lowercase()));
        prop_assert!(Checksum::sha512(&text).is_err());
    }

    #[test]
    fn a_mangled_lock_is_refused_or_stable(at in 0..1800usize, cut in 0..40usize, new in r"\PC{0,3}") {
        let (scene, text) = (Scene::new(), include_str!("../data/format-1.lock"));
        let path = scene.write("lock", format!("{}{new}{}", &text[..at], &text[at + cut..]));
        if let Ok(Some(lock)) = Lock::read(&path) {
            lock.write(&path).unwrap();
            prop_assert_eq!(Lock::read(&path).unwrap(), Some(lock));
        }
    }

    #[test]
    fn noise_is_not_a_list_of_sums(bytes: Vec<u8>) {
        let scene = Scene::new();
        scene.write("mirror/4.99-stable/SHA512-SUMS.txt", bytes);
        let outcome = scene.fetcher().resolve(&Pin::Official(UNLISTED), "1");
        assert!(matches!(outcome, Err(Error::InvalidSums { .. })));
    }

    #[test]
    fn no_password_shows(before in r"[!-~]{0,3}", after in r"[!-~]{0,3}") {
        let mut url = url::Url::parse("https://user@127.0.0.1/godot.zip").unwrap();
        url.set_password(Some(&format!("{before}hunter2{after}"))).unwrap();
        let lock = Scene::new().resolve(&custom(url.as_str(), sha256(b""), None));
        let text = format!("{lock:?}");
        prop_assert!(!text.contains("hunter2"));
    }

    #[test]
    fn no_accepted_link_leads_outside(
        links in prop::collection::vec(("[ab](/[ab])?", r"(a|b|\.|\.\.)(/(a|b|\.|\.\.)){0,2}"), 1..3)
    ) {
        let scene = Scene::new();
        let links = links.iter().map(|(name, target)| Item::Link(name, target));
        let items: Vec<_> = links.chain([Item::Program("godot", ELF)]).collect();
        if let Ok(engine) = scene.engine(&scene.local_lock(&archive::tar_gz(&items), None)) {
            let root = engine.folder.canonicalize().unwrap();
            for target in files_below(&root).iter().flat_map(|file| file.canonicalize()) {
                prop_assert!(target.starts_with(&root));
            }
        }
    }
}
