//! No output flag costs a file that is not such an output.

use crate::sandbox::{Sandbox, files_of};

const ORIGINAL: &str = r#"{"totals":{"pass":1,"fail":0,"skip":0,"crashed":0},"results":[{"suite":"s","name":"a","status":"pass"}]}"#;

#[test]
fn other_files_are_refused_before_anything_is_touched() {
    let project = Sandbox::puppet("");
    project.write("earlier.json", ORIGINAL);
    project.write("mine.json", r#"{"tests": ["a"], "results": []}"#);
    project.write(
        "theirs.xml",
        r#"<testsuites><testsuite name="pytest"/></testsuites>"#,
    );
    project.write("notes.md", "Godot Engine v4.5.stable crashed\n");
    project.write("src/empty.rs", "");
    project.write("index.html", "<!DOCTYPE html>\n<html lang=\"en\">");
    let before = files_of(&project.root);
    for file in [
        "mine.json",
        "theirs.xml",
        "notes.md",
        "index.html",
        "src/empty.rs",
        "src",
    ] {
        for flag in [
            "test --json=",
            "test --json earlier.json --junit=",
            "test --json earlier.json --raw-log=",
            "test --json earlier.json --html=",
            "test --gdextest-json=",
            "test --gdextest-report-path=",
            "list --json=",
            "report earlier.json --json=",
            "report earlier.json --junit=",
            "report earlier.json --html=",
            "web test --html=",
            "web test --json=",
            "web test --junit=",
        ] {
            let ran = project.run(&format!("{flag}{file}")).exits(2);
            ran.says(&format!("{file} is not a")).says("hint: ");
        }
    }
    project
        .run("test --junit earlier.json")
        .exits(2)
        .says("is not a JUnit");
    for line in [
        "test --json new --junit ./new",
        "test --json new --html ./new",
        "test --json earlier.json --gdextest-json=src/../earlier.json",
    ] {
        project.run(line).exits(2).says("name the same file");
    }
    assert!(files_of(&project.root) == before);

    project.configure("test.raw_log = \"mine.json\"");
    for command in ["test", "list"] {
        project
            .with_engine(command)
            .exits(2)
            .says("is not a raw log");
    }
    assert_eq!(project.read("mine.json").as_bytes(), before["mine.json"]);
}

#[test]
fn earlier_outputs_empty_files_links_and_devices_are_written() {
    let project = Sandbox::puppet("");
    project.write("r.json", &ORIGINAL[..40]);
    std::os::unix::fs::symlink("r.json", project.root.join("link.json")).unwrap();
    project.write("r.xml", "");
    project.write(
        "raw",
        "an extension spoke first\nGodot Engine v4.5.stable.official\n",
    );
    for _ in 0..2 {
        project
            .with_engine("test first.one --json link.json --junit r.xml --raw-log raw")
            .exits(0);
        project
            .with_engine("list first.one --json list.json")
            .exits(0);
        project
            .run("report r.json --json all.json --junit r.xml")
            .exits(0);
    }
    for file in ["r.json", "r.xml", "list.json", "all.json"] {
        assert!(project.read(file).contains("first"), "{file}");
    }
    assert!(!project.read("raw").contains("spoke first"));
    project
        .with_engine("test first.one --json /dev/stdout --junit /dev/stdout")
        .exits(0)
        .says("<testsuites");
}

#[test]
fn a_raw_log_with_no_banner_is_replaced_too() {
    let project = Sandbox::puppet("fixture.project = \"godot\"");
    project.write(
        "godot/project.godot",
        "[application]\nrun/print_header=false\n",
    );
    for _ in 0..2 {
        project.test("show.environment --raw-log raw").exits(0);
        let log = project.read("raw");
        assert!(
            log.contains("en_US") && !log.contains("Godot Engine v"),
            "{log}"
        );
    }
}

#[test]
fn a_shard_is_never_the_output_of_a_merge() {
    let project = Sandbox::puppet("");
    for (index, name) in ["left", "right"].iter().enumerate() {
        let line = format!("test --tag basic --shard {index}/2 --json {name}.json");
        project.with_engine(&line).exits(0);
        project.write(&format!("old-{name}.json"), ORIGINAL);
    }
    let before = files_of(&project.root);
    for files in ["left.json right.json", "old-left.json old-right.json"] {
        project
            .run(&format!("report --json {files}"))
            .exits(2)
            .says("holds the results of a shard");
    }
    assert!(files_of(&project.root) == before);
}

#[test]
fn an_optional_value_swallows_no_filter() {
    let project = Sandbox::puppet("");
    for word in ["first", "first.one", "random/b"] {
        project
            .with_engine(&format!("list --json {word}"))
            .exits(2)
            .says("a file or a filter");
        assert!(!project.has(word));
    }
    for word in ["first", "2d"] {
        project
            .with_engine(&format!("list --shuffle {word}"))
            .exits(2)
            .says("put it before --shuffle");
    }
    project
        .with_engine("list --json=plain --shuffle 7")
        .exits(0);
    assert!(project.read("plain").contains("first"));
}

#[test]
fn an_out_folder_loses_only_what_was_written_to_it() {
    let project = Sandbox::puppet("fixture.assets = [\"data\"]");
    project.write("data/kept.txt", "");
    project.write("data/gone.txt", "");
    project.with_engine("fixture --out out").exits(0);
    std::fs::remove_file(project.root.join("data/gone.txt")).unwrap();
    project.write("out/.godot/uid_cache.bin", "");
    project.with_engine("fixture --out out").exits(0);
    assert!(!project.has("out/data/gone.txt"));

    project.write("out/data/mine.gd", "precious");
    project
        .with_engine("fixture --out out")
        .exits(2)
        .says("out/data/mine.gd");
    assert_eq!(project.read("out/data/mine.gd"), "precious");
    project
        .with_engine("fixture --out build/gdextest")
        .exits(2)
        .says("did not write");
    assert!(project.has("build/gdextest/build.json"));
}
