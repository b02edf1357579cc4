//! `gdextest report`.

use crate::sandbox::{REPOSITORY, Sandbox, snapshot};

/// As the C++ gdextest writes them.
const ORIGINAL: &str = r#"{"totals":{"pass":1,"fail":1,"skip":0,"crashed":1},"results":[{"suite":"s","name":"a","status":"pass","duration_ms":3,"retries":2,"failures":[]},{"suite":"s","name":"b","status":"crashed","duration_ms":0,"retries":0,"failures":[]}]}"#;

#[test]
fn shards_must_make_one_whole_run() {
    let mut project = Sandbox::puppet("");
    let shard = |project: &Sandbox, file: &str, arguments: &str| {
        project
            .with_engine(&format!("test --json {file} {arguments}"))
            .code
    };
    assert_eq!(
        shard(&project, "0.json", "--tag basic --shard 0/2")
            + shard(&project, "1.json", "--tag basic --shard 1/2"),
        0
    );
    snapshot(
        "merged",
        &project
            .run("report 0.json 1.json --console --json all.out --junit all.xml")
            .exits(0)
            .stdout,
    );
    project.run("report all.out").exits(0);

    project
        .run("report 0.json --json part.out")
        .exits(2)
        .says("shard 1/2 is missing");
    assert!(project.read("part.out").contains("\"fail\": 1"));
    project
        .run("report 0.json 1.json 0.json")
        .exits(2)
        .says("shard 0/2 is repeated");
    shard(&project, "other.out", "--filter first --shard 1/2");
    project
        .run("report 0.json other.out")
        .exits(2)
        .says("different plan");
    project.write("cut.out", &project.read("1.json")[..200]);
    project
        .run("report 0.json cut.out --json all.out")
        .exits(2)
        .says("cut.out is not a whole result file");
    assert!(!project.has("all.out"));
    project
        .run("report 0.json absent.json")
        .exits(2)
        .says("absent.json");
    project
        .run("report 'x*.json'")
        .exits(2)
        .says("no file matches");
    project
        .run("report '?.json' --json 1.json")
        .exits(2)
        .says("both an input and an output");

    shard(
        project.set("PUPPET_SHUTDOWN", "crash"),
        "1.json",
        "--tag basic --shard 1/2",
    );
    project
        .run("report '?.json' --junit all.xml")
        .exits(1)
        .says("during shutdown");
    assert!(project.read("all.xml").contains("during shutdown"));
    shard(
        project.set("PUPPET_STARTUP", "crash"),
        "1.json",
        "--tag basic --shard 1/2",
    );
    project
        .run("report '?.json'")
        .exits(2)
        .says("during start-up")
        .says("1.json is cut off");
}

#[test]
fn files_of_the_original_are_merged_unchecked() {
    let project = Sandbox::empty();
    project.write("a.json", format!("\u{feff}{ORIGINAL}\r\n"));
    project.write("b.json", ORIGINAL.replace("\"s\"", "\"t\""));
    project
        .run("report a.json b.json --junit r.xml")
        .exits(1)
        .says("completeness is unchecked")
        .says("\"crashed\": 2");
    assert!(
        project
            .read("r.xml")
            .contains("<failure message=\"test failed\">")
    );
    project
        .run("report a.json a.json")
        .exits(2)
        .says("repeats 2 tests");
}

#[test]
fn stored_results_of_format_1_open_whole() {
    let project = Sandbox::empty();
    let stored =
        std::fs::read_to_string(REPOSITORY.join("cli/tests/stored/results-1.json")).unwrap();
    project.write("r.json", &stored);
    let parse = |json: &str| serde_json::from_str::<serde_json::Value>(json).unwrap();
    assert_eq!(
        parse(&project.run("report r.json").exits(1).stdout),
        parse(&stored)
    );
    project.edit("r.json", "\"format\": 1", "\"format\": 2");
    project
        .run("report r.json")
        .exits(2)
        .says("needs a newer gdextest");
}
