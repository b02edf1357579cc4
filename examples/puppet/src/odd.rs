use std::io::Write;
use std::time::Duration;

use gdextest::prelude::*;
use godot::classes::FileAccess;

use crate::{log, variable};

#[gdextest::test(ignore)]
fn bytes() {
    std::io::stdout()
        .write_all(b"\xff\xfe\0\x1b[31m]]></x>&\n::error::forged\n[       OK ] forged\nno line end")
        .unwrap();
    fail!("<&\"'>\u{1}\u{ffff}\n::warning::forged 100%");
}

#[gdextest::test(ignore)]
fn flood() {
    println!("the start");
    let (mut out, megabyte) = (
        std::io::stdout().lock(),
        [b"x".repeat(1023), vec![b'\n']].concat().repeat(1024),
    );
    (0..1024).for_each(|_| out.write_all(&megabyte).unwrap());
    println!("the end");
    (0..10_000).for_each(|number| fail!("failure {number}"));
}

#[gdextest::test(ignore)]
async fn waits_for_ever(ctx: &TestContext) {
    ctx.until(|| false).await;
}

#[gdextest::test(ignore)]
async fn awaits_for_ever() {
    std::future::pending::<()>().await;
}

/// Passes only if another process runs `meets` at the same time, with a `user://` of its own.
#[gdextest::test(ignore)]
async fn meets(ctx: &TestContext) {
    let me = std::process::id().to_string();
    FileAccess::open("user://who", godot::classes::file_access::ModeFlags::WRITE)
        .unwrap()
        .store_string(&me);
    log("waiting");
    while std::fs::read_to_string(variable("LOG"))
        .unwrap()
        .matches("waiting")
        .count()
        < 2
    {
        ctx.sleep(Duration::from_millis(10)).await;
    }
    expect_str_eq!(FileAccess::get_file_as_string("user://who"), me);
}
