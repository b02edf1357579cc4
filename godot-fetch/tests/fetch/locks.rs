//! The lock file.

use std::fs;

use godot_fetch::{Lock, Pin, Version};

use crate::archive::{sha256, sha512};
use crate::scene::{Scene, assert_says, custom, files_below};

/// Every later gdextest must open this file, so never regenerate it.
const FORMAT_1: &str = include_str!("../data/format-1.lock");

const PIN: Pin = Pin::Official(Version::stable(4, 5, 0));

fn read(text: &str) -> godot_fetch::Result<Lock> {
    Lock::read(&Scene::new().write(Lock::FILE_NAME, text)).map(Option::unwrap)
}

#[test]
fn format_1_opens() {
    let lock = read(FORMAT_1).unwrap();
    assert!(lock.matches(&PIN) && lock.is_official());
    assert_eq!(
        (lock.version(), lock.written_by()),
        (Some(Version::OLDEST), "0.1.0")
    );
    assert_eq!(
        read(&format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"))).unwrap(),
        lock
    );
}

#[test]
fn the_bytes_are_fixed_and_do_not_name_the_mirror() {
    let scene = Scene::new();
    let path = scene.write(Lock::FILE_NAME, "an older lock");
    let permissions = path.metadata().unwrap().permissions();
    scene
        .resolve(&PIN)
        .with_written_by("0.1.0")
        .write(&path)
        .unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), FORMAT_1);
    assert_eq!(path.metadata().unwrap().permissions(), permissions);
    assert_eq!(files_below(&scene.path("")), [path]);
}

#[test]
fn a_failed_write_leaves_nothing() {
    let scene = Scene::new();
    let inside = scene.write("folder/file", "");
    assert_says(
        scene.resolve(&PIN).write(&scene.path("folder")),
        &["cannot write", "folder"],
    );
    assert_eq!(files_below(&scene.path("")), [inside]);
}

#[test]
fn a_missing_lock_is_no_error() {
    assert_eq!(
        Lock::read(&Scene::new().path(Lock::FILE_NAME)).unwrap(),
        None
    );
}

#[test]
fn a_newer_format_asks_for_an_upgrade() {
    assert_says(
        read("format = 2\nversion = [4, 5]"),
        &["format 2", "format 1", "upgrade"],
    );
}

#[test]
fn a_broken_lock_says_where_and_why() {
    for (from, to, why) in [
        (FORMAT_1, "", "format"),
        ("format = 1", "format = 0", "no such `format`"),
        ("format = 1", "<<<<<<< HEAD", "line 2"),
        ("version = \"4.5\"", "", "version"),
        ("version = \"4.5\"", "version = \"4.4\"", "too old"),
        ("sha512 = \"", "sha512 = \"0", "128 hexadecimal digits"),
        ("sha512", "md5", "`sha256` and `sha512`"),
        ("https", "gopher", "scheme"),
        ("[templates]", "[custom]", "`platforms` and `custom`"),
        ("[platforms.", "[other.", "`platforms` and `custom`"),
    ] {
        assert_says(
            read(&FORMAT_1.replace(from, to)),
            &[Lock::FILE_NAME, why, "godot pin"],
        );
    }
}

#[test]
fn a_lock_matches_its_own_pin_and_no_other() {
    let scene = Scene::new();
    let url = scene.url("godot.zip");
    let pins = [
        PIN,
        Pin::Official(Version::stable(4, 5, 1)),
        custom(&url, sha256(b"a"), None),
        custom(&url, sha256(b"b"), None),
        custom(&url, sha512(b"a"), None),
        custom(&url, sha256(b"a"), Some("bin/\"godot\"")),
        custom(&format!("{url}?build=2"), sha256(b"a"), None),
        Pin::Custom {
            url,
            checksum: sha256(b"a"),
            executable: None,
            version: Some(Version::OLDEST),
        },
    ];
    for own in &pins {
        scene.resolve(own).write(&scene.path("lock")).unwrap();
        let lock = Lock::read(&scene.path("lock")).unwrap().unwrap();
        assert_eq!(lock, scene.resolve(own));
        for pin in &pins {
            assert_eq!(lock.matches(pin), pin == own, "{own:?} and {pin:?}");
        }
    }
}
