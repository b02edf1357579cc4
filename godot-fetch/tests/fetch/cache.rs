//! Damage, `verify`, `list` and `prune`.

use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use godot_fetch::{Error, Fetcher, Pruned};

use crate::archive::{self, ELF, Item};
use crate::scene::{Scene, assert_says};
use crate::server::Server;

fn overwrite(path: &Path) {
    fs::write(path, ELF.to_ascii_uppercase()).unwrap();
}

fn mtime(path: &Path) -> SystemTime {
    path.metadata().unwrap().modified().unwrap()
}

fn set_mtime(path: &Path, time: SystemTime) {
    File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(time)
        .unwrap();
}

#[test]
fn damage_is_noticed_and_healed() {
    let damages: &[fn(&Path)] = &[
        overwrite,
        |godot| fs::remove_file(godot).unwrap(),
        |godot| {
            let time = mtime(godot);
            fs::write(godot, "short").unwrap();
            set_mtime(godot, time);
        },
        |godot| fs::remove_file(godot.with_file_name("data")).unwrap(),
        |godot| fs::remove_dir_all(godot.parent().unwrap()).unwrap(),
        |godot| fs::write(godot.parent().unwrap().with_file_name("receipt.json"), "{").unwrap(),
        #[cfg(unix)]
        |godot| {
            fs::set_permissions(godot, std::os::unix::fs::PermissionsExt::from_mode(0o644)).unwrap()
        },
    ];
    let bytes = archive::engine();
    for damage in damages {
        let (scene, server) = (Scene::new(), Server::serving(&bytes));
        let lock = scene.lock(&server.url("/godot.zip"), &bytes);
        damage(&scene.engine(&lock).unwrap().executable);
        assert_says(
            scene.offline().engine(&lock, &mut ()),
            &["is damaged", "godot fetch"],
        );
        scene.assert_installs(&lock);
        assert_eq!(server.requests().len(), 2);
    }
}

#[cfg(unix)]
#[test]
fn a_changed_link_is_damage() {
    let scene = Scene::new();
    let bytes = archive::zip(&[Item::Program("godot", ELF), Item::Link("link", "godot")]);
    let lock = scene.local_lock(&bytes, None);
    let link = scene.engine(&lock).unwrap().folder.join("link");
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("other", &link).unwrap();
    assert_says(scene.fetcher().verify(&lock), &["changed: link"]);
}

#[test]
fn a_copied_cache_is_hashed_once_and_not_fetched_again() {
    let (scene, bytes) = (Scene::new(), archive::engine());
    let lock = scene.lock(&Server::serving(&bytes).url("/godot.zip"), &bytes);
    let godot = scene.engine(&lock).unwrap().executable;
    let installed = mtime(&godot);
    set_mtime(&godot, SystemTime::now());
    scene.offline().engine(&lock, &mut ()).unwrap();
    assert_eq!(mtime(&godot), installed);
}

#[test]
fn only_verify_rehashes_and_what_it_finds_then_heals() {
    let scene = Scene::new();
    let lock = scene.local_lock(&archive::engine(), None);
    assert_says(
        scene.fetcher().verify(&lock),
        &["is not in the cache", "godot fetch"],
    );
    let godot = scene.engine(&lock).unwrap().executable;
    let time = mtime(&godot);
    overwrite(&godot);
    set_mtime(&godot, time);

    scene.engine(&lock).unwrap();
    assert_ne!(fs::read(&godot).unwrap(), ELF);
    assert_says(scene.fetcher().verify(&lock), &["changed: godot"]);
    scene.assert_installs(&lock);
}

#[test]
fn a_sum_that_differs_in_its_last_digit_does_not_get_the_cached_engine() {
    let (scene, bytes) = (Scene::new(), archive::engine());
    let url = Server::serving(&bytes).url("/godot.zip");
    let lock = scene.lock(&url, &bytes);
    let mut hex = scene.engine(&lock).unwrap().checksum.hex().to_owned();
    let last = hex.pop();
    hex.push(if last == Some('0') { '1' } else { '0' });
    let typo = crate::scene::custom(&url, godot_fetch::Checksum::sha512(&hex).unwrap(), None);
    assert!(matches!(
        scene.engine(&scene.resolve(&typo)),
        Err(Error::ChecksumMismatch { .. })
    ));
    scene.offline().engine(&lock, &mut ()).unwrap();
}

#[test]
fn an_unusable_cache_folder_is_explained() {
    let scene = Scene::new();
    let lock = scene.local_lock(&archive::engine(), None);
    let fetcher =
        Fetcher::new(scene.write("a file", ""), Some(&scene.url("mirror")), true).unwrap();
    assert_says(
        fetcher.engine(&lock, &mut ()),
        &["a file", "GDEXTEST_CACHE_DIR"],
    );
}

#[test]
fn prune_removes_what_no_lock_names() {
    let scene = Scene::new();
    let fetcher = scene.fetcher();
    assert_eq!(fetcher.prune(&[]).unwrap(), Pruned::default());
    let kept = scene.local_lock(&archive::engine(), None);
    let stale = scene.local_lock(&archive::zip(&[Item::Program("godot", ELF)]), None);
    scene.assert_installs(&kept);
    let stale = scene.engine(&stale).unwrap();
    scene
        .engine(&scene.local_lock(b"PK, and then nothing", None))
        .unwrap_err();
    assert_eq!(fetcher.list().unwrap().len(), 2);

    let Pruned {
        removed,
        leftovers,
        busy,
    } = fetcher.prune(&[&kept]).unwrap();
    assert_eq!((removed.len(), leftovers, busy), (1, 1, 0));
    assert_eq!(
        (&removed[0].folder, removed[0].bytes),
        (&stale.folder, ELF.len() as u64)
    );
    assert_eq!(fetcher.list().unwrap(), fetcher.verify(&kept).unwrap());
    assert_eq!(scene.cached(), ["data", "godot", "receipt.json"]);
}

#[test]
fn prune_leaves_what_is_not_ours() {
    let scene = Scene::new();
    let key = "0123456789abcdef0123456789abcdef";
    let foreign = [
        "cache/notes".into(),
        format!("cache/godot-v2/{key}/files/godot"),
        "cache/godot-v1/mine/notes".into(),
        "cache/godot-v1/mine.lock".into(),
        format!("cache/godot-v1/{key}/notes"),
        format!("cache/godot-v1/{key}.work/notes"),
    ]
    .map(|name: String| scene.write(&name, "keep"));
    assert_eq!(scene.fetcher().prune(&[]).unwrap(), Pruned::default());
    assert!(foreign.iter().all(|path| path.exists()));
    assert!(scene.fetcher().list().unwrap().is_empty());
}
