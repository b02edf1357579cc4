//! Downloads against servers that fail.

use std::time::Duration;

use godot_fetch::{Error, Limits, Progress};

use crate::archive::{self, sha256, sha512};
use crate::scene::{Scene, assert_says, custom, limits};
use crate::server::{Reply, Request, Server};

const PAGE: &[u8] = b"<html>Please sign in</html>";

/// A server of the standard engine, and a lock that points at it.
fn serve(
    reply: impl Fn(&Request, &[u8]) -> Reply + Send + Sync + 'static,
) -> (Scene, Server, godot_fetch::Lock) {
    let (scene, bytes) = (Scene::new(), archive::engine());
    let served = bytes.clone();
    let server = Server::new(move |request| reply(request, &served));
    let lock = scene.lock(&server.url("/godot.zip"), &bytes);
    (scene, server, lock)
}

#[derive(Default)]
struct Log {
    events: Vec<String>,
    position: u64,
}

impl Progress for Log {
    fn start(&mut self, name: &str, total: Option<u64>) {
        self.events.push(format!("start {name} {total:?}"));
    }

    fn position(&mut self, bytes: u64) {
        self.position = bytes;
    }

    fn finish(&mut self) {
        self.events.push(format!("finish {}", self.position));
    }
}

#[test]
fn a_warm_cache_makes_no_request_and_says_nothing() {
    let (scene, server, lock) = serve(Reply::file);
    let cold = scene.engine(&lock).unwrap();
    let mut log = Log::default();
    assert_eq!(scene.fetcher().engine(&lock, &mut log).unwrap(), cold);
    assert_eq!((server.requests().len(), log.events.len()), (1, 0));
    assert_eq!(cold.checksum, sha512(&archive::engine()));
}

#[test]
fn offline_makes_no_request_but_uses_the_cache() {
    let (scene, server, lock) = serve(Reply::file);
    assert_says(
        scene.offline().engine(&lock, &mut ()),
        &["while offline", "`--offline`"],
    );
    assert!(server.requests().is_empty());
    scene.assert_installs(&lock);
    scene.offline().engine(&lock, &mut ()).unwrap();
}

#[test]
fn a_wrong_hash_shows_both_and_installs_nothing() {
    let (scene, server, _) = serve(Reply::file);
    for sum in [sha256, sha512] {
        let (expected, actual) = (sum(b"another archive"), sum(&archive::engine()));
        let wrong = scene.resolve(&custom(&server.url("/godot.zip"), expected.clone(), None));
        assert_says(
            scene.engine(&wrong),
            &[expected.hex(), actual.hex(), "[gdextest.engine]"],
        );
        assert!(scene.cached().is_empty());
    }
    let right = custom(&server.url("/godot.zip"), sha256(&archive::engine()), None);
    scene.assert_installs(&scene.resolve(&right));
}

#[test]
fn a_cut_connection_resumes_under_one_progress_bar() {
    let (scene, server, lock) =
        serve(|request, bytes| Reply::file(request, bytes).cut_after(10_000));
    let mut log = Log::default();
    scene.fetcher().engine(&lock, &mut log).unwrap();
    assert_eq!(
        server.offsets(),
        [0, 10_000, 20_000, 30_000, 40_000, 50_000, 60_000]
    );
    let size = archive::engine().len();
    assert_eq!(
        log.events,
        [
            format!("start godot.zip Some({size})"),
            format!("finish {size}")
        ]
    );
}

#[test]
fn a_stalled_connection_resumes() {
    let (scene, server, lock) = serve(|request, bytes| match request.offset() {
        None => Reply::file(request, bytes).stall_after(5000),
        Some(_) => Reply::file(request, bytes),
    });
    // Many requests are allowed, so that a busy machine cannot use them up.
    let impatient = Limits {
        stall: Duration::from_millis(300),
        fruitless_requests: 50,
        ..limits()
    };
    scene
        .fetcher()
        .with_limits(impatient)
        .engine(&lock, &mut ())
        .unwrap();
    assert_eq!(server.offsets().last(), Some(&5000));
}

