//! `report` knows whether shards tested the same thing, wherever they were built.

use crate::cpp::SMOKE;
use crate::sandbox::{Ran, Sandbox, files_of};

/// Writes into the project, as a CI job does.
fn shard(project: &Sandbox, index: u32, arguments: &str) -> String {
    let line = format!(
        "test --shard {index}/2 --json s{index}.json --junit s{index}.xml --html s{index}.html {arguments}"
    );
    project.with_engine(&line).exits(0);
    project.read(&format!("s{index}.json"))
}

fn merge(shards: &[&str]) -> Ran {
    let folder = Sandbox::empty();
    for (index, json) in shards.iter().enumerate() {
        folder.write(&format!("{index}.json"), json);
    }
    folder.run("report '*.json'")
}

fn crlf_checkout(project: &Sandbox) -> Sandbox {
    let checkout = Sandbox::at("else where/deeper");
    for (path, bytes) in files_of(&project.root) {
        if let Ok(text) = String::from_utf8(bytes) {
            checkout.write(&path, text.replace('\n', "\r\n"));
        }
    }
    checkout
}

#[track_caller]
fn is_other_code(first: &str, project: &Sandbox) {
    merge(&[first, &shard(project, 1, "")])
        .exits(2)
        .says("other sources or build flags");
}

#[test]
fn cpp_shards_must_share_headers_and_flags_under_every_builder() {
    let command = "build.command = 'c++ -std=c++20 -shared -fPIC -DGDEXTEST_ENABLED \"-I$gdextest_FRAMEWORK_DIR/include\" \
                   tests/smoke.cpp \"$gdextest_FRAMEWORK_DIR/src/gdextest.cpp\" -o tests.so'\nbuild.library = \"tests.so\"";
    let sconstruct = "import os\nenv = Environment(LINKFLAGS=os.environ.get('LDFLAGS', ''))\n";
    for (file, text) in [
        (".gdextest.toml", ""),
        (".gdextest.toml", command),
        ("SConstruct", sconstruct),
    ] {
        let project = Sandbox::empty();
        project.write(file, text);
        project.write("tests/smoke.cpp", format!("#include \"value.h\"\n{SMOKE}"));
        project.write("tests/value.h", "#define VALUE 1\n");
        let mut elsewhere = crlf_checkout(&project);
        let first = shard(&project, 0, "--reproducible");
        assert_eq!(shard(&elsewhere, 0, "--reproducible"), first);
        merge(&[&first, &shard(&elsewhere, 1, "")]).exits(0);
        is_other_code(&first, elsewhere.set("LDFLAGS", "-lm"));
        project.edit("tests/value.h", "1", "2");
        is_other_code(&first, &project);
    }
}

#[test]
fn rust_shards_must_share_dependencies_features_and_variables() {
    let mut project = Sandbox::with_tests(
        "sharded",
        "#[gdextest::test] fn runs() { option_env!(\"WORD\"); }",
    );
    project.edit(
        "Cargo.toml",
        "[dependencies]\n",
        "[features]\nextra = []\n[dependencies]\nrules = { path = \"rules\" }\n",
    );
    project.write(
        "rules/Cargo.toml",
        "[package]\nname = \"rules\"\nedition = \"2024\"\n",
    );
    project.write("rules/src/lib.rs", "pub const LIVES: u8 = 3;\n");
    let elsewhere = crlf_checkout(&project);
    let first = shard(&project, 0, "");
    is_other_code(&first, project.set("WORD", "other"));

    merge(&[&first, &shard(&elsewhere, 1, "")]).exits(0);
    elsewhere.configure("cargo.features = [\"extra\"]");
    is_other_code(&first, &elsewhere);
    elsewhere.configure("");
    elsewhere.edit("rules/src/lib.rs", "3", "4");
    // The library that was carried here decides, and not the sources beside it.
    elsewhere.with_engine("test --no-run").exits(0);
    elsewhere.edit("rules/src/lib.rs", "4", "3");
    merge(&[&first, &shard(&elsewhere, 1, "--no-build")])
        .exits(2)
        .says("other sources");
}

#[test]
fn shards_must_share_the_fixture_and_the_checks() {
    let project = Sandbox::puppet("fixture.project = \".\"");
    project.write("project.godot", "config_version=5\n");
    project.write("level.txt", "one\n");
    let second = |project: &Sandbox| shard(project, 1, "--tag basic");
    let first = shard(&project, 0, "--tag basic");
    project.write("level.txt", "one\r\n");
    merge(&[&first, &second(&project)]).exits(0);
    project.write("level.txt", "two\n");
    merge(&[&first, &second(&project)])
        .exits(2)
        .says("another fixture");

    let project = Sandbox::puppet("");
    let first = shard(&project, 0, "--tag basic");
    project.configure("checks.leaks = \"ignore\"");
    let lax = second(&project);
    merge(&[&first, &lax]).exits(2).says("other `checks`");

    let mut stored: serde_json::Value = serde_json::from_str(&first).unwrap();
    for key in ["source_digest", "checks"] {
        stored["run"].as_object_mut().unwrap().remove(key).unwrap();
    }
    merge(&[&stored.to_string(), &lax]).exits(0);
}
