//! Installs that race, die or run out of disk.

use std::fs;

use godot_fetch::Pruned;

use crate::archive::{self, ELF, Item};
use crate::child::{self, wait_until};
use crate::scene::Scene;
use crate::server::{Reply, Server};

/// Small to download, and 4 MB to unpack.
fn bulky() -> Vec<u8> {
    archive::zip(&[
        Item::Program("godot", ELF),
        Item::File("zeros", &vec![0; 4 << 20]),
    ])
}

#[test]
fn eight_processes_download_once() {
    let (scene, bytes) = (Scene::new(), archive::engine());
    let folder = scene.path("");
    let server = Server::new(move |request| {
        // Answers only once the other seven are queued, so that the race is certain.
        wait_until(|| {
            let paths = fs::read_dir(&folder)
                .unwrap()
                .map(|child| child.unwrap().path());
            paths
                .filter(|path| path.extension().is_some_and(|e| e == "waiting"))
                .count()
                == 7
        });
        Reply::file(request, &archive::engine())
    });
    let lock = scene.lock(&server.url("/godot.zip"), &bytes);
    let mut command = child::command(&scene, &lock);
    let children: Vec<_> = (0..8).map(|_| command.spawn().unwrap()).collect();
    for mut child in children {
        assert!(child.wait().unwrap().success());
    }
    scene.assert_installs(&lock);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_download_survives_prune_and_then_a_kill() {
    let (scene, bytes) = (Scene::new(), archive::engine());
    let server = Server::new(|request| match request.index {
        0 => Reply::file(request, &archive::engine()).stall_after(5000),
        _ => Reply::file(request, &archive::engine()),
    });
    let lock = scene.lock(&server.url("/godot.zip"), &bytes);
    let mut child = child::command(&scene, &lock).spawn().unwrap();
    let partial = scene.slot(&bytes, "work").join("archive");
    wait_until(|| fs::metadata(&partial).is_ok_and(|file| file.len() == 5000));

    let pruned = scene.fetcher().prune(&[]);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(
        pruned.unwrap(),
        Pruned {
            busy: 1,
            ..Pruned::default()
        }
    );
    assert_eq!(
        scene.cached(),
        ["archive"],
        "nothing unverified is unpacked"
    );

    scene.assert_installs(&lock);
    assert_eq!(server.offsets(), [0, 5000]);
}

#[test]
fn a_kill_at_any_step_heals() {
    let bytes = bulky();
    let server = Server::serving(&bytes);
    for step in [
        "",
        "archive",
        "new",
        "new/files/godot",
        "new/files/zeros",
        "new/receipt.json",
    ] {
        let scene = Scene::new();
        let lock = scene.lock(&server.url("/godot.zip"), &bytes);
        let mut child = child::command(&scene, &lock).spawn().unwrap();
        let sign = scene.slot(&bytes, "work").join(step);
        wait_until(|| sign.exists() || child.try_wait().unwrap().is_some());
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(
            fs::read(scene.engine(&lock).unwrap().executable).unwrap(),
            ELF
        );
        scene.fetcher().verify(&lock).unwrap();
    }
}

/// A kill sent from outside may come too late. SIGXFSZ comes in mid-file, and is as abrupt.
#[cfg(unix)]
#[test]
fn death_while_unpacking_heals_with_no_second_download() {
    let (scene, bytes) = (Scene::new(), bulky());
    let server = Server::serving(&bytes);
    let lock = scene.lock(&server.url("/godot.zip"), &bytes);
    let status = child::command_after("ulimit -c 0; ulimit -f 1000", &scene, &lock).status();
    assert_eq!(status.unwrap().code(), None);
    assert_eq!(scene.cached(), ["archive", "godot", "zeros"]);
    assert!(scene.fetcher().list().unwrap().is_empty());
    scene.assert_installs(&lock);
    assert_eq!(server.requests().len(), 1);
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_explained_and_heals() {
    // The first fills the disk while downloading, the second while unpacking.
    for (bytes, blocks, requests) in [(archive::engine(), 20, 2), (bulky(), 1000, 1)] {
        let (scene, server) = (Scene::new(), Server::serving(&bytes));
        let lock = scene.lock(&server.url("/godot.zip"), &bytes);
        let setup = format!("trap '' XFSZ; ulimit -f {blocks}");
        let report = child::run(&mut child::command_after(&setup, &scene, &lock)).unwrap_err();
        assert!(
            report.contains("godot-v1") && report.contains("free some space"),
            "{report}"
        );
        assert_eq!(scene.cached(), ["archive"]);
        scene.assert_installs(&lock);
        assert_eq!(server.requests().len(), requests);
    }
}
