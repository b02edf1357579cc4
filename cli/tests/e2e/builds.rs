//! The test build, beside the user's own.

use std::fs;

use crate::sandbox::{GODOT, REPOSITORY, Ran, Sandbox};

fn cargo(project: &Sandbox, line: &str) -> Ran {
    let mut cargo = project.program("cargo");
    cargo.args(line.split(' '));
    project.finish(cargo).exits(0)
}

#[test]
fn the_users_own_library_never_holds_anything_of_ours() {
    let project = Sandbox::with_tests(
        "kept_apart",
        "#[gdextest::test] fn engine_test() {}\n#[test] fn plain_test() {}",
    );
    project.edit(
        "Cargo.toml",
        "[profile.dev]",
        "[profile.release]\npanic = \"abort\"\n[profile.dev]",
    );
    let own = || {
        fs::read(REPOSITORY.join(format!(
            "examples/target/debug/libkept_apart{}",
            std::env::consts::DLL_SUFFIX
        )))
        .unwrap()
    };
    let holds_ours = |library: &[u8]| String::from_utf8_lossy(library).contains("GdextestTable");
    cargo(&project, "build");
    let before = own();
    project
        .test("")
        .exits(0)
        .says("Compiling kept_apart")
        .never_says("Compiling godot");
    assert!(own() == before && !holds_ours(&before));
    assert!(holds_ours(
        &fs::read(project.root.join(format!(
            "build/gdextest/project/addons/gdextest/bin/tests{}",
            std::env::consts::DLL_SUFFIX
        )))
        .unwrap()
    ));
    cargo(&project, "build");
    assert!(!holds_ours(&own()));
    project.test("").exits(0).says("tests.engine_test");
    cargo(&project, "test --lib --features gdextest").says("1 passed");
}

#[test]
fn cargo_has_the_last_word_on_what_is_fresh() {
    let mut project = Sandbox::with_tests(
        "from_env",
        "#[gdextest::test] fn word() { expect_eq!(env!(\"WORD\"), \"old\") }",
    );
    project.set("WORD", "old").test("").exits(0);
    project.test("").exits(0).never_says("Compiling from_env");
    // No file has changed, so the engine is started early on the old library.
    project
        .set("WORD", "new")
        .test("")
        .exits(1)
        .says("left: \"new\"");
}

#[test]
fn a_library_with_no_tests_is_exit_2() {
    let project = Sandbox::with_tests("untested", "");
    project.test("").exits(2).says("the project has no tests");
    project.write("src/tests.rs", "");
    project.test("").exits(2).says("the project has no tests");
    project.run("doctor").exits(2).says("[!!] sources:");
    project.write("src/lib.rs", "");
    project
        .test("")
        .exits(2)
        .says("needs a `#[gdextension]` entry");
}

#[test]
fn an_sdk_of_another_version_is_a_clear_error() {
    let suite = "#[derive(GodotClass)] #[class(no_init, base = Object)] struct GdextestSuite {}\n\
                 #[godot_api] impl GdextestSuite { #[func] fn table() -> i64 { &999_u32 as *const u32 as i64 } }";
    let project = Sandbox::with_tests("mismatched", "");
    project.write("src/tests.rs", format!("use godot::prelude::*;\n{suite}"));
    project
        .test("")
        .exits(2)
        .says("speaks ABI version 999")
        .says("gdextest init");
}

#[test]
fn misuse_of_the_macros_is_a_helpful_compile_error() {
    let misuses = [
        (
            "#[gdextest::test(tag(a))] fn a() {}",
            "cannot read `tag` here; the options are: tags(a, b), timeout",
        ),
        (
            "#[gdextest::test(timeout = 5)] fn b() {}",
            "as in \"500ms\", \"5s\" or \"2m\"",
        ),
        ("#[gdextest::test(allow(all))] fn c() {}", "`allow` takes"),
        ("#[gdextest::test] struct D;", "belongs on a function"),
        ("#[gdextest::test] fn e<T>() {}", "cannot be generic"),
        ("#[gdextest::test] fn f(n: i32) {}", "with `cases(..)`"),
        (
            "#[gdextest::test] fn g(ctx: TestContext) {}",
            "take the context by reference",
        ),
        (
            "#[gdextest::test] #[should_panic] fn h() {}",
            "write this as an option",
        ),
        (
            "#[should_panic] #[gdextest::test] fn h2() {}",
            "write this as an option",
        ),
        (
            "#[gdextest::test] fn i() -> bool { false }",
            "a test returns `()` or `Result<(), E>`, not `bool`",
        ),
        (
            "#[gdextest::test(cases(x(1), x(2)))] fn j(n: i32) {}",
            "two cases are named `x`",
        ),
        (
            "#[gdextest::after_each] async fn k() {}",
            "only a `before_each` hook may be `async`",
        ),
        (
            "#[gdextest::before_run] fn l(ctx: &TestContext) {}",
            "has no `ctx`",
        ),
    ];
    let project = Sandbox::with_tests("misused", &misuses.map(|(code, _)| code).join("\n"));
    let ran = project.test("").exits(2);
    for (line, (code, message)) in (2..).zip(misuses) {
        let named = |error: &str| {
            error.contains(message) && error.contains(&format!("src/tests.rs:{line}:"))
        };
        assert!(
            ran.stderr.split("\nerror").any(named),
            "{code}\n{}",
            ran.stderr
        );
    }
}

#[test]
fn a_copied_build_folder_runs_anywhere_with_no_compiler() {
    let project = Sandbox::with_tests("copied", "#[gdextest::test] fn runs() {}");
    project
        .run(&format!("test --no-build --godot '{}'", *GODOT))
        .exits(2)
        .says("holds no test build");
    project.with_engine("test --no-run").exits(0);
    let mut elsewhere = Sandbox::at("another path");
    elsewhere.copy_in(&project.root.join("build/gdextest"), "build/gdextest");
    drop(project);
    elsewhere
        .set("PATH", "/nowhere")
        .test("--no-build")
        .exits(0)
        .says("[       OK ] tests.runs");
}

/// Generating bindings takes minutes, so a stand-in for the `godot` crate shows what its build script is given.
#[test]
fn api_custom_is_given_the_engine_in_use() {
    let project = Sandbox::empty();
    project.add_crate(".", "custom_api");
    project.edit(
        "Cargo.toml",
        "version = \"0.5\", features = [\"api-4-5\"] }",
        "path = \"godot\", features = [\"api-custom\"] }\n[features]\ngdextest = []",
    );
    project.write("godot/Cargo.toml", "[package]\nname = \"godot\"\nversion = \"0.5.9\"\nedition = \"2024\"\n[features]\napi-custom = []\n");
    project.write(
        "godot/src/lib.rs",
        "compile_error!(concat!(\"given \", env!(\"GDRUST_GODOT_BIN\")));",
    );
    project.test("").exits(2).says("given GODOT");
}
