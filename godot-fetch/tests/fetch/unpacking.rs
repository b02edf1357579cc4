//! Archives with the right checksum and the wrong contents.

use godot_fetch::{Error, Limits};
use tar::EntryType;

use crate::archive::Item::{File, Folder, Link, Program, Tar};
use crate::archive::{self, ELF, FORMATS, Item, Pack, tar_gz};
use crate::scene::{Scene, assert_says, files_below, limits};

#[track_caller]
fn assert_refused(scene: &Scene, pack: Pack, items: &[Item]) {
    let bytes = pack(&[&[Program("godot", ELF)], items].concat());
    let outcome = scene.engine(&scene.local_lock(&bytes, None));
    assert!(
        matches!(outcome, Err(Error::UnsafeMember { .. })),
        "{items:?}: {outcome:?}"
    );
    let files = files_below(&scene.path(""));
    assert!(
        !files
            .iter()
            .any(|file| file.ends_with("out") || file.ends_with("godot")),
        "{files:?}"
    );
}

#[test]
fn paths_stay_inside() {
    let scene = Scene::new();
    for pack in FORMATS {
        for name in [
            "../out",
            "a/../../out",
            "..\\out",
            ".. /out",
            "C:out",
            "../../../../out",
        ] {
            assert_refused(&scene, pack, &[File(name, b"")]);
        }
        assert_refused(&scene, pack, &[Folder("../out/")]);
    }
    // A tar header is too short for some systems' temporary folders.
    assert_refused(
        &scene,
        archive::zip,
        &[File(scene.path("out").to_str().unwrap(), b"")],
    );
}

#[test]
fn links_stay_inside() {
    let scene = Scene::new();
    let cases: [&[Item]; 7] = [
        &[Link("a", "..")],
        &[Link("a", "/nowhere")],
        &[Link("a/b", "./../../out")],
        &[Link("a", ".."), File("a/out", b"")],
        // Each of these looks harmless by itself.
        &[Link("a", "."), Link("b", "a/..")],
        &[Link("a", "."), Link("a/b", "..")],
        &[Link("a", "godot"), File("./a", b"overwrites the target")],
    ];
    for pack in FORMATS {
        for items in cases {
            assert_refused(&scene, pack, items);
        }
    }
}

#[test]
fn tar_s_other_members_are_checked() {
    let scene = Scene::new();
    assert_refused(
        &scene,
        tar_gz,
        &[Tar(EntryType::Link, "a", "../../archive")],
    );
    assert_refused(
        &scene,
        tar_gz,
        &[Link("a/b", ".."), Tar(EntryType::Link, "c", "a/b")],
    );
    assert_refused(&scene, tar_gz, &[Tar(EntryType::Fifo, "pipe", "")]);
    let fine = tar_gz(&[
        Tar(EntryType::XGlobalHeader, "pax_global_header", ""),
        Folder("./"),
        Program("./godot", ELF),
        Tar(EntryType::Link, "./alias", "./godot"),
    ]);
    scene.assert_installs(&scene.local_lock(&fine, Some("alias")));
}

#[test]
fn unpacked_size_and_member_count_have_limits() {
    for pack in FORMATS {
        let scene = Scene::new();
        let items = [
            Program("godot", ELF),
            File("a", &[0; 5000]),
            File("b", &[0; 5000]),
        ];
        let lock = scene.local_lock(&pack(&items), None);
        let size = 10_000 + ELF.len() as u64;
        let install = |bytes, members| {
            scene
                .fetcher()
                .with_limits(Limits {
                    bytes,
                    members,
                    ..limits()
                })
                .engine(&lock, &mut ())
        };
        assert_says(install(size - 1, 3), &["bytes when unpacked"]);
        assert_says(install(size, 2), &["limit of 2 members"]);
        assert_eq!(scene.cached(), ["archive"]);
        install(size, 3).unwrap();
    }
}

#[test]
fn a_broken_archive_installs_nothing() {
    let scene = Scene::new();
    let (mut flipped, tar) = (
        archive::engine(),
        tar_gz(&[Program("godot", &archive::engine())]),
    );
    flipped[30_000] ^= 1;
    for bytes in [ELF, &flipped, &flipped[..30_000], &tar[..30_000]] {
        assert_says(
            scene.engine(&scene.local_lock(bytes, None)),
            &["cannot unpack"],
        );
    }
    assert!(scene.fetcher().list().unwrap().is_empty());
}
