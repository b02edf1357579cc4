//! From a new crate and an empty cache to a verdict.

use sha2::{Digest, Sha256};

use crate::sandbox::Sandbox;
use crate::server::{Server, real_engine_archive};

const TESTS: &str = r#"
use gdextest::prelude::*;
#[gdextest::test] fn passes() { assert_eq!(Vector2::ONE.x, 1.0); }
#[gdextest::test] fn panics() { assert_eq!(1, 2, "on purpose"); }
#[gdextest::test] fn segfaults() { unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(1) } }
#[gdextest::test] fn aborts() { std::process::abort() }
#[gdextest::test] fn exits() { std::process::exit(0) }
#[gdextest::test] fn quits(ctx: &TestContext) { ctx.tree().quit(); }
#[gdextest::test(timeout = "200ms")] fn loops() { loop {} }
#[gdextest::test(timeout = "200ms")] async fn never_resumes() { std::future::pending::<()>().await }
#[gdextest::test] async fn passes_last(ctx: &TestContext) { ctx.frames(2).await; }
"#;

#[test]
fn init_and_test_with_no_godot_installed() {
    let archive = real_engine_archive();
    let checksum = hex::encode(Sha256::digest(&archive));
    let server = Server::start([("/godot.tar.gz".to_owned(), archive)].into());
    let mut project = Sandbox::at("my gäme");
    project.add_crate(".", "first_run");
    project
        .set("GODOT", "/no/such/engine")
        .run("init")
        .exits(0)
        .says("wrote gdextest.lock for Godot 4.5.2");
    let pin = format!(
        "url = \"{}/godot.tar.gz\"\nsha256 = \"{checksum}\"\nexecutable = \"engine/godot\"",
        server.url
    );
    project.edit(".gdextest.toml", "version = \"4.5.2\"", &pin);

    let first = project
        .run("test")
        .exits(0)
        .says("downloading")
        .says("Compiling first_run")
        .says("pinned by its checksum");
    first
        .says("[       OK ] engine_tests.a_node_enters_the_tree")
        .never_says("Godot Engine v");
    assert_eq!(server.take_requests(), ["/godot.tar.gz"]);
    assert!(project.read("gdextest.lock").contains(&checksum));

    project.write("src/engine_tests.rs", TESTS);
    let second = project.run("test --locked --json ../results.json").exits(1);
    let expected = "passes pass,panics fail,segfaults crashed,aborts crashed,exits crashed,quits crashed,loops fail,never_resumes fail,passes_last pass";
    assert_eq!(
        second.outcomes().join(",").replace("engine_tests.", ""),
        expected
    );
    assert_eq!(
        second.json["totals"].to_string(),
        r#"{"crashed":4,"fail":7,"pass":2,"skip":0}"#
    );
    assert_eq!(second.json["run"]["engine"]["pinned"], true);
    second.says("src/engine_tests.rs:4: assertion `left == right` failed: on purpose");
    assert!(server.take_requests().is_empty());
    project.run("doctor").exits(0).says("pinned and verified");
}
