//! Credentials reach their server, and nothing else.

use std::fs;

use godot_fetch::{Fetcher, Lock, Pin};

use crate::archive::{self, sha512};
use crate::scene::{Scene, UNLISTED, assert_says, custom, files_below, report};
use crate::server::{Reply, Server};

/// `alice:hunter2@`, as Basic authentication.
const AUTHORIZATION: &str = "Basic YWxpY2U6aHVudGVyMkA=";

fn secret_url(server: &Server) -> String {
    server
        .url("/godot.zip?build=7&private_token=hunter2")
        .replace("://", "://alice:hunter2%40@")
}

#[track_caller]
fn assert_clean(text: &str) {
    assert!(
        !text.contains("hunter2") && !text.contains("alice"),
        "{text}"
    );
}

#[test]
fn they_are_used_but_never_stored() {
    let (scene, bytes) = (Scene::new(), archive::engine());
    let server = Server::new(|request| match request.header("authorization") {
        Some(AUTHORIZATION) => Reply::file(request, &archive::engine()),
        _ => Reply::new(401, b""),
    });
    let pin = custom(&secret_url(&server), sha512(&bytes), None);
    let resolved = scene.resolve(&pin);
    resolved.write(&scene.path("lock")).unwrap();

    let lock = Lock::read(&scene.path("lock")).unwrap().unwrap();
    assert!(lock.matches(&pin));
    assert_says(scene.engine(&lock), &["401", "credentials"]);
    scene.assert_installs(&lock.with_credentials_of(&pin));
    assert_eq!(
        server.targets(),
        [
            "/godot.zip?build=7",
            "/godot.zip?build=7&private_token=hunter2"
        ]
    );

    assert_clean(&format!(
        "{pin:?} {resolved:?} {:?}",
        scene.fetcher().list()
    ));
    for file in files_below(&scene.path("")) {
        assert_clean(&String::from_utf8_lossy(&fs::read(file).unwrap()));
    }
}

#[test]
fn they_are_not_lent_to_another_url() {
    let (scene, bytes) = (Scene::new(), archive::engine());
    let (locked, pinned) = (Server::serving(&bytes), Server::serving(&bytes));
    let pin = custom(&secret_url(&pinned), sha512(&bytes), None);
    scene.assert_installs(
        &scene
            .lock(&locked.url("/godot.zip"), &bytes)
            .with_credentials_of(&pin),
    );
    assert_clean(&format!("{:?}", locked.requests()));
    assert_eq!(locked.requests()[0].header("authorization"), None);
}

#[test]
fn they_do_not_follow_a_redirect_to_another_server() {
    let (scene, bytes) = (Scene::new(), archive::engine());
    let storage = Server::serving(&bytes);
    let target = storage.url("/blob");
    let front = Server::new(move |_| Reply::redirect(&target));
    scene.assert_installs(&scene.lock(&secret_url(&front), &bytes));
    assert_eq!(
        front.requests()[0].header("authorization"),
        Some(AUTHORIZATION)
    );
    assert_eq!(storage.requests()[0].header("authorization"), None);
    assert_clean(&format!("{:?}", storage.requests()));
}

#[test]
fn no_error_shows_them() {
    let scene = Scene::new();
    let replies: [fn() -> Reply; 4] = [
        || Reply::new(404, b""),
        || Reply::new(200, b"other bytes"),
        || Reply::new(200, b"cut").cut_after(1),
        || Reply::redirect("/again?token=hunter2"),
    ];
    let mut errors = Vec::new();
    for reply in replies {
        let server = Server::new(move |_| reply());
        let lock = scene.lock(&secret_url(&server), b"archive");
        errors.push(scene.engine(&lock).unwrap_err());
        errors.push(scene.offline().engine(&lock, &mut ()).unwrap_err());
        let mirrored = scene.fetcher_from(&secret_url(&server), false);
        assert_clean(&format!("{mirrored:?}"));
        errors.push(mirrored.resolve(&Pin::Official(UNLISTED), "1").unwrap_err());
    }
    for url in [
        "http://alice:hunter2@",
        "alice:hunter2@127.0.0.1/x",
        "ftp://alice:hunter2@[::1]",
    ] {
        let pin = custom(url, sha512(b""), None);
        assert_clean(&format!("{pin:?}"));
        errors.push(scene.fetcher().resolve(&pin, "1").unwrap_err());
        errors.push(Fetcher::new(scene.path("cache"), Some(url), true).unwrap_err());
    }
    errors.push(Lock::read(&scene.write("lock", "url = \"http://alice:hunter2@")).unwrap_err());
    for error in errors {
        assert_clean(&format!("{} {error:?}", report(&error)));
    }
}