#[test]
fn fruitless_retries_end_and_the_next_run_resumes() {
    let (scene, server, lock) = serve(|request, bytes| match request.index {
        0 => Reply::file(request, bytes).cut_after(700),
        1..=4 => Reply::file(request, bytes).cut_after(0),
        _ => Reply::file(request, bytes),
    });
    let mut log = Log::default();
    assert_says(
        scene.fetcher().engine(&lock, &mut log),
        &["cannot download", "/godot.zip"],
    );
    assert_eq!(log.events[1], "finish 700");
    scene.assert_installs(&lock);
    assert_eq!(server.offsets(), [0, 700, 700, 700, 700, 700]);
}

#[test]
fn a_trickle_of_bytes_does_not_retry_for_ever() {
    let (scene, server, lock) = serve(|request, bytes| Reply::file(request, bytes).cut_after(1));
    assert!(matches!(scene.engine(&lock), Err(Error::Connection { .. })));
    assert_eq!(server.requests().len(), 50);
}

#[test]
fn only_statuses_that_may_pass_are_retried() {
    for (status, requests) in [(503, 4), (429, 4), (404, 1), (403, 1), (416, 1), (206, 1)] {
        let (scene, server, lock) = serve(move |_, _| Reply::new(status, PAGE));
        assert_says(scene.engine(&lock), &[&format!("status {status}")]);
        assert_eq!(server.requests().len(), requests, "{status}");
    }
}

#[test]
fn a_server_that_cannot_resume_starts_again() {
    let (scene, server, lock) = serve(|request, bytes| match request.index {
        0 => Reply::new(200, bytes).cut_after(900),
        _ => Reply::new(200, bytes),
    });
    scene.assert_installs(&lock);
    assert_eq!(server.offsets(), [0, 900]);
}

#[test]
fn the_wrong_range_is_not_appended() {
    let (scene, server, lock) = serve(|request, bytes| match request.index {
        0 => Reply::new(200, bytes).cut_after(900),
        1 => Reply::new(206, &bytes[5..])
            .header("Content-Range", "bytes 5-9/10")
            .cut_after(10),
        _ => Reply::file(request, bytes),
    });
    scene.assert_installs(&lock);
    assert_eq!(server.offsets(), [0, 900, 0]);
}

#[test]
fn an_error_page_is_named_and_heals_on_the_next_run() {
    let (scene, _server, lock) = serve(|request, bytes| match request.index {
        0 => Reply::new(200, PAGE).header("Content-Type", "text/html"),
        _ => Reply::file(request, bytes),
    });
    assert_says(scene.engine(&lock), &["wrong checksum", "sign-in page"]);
    assert!(scene.cached().is_empty());
    scene.assert_installs(&lock);
}

#[test]
fn a_bad_start_left_by_an_earlier_run_heals_at_once() {
    for size in [100, 100_000] {
        let (scene, server, lock) = serve(Reply::file);
        let work = scene.slot(&archive::engine(), "work");
        std::fs::create_dir_all(&work).unwrap();
        std::fs::write(work.join("archive"), vec![b'x'; size]).unwrap();
        scene.assert_installs(&lock);
        assert_eq!(server.offsets(), [size, 0]);
    }
}

#[test]
fn a_download_has_a_size_limit() {
    let (scene, _server, lock) = serve(Reply::file);
    let fetcher = scene.fetcher().with_limits(Limits {
        bytes: 1000,
        ..limits()
    });
    assert_says(fetcher.engine(&lock, &mut ()), &["limit of 1000 bytes"]);
    assert!(scene.cached().is_empty());
}

#[test]
fn a_resume_follows_redirects() {
    let (scene, storage, _) = serve(|request, bytes| Reply::file(request, bytes).cut_after(40_000));
    let target = storage.url("/blob");
    let front = Server::new(move |_| Reply::redirect(&target));
    scene.assert_installs(&scene.lock(&front.url("/godot.zip"), &archive::engine()));
    assert_eq!(storage.offsets(), [0, 40_000]);
}

#[test]
fn a_redirect_loop_ends() {
    let (scene, _server, lock) = serve(|_, _| Reply::redirect("/godot.zip"));
    assert_says(scene.engine(&lock), &["redirect"]);
}

#[test]
fn a_missing_local_archive_is_named() {
    let scene = Scene::new();
    assert_says(
        scene.engine(&scene.lock(&scene.url("absent.zip"), b"")),
        &["absent.zip"],
    );
}

#[test]
fn an_empty_answer_is_not_an_engine() {
    let (scene, _server, lock) = serve(|_, _| Reply::new(200, b""));
    assert_says(scene.engine(&lock), &["wrong checksum"]);
}
