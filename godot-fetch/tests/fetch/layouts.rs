//! Archives of each official shape, and the choice of program in custom ones.

use std::fs;

use godot_fetch::{Lock, Platform};

use crate::archive::Item::{File, Folder, Program};
use crate::archive::{ELF, FORMATS, Item, zip};
use crate::scene::{Scene, UNLISTED, assert_says};

const MACH_O: &[u8] = b"\xca\xfe\xba\xbe";

const BUNDLE: [Item; 4] = [
    Folder("Godot.app/"),
    File("Godot.app/Contents/Info.plist", b"<plist/>"),
    Program("Godot.app/Contents/MacOS/Godot", MACH_O),
    Program("Godot.app/Contents/Frameworks/libEGL.dylib", MACH_O),
];

fn release(scene: &Scene) -> Lock {
    let linux = |arch| zip(&[Program(&format!("Godot_v4.99-stable_linux.{arch}"), ELF)]);
    let windows = |arch| {
        let stem = format!("Godot_v4.99-stable_{arch}");
        zip(&[
            File(&format!("{stem}.exe"), b"MZ"),
            File(&format!("{stem}_console.exe"), b"MZ"),
        ])
    };
    let templates = [
        File("templates/version.txt", b"4.99.stable"),
        File("templates/web.zip", b""),
    ];
    scene.publish(&[
        ("linux.x86_64.zip", linux("x86_64")),
        ("linux.arm64.zip", linux("arm64")),
        ("macos.universal.zip", zip(&BUNDLE)),
        ("win64.exe.zip", windows("win64")),
        ("windows_arm64.exe.zip", windows("windows_arm64")),
        ("export_templates.tpz", zip(&templates)),
    ])
}

#[test]
fn every_platform_gets_its_program_and_exactly_the_archive_s_files() {
    let scene = Scene::new();
    let lock = release(&scene);
    for (platform, program, files) in [
        (Platform::LinuxX86_64, "Godot_v4.99-stable_linux.x86_64", 1),
        (Platform::LinuxArm64, "Godot_v4.99-stable_linux.arm64", 1),
        (Platform::MacosX86_64, "Godot.app/Contents/MacOS/Godot", 3),
        (Platform::MacosArm64, "Godot.app/Contents/MacOS/Godot", 3),
        (
            Platform::WindowsX86_64,
            "Godot_v4.99-stable_win64_console.exe",
            2,
        ),
        (
            Platform::WindowsArm64,
            "Godot_v4.99-stable_windows_arm64_console.exe",
            2,
        ),
    ] {
        let engine = scene
            .fetcher()
            .with_platform(platform)
            .engine(&lock, &mut ())
            .unwrap();
        assert_eq!(engine.executable, engine.folder.join(program));
        assert_eq!(crate::scene::files_below(&engine.folder).len(), files);
        // The console wrapper finds the real program by this name.
        assert!(
            engine
                .folder
                .join(program.replace("_console", ""))
                .is_file()
        );
    }
    scene.engine(&lock).expect("this machine is one of them");
    assert!(scene.fetcher().prune(&[&lock]).unwrap().removed.is_empty());
    let versions: Vec<_> = scene
        .fetcher()
        .list()
        .unwrap()
        .iter()
        .map(|e| e.version)
        .collect();
    assert_eq!(versions, [Some(UNLISTED); 5]);
}

#[test]
fn templates_come_on_demand_and_are_verified_too() {
    let scene = Scene::new();
    let (lock, fetcher) = (release(&scene), scene.fetcher());
    scene.engine(&lock).unwrap();
    assert_eq!(fetcher.verify(&lock).unwrap().len(), 1);
    let version = fetcher
        .templates(&lock, &mut ())
        .unwrap()
        .join("version.txt");
    assert_eq!(fs::read(&version).unwrap(), b"4.99.stable");
    assert_eq!(fetcher.verify(&lock).unwrap().len(), 2);
    fs::write(version, "").unwrap();
    assert_says(fetcher.verify(&lock), &["templates/version.txt"]);
}

#[test]
fn what_a_release_lacks_is_explained() {
    let scene = Scene::new();
    let fetcher = scene.fetcher().with_platform(Platform::MacosArm64);
    let lock = scene.publish(&[("linux.x86_64.zip", zip(&[]))]);
    assert_says(
        fetcher.engine(&lock, &mut ()),
        &["aarch64-darwin", "--godot"],
    );
    assert_says(fetcher.templates(&lock, &mut ()), &["no export templates"]);
    let lock = scene.publish(&[
        ("linux.x86_64.zip", zip(&[])),
        ("export_templates.tpz", zip(&[])),
    ]);
    assert_says(fetcher.templates(&lock, &mut ()), &["version.txt"]);
}

#[test]
fn a_custom_archive_s_program_is_found() {
    let two = [Program("bin/a", ELF), Program("bin/b", ELF)];
    let cases: [(&[Item], _, _); 7] = [
        (
            &[Program("./x/godot", ELF), Program("README", b"text")],
            None,
            "x/godot",
        ),
        (
            &[
                File("godot", ELF),
                Program("libz.so.1", ELF),
                Program("liba.so", ELF),
            ],
            None,
            "godot",
        ),
        (
            &[Program("run", b"#!/bin/sh"), File("data", b"")],
            None,
            "run",
        ),
        (
            &[
                File("g.exe", b"MZ"),
                File("g.console.exe", b"MZ"),
                File("d.dll", b"MZ"),
            ],
            None,
            "g.console.exe",
        ),
        (&BUNDLE, None, "Godot.app/Contents/MacOS/Godot"),
        (&BUNDLE, Some("Godot.app"), "Godot.app/Contents/MacOS/Godot"),
        (&two, Some("./bin/b"), "bin/b"),
    ];
    let scene = Scene::new();
    for pack in FORMATS {
        for (items, named, expected) in cases {
            let engine = scene
                .engine(&scene.local_lock(&pack(items), named))
                .unwrap();
            assert_eq!(engine.executable, engine.folder.join(expected));
        }
    }
}

#[test]
fn otherwise_the_candidates_are_listed() {
    let scene = Scene::new();
    let two = zip(&[
        Program("a", ELF),
        Program("b", ELF),
        File("README", b"text"),
    ]);
    assert_says(
        scene.engine(&scene.local_lock(&two, None)),
        &["programs: a, b", "`executable`"],
    );
    for named in ["c", "README", "../receipt.json", "/a", ""] {
        let lock = scene.local_lock(&two, Some(named));
        assert_says(scene.engine(&lock), &[&format!("`{named}`"), "are: a, b"]);
    }
    assert_says(
        scene.engine(&scene.local_lock(&zip(&[]), None)),
        &["holds no program"],
    );
}

#[cfg(unix)]
#[test]
fn modes_and_inner_links_survive_but_setuid_does_not() {
    use std::os::unix::fs::PermissionsExt;
    let items = [
        File("lib/godot", ELF),
        Program("tool", b"text"),
        File("data", b"text"),
        Item::Link("bin/godot", "../lib/godot"),
        Item::Link("current", "./bin/"),
    ];
    let scene = Scene::new();
    for pack in FORMATS {
        let engine = scene
            .engine(&scene.local_lock(&pack(&items), Some("bin/godot")))
            .unwrap();
        let mode = |name| {
            engine
                .folder
                .join(name)
                .metadata()
                .unwrap()
                .permissions()
                .mode()
        };
        assert_eq!(
            ["current/godot", "tool", "data"].map(|f| mode(f) & 0o7100),
            [0o100, 0o100, 0]
        );
    }
}
