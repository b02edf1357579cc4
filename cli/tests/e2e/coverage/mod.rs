//! `--coverage` and `--fail-under`. In the sources here, a comment names what runs each line.

mod cpp;
mod rust;

use std::collections::BTreeSet;
use std::process::Stdio;

use gdextest_coverage::{Coverage, lcov};

use self::cpp::cpp_project;
use crate::html::Page;
use crate::sandbox::{Sandbox, files_of, wait_until};

const TRACEFILE: &str = "build/gdextest/coverage/lcov.info";
/// After a crash, the tests before it would run again to be checked for leaks, and so hide lost counts.
const NO_RERUNS: &str = "test.diagnose = false\nchecks.leaks = \"ignore\"";

fn read(project: &Sandbox, tracefile: &str) -> Coverage {
    lcov::read(&project.read(tracefile)).unwrap()
}

/// Each comment of a measured line, with that line's count.
fn counts(project: &Sandbox, tracefile: &str) -> Vec<(String, u64)> {
    let mut found = Vec::new();
    for (file, lines) in read(project, tracefile).files() {
        for (number, line) in (1..).zip(project.read(file).lines()) {
            let comment = line.split_once("// ").map(|(_, word)| word.to_owned());
            found.extend(comment.zip(lines.get(&number).copied()));
        }
    }
    found.sort();
    found
}

/// The comments of the lines that ran, then `|`, then those of the lines that did not.
fn ran_in(project: &Sandbox, tracefile: &str) -> String {
    let counts = counts(project, tracefile);
    let words = |has_run| {
        let chosen = counts.iter().filter(|(_, count)| (*count > 0) == has_run);
        Vec::from_iter(chosen.map(|(word, _)| word.as_str())).join(" ")
    };
    format!("{} | {}", words(true), words(false))
}

fn ran(project: &Sandbox) -> String {
    ran_in(project, TRACEFILE)
}

fn measured_files(project: &Sandbox) -> Vec<String> {
    read(project, TRACEFILE).files().keys().cloned().collect()
}

fn manifest(entry: &str, library: &str) -> String {
    format!(
        "[configuration]\nentry_symbol = \"{entry}\"\ncompatibility_minimum = 4.5\n[libraries]\nlinux.debug = \"res://{library}\"\n"
    )
}

fn has_counters(library: &std::path::Path) -> bool {
    let bytes = std::fs::read(library).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    text.contains("LLVM_PROFILE_FILE") || text.contains(".gcda")
}

fn assert_no_stray_counts(project: &Sandbox) {
    let entries = walkdir::WalkDir::new(&project.outside).into_iter();
    let mut files = entries.map(|entry| entry.unwrap().into_path());
    let is_counts = |file: &std::path::PathBuf| {
        (file.extension()).is_some_and(|end| end == "profraw" || end == "gcda")
    };
    assert_eq!(files.find(is_counts), None);
}

#[test]
fn what_cannot_be_measured_is_refused_before_anything_is_compiled() {
    let mut project = cpp_project("");
    project
        .test("--fail-under 50")
        .exits(2)
        .says("--fail-under needs --coverage");
    project
        .test("--coverage --fail-under 101")
        .exits(2)
        .says("from 0 to 100");
    project
        .test("--coverage --no-run --fail-under 1")
        .exits(2)
        .says("only builds");
    project.test("--coverage --coverage-dir src").exits(2);
    let compiler = project.script("../c++", "echo 'g++ (GCC) 99.1.0'");
    project.set("CXX", &compiler);
    let missing = project.test("--coverage").exits(2).never_says("Compiling");
    missing
        .says("needs the gcov of GCC 99")
        .says("apt install gcc-99");
    project
        .with_engine("doctor")
        .exits(0)
        .says("apt install gcc-99");
    project.env.remove("CXX");

    project.configure(
        "build.command = \"c++ -shared -fPIC src/rules.cpp -o a.so\"\nbuild.library = \"a.so\"",
    );
    project.test("--coverage").exits(2).says("no counters");
    project.configure("consumer_extension.library = \"a.so\"\nbuild.command = \"false\"\nbuild.library = \"a.so\"");
    project
        .test("--coverage")
        .exits(2)
        .says("cannot add counters to the consumer");

    let game = Sandbox::game("suites.programs = [\"run.gd\"]");
    game.write("run.gd", "extends SceneTree\n");
    game.test("--coverage").exits(2).says("builds neither");
    game.configure("suites.programs = [\"run.gd\"]\nbuild.command = \"false\"");
    game.test("--coverage")
        .exits(2)
        .says("`build.command` makes");
}

#[test]
fn a_library_of_tests_alone_is_never_green() {
    let project = Sandbox::empty();
    project.write("tests/smoke.cpp", crate::cpp::SMOKE);
    let empty = project
        .test("--coverage --fail-under 0 --html r.html")
        .exits(2);
    empty.says("no line of your code was measured");
    Page::read(&project, "r.html").has_verdict("red", "Error", 2);
}

#[test]
fn bad_tracefiles_are_not_merged_and_other_files_are_not_shown() {
    let project = Sandbox::empty();
    let secret = project.outside.join("secret");
    project.write("../secret", "hidden words");
    let record = |line| {
        format!(
            "SF:{}\nDA:{line},1\nend_of_record\nSF:../secret\nDA:1,1\nend_of_record\n",
            secret.display()
        )
    };
    project.write("a.info", record(1));
    project.write("b.info", record(2));
    project.write("cut.info", "SF:a\nDA:1,1\n");
    project.write("empty.info", "");
    project.run("report a.info --fail-under 100").exits(0);
    let pages = files_of(&project.root.join("build/gdextest/coverage"));
    let texts: BTreeSet<_> = pages
        .values()
        .map(|page| String::from_utf8_lossy(page))
        .collect();
    assert!(!texts.iter().any(|text| text.contains("hidden words")));
    for (arguments, reason) in [
        ("a.info b.info", "b.info is from another build"),
        ("a.info cut.info", "ends in the middle"),
        ("empty.info --fail-under 0", "counts no line"),
        ("none-*.info", "no file matches"),
        ("a.json --fail-under 1", "needs an lcov file"),
        ("a.info --junit a.xml", "need result files"),
    ] {
        project
            .run(&format!("report {arguments}"))
            .exits(2)
            .says(reason);
        assert!(!project.has(TRACEFILE));
    }
}
