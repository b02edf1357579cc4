//! Official releases: the table, published sums, mirrors, and the script that writes the table.

use godot_fetch::{Pin, Platform, Version, releases};

use crate::archive::{self, ELF, Item, sha512};
use crate::scene::{Scene, UNLISTED, assert_says};
use crate::server::{Reply, Server};

const TABLE: &str = include_str!("../../data/releases.tsv");

fn rows() -> impl Iterator<Item = [&'static str; 3]> {
    TABLE
        .lines()
        .skip(1)
        .map(|row| row.split('\t').collect::<Vec<_>>().try_into().unwrap())
}

#[test]
fn every_row_of_the_table_reaches_a_lock_with_no_request() {
    let (scene, mirror) = (Scene::new(), Server::serving(b""));
    let fetcher = scene.fetcher_from(&mirror.url(""), false);
    for [version, file, sum] in rows() {
        let lock = fetcher
            .resolve(&Pin::Official(version.parse().unwrap()), "1")
            .unwrap();
        let text = format!("{lock:?}");
        assert!(text.contains(file) && text.contains(sum), "{file}");
    }
    assert_eq!(releases::known().count() * 6, rows().count());
    assert!(releases::known().is_sorted() && mirror.requests().is_empty());
}

#[test]
fn the_newest_patch_is_found_within_its_series() {
    let newest = releases::newest_patch(4, 5).unwrap();
    assert!(newest >= Version::stable(4, 5, 2) && newest.minor == 5);
    assert_eq!(releases::newest_patch(4, 99), None);
}

#[test]
fn an_unlisted_release_takes_two_plain_requests_to_the_mirror() {
    let file = "Godot_v4.99-rc1_linux.x86_64.zip";
    let bytes = archive::zip(&[Item::Program("Godot_v4.99-rc1_linux.x86_64", ELF)]);
    let (right, wrong) = (sha512(&bytes), sha512(b""));
    let (right, wrong) = (right.hex(), wrong.hex());
    let sums = format!("{wrong}  {file}.a\r\n{right} *{file}\r\n{wrong}  {file}.z\r\n");
    let mirror = Server::new(move |request| match request.target.ends_with(".txt") {
        true => Reply::new(200, sums.as_bytes()),
        false => Reply::file(request, &bytes),
    });
    for base in ["/base", "/base/"] {
        let scene = Scene::new();
        let fetcher = scene.fetcher_from(&mirror.url(base), false);
        let lock = fetcher
            .resolve(&Pin::Official("4.99-rc1".parse().unwrap()), "1")
            .unwrap();
        fetcher
            .with_platform(Platform::LinuxX86_64)
            .engine(&lock, &mut ())
            .unwrap();
    }
    let expected = ["SHA512-SUMS.txt", file].repeat(2);
    let expected: Vec<_> = expected
        .iter()
        .map(|file| format!("/base/4.99-rc1/{file}"))
        .collect();
    assert_eq!(mirror.targets(), expected);
}

#[test]
fn missing_sums_are_explained() {
    let (scene, pin) = (Scene::new(), Pin::Official(UNLISTED));
    let (absent, page) = (
        Server::new(|_| Reply::new(404, b"")),
        Server::serving(b"<html> \xff"),
    );
    let resolve = |mirror: String, offline| scene.fetcher_from(&mirror, offline).resolve(&pin, "1");
    assert_says(resolve(page.url(""), true), &["while offline"]);
    assert!(page.requests().is_empty());
    assert_says(
        resolve(page.url(""), false),
        &["lists no build", "sign-in page"],
    );
    assert_says(
        resolve(absent.url(""), false),
        &["no release of Godot 4.99", "4.5, 4.5.1"],
    );
    assert_says(
        resolve(scene.url("mirror"), true),
        &["no release of Godot 4.99"],
    );
    assert_says(
        scene
            .fetcher()
            .resolve(&Pin::Official(Version::stable(4, 4, 1)), "1"),
        &["old"],
    );
}

#[test]
fn a_mirror_that_fails_is_not_bypassed() {
    let (scene, bytes) = (Scene::new(), archive::engine());
    let (upstream, mirror) = (
        Server::serving(&bytes),
        Server::new(|_| Reply::new(404, b"")),
    );
    let text = format!(
        "format = 1\ngdextest = '1'\nversion = '4.5'\n\
         [platforms.x86_64-linux]\nurl = '{}'\nsha512 = '{}'",
        upstream.url("/godot.zip"),
        sha512(&bytes).hex()
    );
    let lock = godot_fetch::Lock::read(&scene.write("lock", text))
        .unwrap()
        .unwrap();
    let fetcher = scene
        .fetcher_from(&mirror.url(""), false)
        .with_platform(Platform::LinuxX86_64);
    assert_says(fetcher.engine(&lock, &mut ()), &["404", "GDEXTEST_MIRROR"]);
    assert!(upstream.requests().is_empty());
}

#[test]
fn a_replaced_archive_is_refused_until_it_is_pinned_again() {
    let scene = Scene::new();
    let bytes = archive::zip(&[Item::Program("Godot.app/Contents/MacOS/Godot", ELF)]);
    let (file, actual) = ("Godot_v4.5-stable_macos.universal.zip", sha512(&bytes));
    scene.write(&format!("mirror/4.5-stable/{file}"), &bytes);
    scene.write(
        "mirror/4.5-stable/SHA512-SUMS.txt",
        format!("{}  {file}", actual.hex()),
    );
    let [.., expected] = rows().find(|row| row[1] == file).unwrap();

    let fetcher = scene.offline().with_platform(Platform::MacosArm64);
    let outcome = fetcher.engine(&scene.resolve(&Pin::Official(Version::OLDEST)), &mut ());
    assert_says(
        outcome,
        &[expected, actual.hex(), "gdextest godot pin 4.5 --refresh"],
    );
    assert!(scene.cached().is_empty());
    fetcher
        .engine(
            &fetcher.resolve_published(Version::OLDEST, "1").unwrap(),
            &mut (),
        )
        .unwrap();
}

#[cfg(unix)]
#[test]
fn the_script_rebuilds_the_table_or_leaves_it_alone() {
    let scene = Scene::new();
    for version in releases::known() {
        let own = rows().filter(|row| row[0] == version.to_string());
        let sums: String = own
            .map(|[_, file, sum]| format!("{:0128}  {file}.a\n{sum}  {file}\n", 0))
            .collect();
        scene.write(&format!("mirror/{}/SHA512-SUMS.txt", version.tag()), sums);
    }
    scene.write("mirror/4.98-stable/SHA512-SUMS.txt", "<html>");
    let without_4_6: Vec<_> = TABLE
        .lines()
        .filter(|row| !row.starts_with("4.6\t"))
        .collect();
    let table = scene.write("out/table.tsv", without_4_6.join("\n"));

    for (version, complaint) in [
        ("4.6", ""),
        ("4.99", "cannot read"),
        ("4.98", "do not list"),
        ("4.6.0", "release name"),
    ] {
        let output = std::process::Command::new("bash")
            .arg(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/../scripts/update-releases"
            ))
            .args([
                "--table",
                table.to_str().unwrap(),
                &scene.url("mirror"),
                version,
            ])
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.success(), complaint.is_empty(), "{stderr}");
        assert!(stderr.contains(complaint), "{stderr}");
        assert_eq!(std::fs::read_to_string(&table).unwrap(), TABLE);
        assert_eq!(std::fs::read_dir(scene.path("out")).unwrap().count(), 1);
    }
}
