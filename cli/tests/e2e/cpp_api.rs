//! The C++ SDK's API, through the suites of `examples/cpp`.

use crate::cpp::{example, shell};
use crate::sandbox::snapshot;

#[test]
fn the_example_passes_with_no_warning_under_gcc_and_clang() {
    for compiler in ["g++", "clang++"] {
        let mut project = example();
        let ran = project
            .set("CXX", compiler)
            .set("CXXFLAGS", "-Werror")
            .test("--raw-log ../raw")
            .exits(0);
        assert_eq!(
            ran.json["totals"].to_string(),
            r#"{"crashed":0,"fail":0,"pass":35,"skip":3}"#
        );
        assert_eq!(ran.result("async.flaky_tests_are_retried")["flaky"], true);
        assert!(
            project
                .read("../raw")
                .contains("shutdown\ndown b3\ndown a3\ndown b2")
        );
        ran.says("ignored: needs the new server");
        let list = |arguments: &str| {
            let ran = project.with_engine(&format!("list {arguments}"));
            let listed = ran.exits(0).never_says("Compiling").stdout;
            listed.lines().skip(1).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(
            list("--tag slow"),
            "lifecycle.adapters_get_every_level options.can_be_mixed"
        );
        assert_eq!(
            list("--tag network"),
            "options.can_be_mixed options.stand_among_cases/0 options.stand_among_cases/1"
        );
        // Options that are no tags leave a test the tag of its kind.
        assert_eq!(
            list("--tag unit --filter text.*"),
            "text.has_a_length/empty text.has_a_length/word"
        );
        assert_eq!(
            list("--tag async --filter text.*"),
            "text.outlives_a_wait/long"
        );
    }
}

#[test]
fn each_check_fails_with_its_message() {
    let mut project = example();
    if cfg!(target_os = "linux") {
        // As godot-cpp links. Its streams print no numbers in an engine that has a shared libstdc++.
        project.set("LDFLAGS", "-static-libstdc++");
    }
    project.write(
        ".gdextest.toml",
        "tests.sources = [\"must-fail/*.cpp\"]\nisolate_timeout_sec = 1\n",
    );
    let ran = project.test("-q").exits(1).says("[  PASSED  ] 0 tests.");
    snapshot("cpp_failures", &ran.stdout);
    ran.has_outcomes("examples/cpp/must-fail/outcomes.tsv");
}

#[test]
fn nothing_is_compiled_without_the_define() {
    let project = example();
    project.run("init").exits(0);
    let compile = "c++ -std=c++17 -fno-exceptions -shared -fPIC -Iextern/gdextest/include tests/*.cpp extern/gdextest/src/*.cpp -o release.so";
    shell(&project, &format!("{compile} && nm -C release.so"))
        .exits(0)
        .never_says("gdextest");
}

#[test]
fn wrong_options_do_not_compile() {
    let project = example();
    project.run("init").exits(0);
    project.write(
        "wrong.cpp",
        r#"#include "gdextest/assert.h"
        #include "gdextest/fixture.h"
        struct Plain {};
        GDEX_TEST_T(s, tag, GDEX_TAG("a,b")) {}
        GDEX_TEST_T(s, timeout, GDEX_TIMEOUT_MS(0)) {}
        GDEX_TEST_P(s, no_case, (int), TAG_SLOW) {}
        GDEX_TEST_P(s, quoted, (int), GDEX_CASE("one", 1)) {}
        GDEX_TEST_F(Plain, no_base) {}
        GDEX_TEST(s, near) { GDEX_EXPECT_NEAR(Plain(), Plain(), 1); }"#,
    );
    let compile = "c++ -std=c++20 -fsyntax-only -DGDEXTEST_ENABLED -Iextern/gdextest/include";
    let ran = shell(&project, &format!("{compile} wrong.cpp")).exits(1);
    for reason in [
        "a tag is a string of",
        "a timeout is 1 ms or more",
        "a parameterized test needs a GDEX_CASE",
        "a case's name is one word",
        "a fixture derives from gdextest::TestFixture",
        "GDEX_EXPECT_NEAR compares numbers",
    ] {
        let is_error = |line: &str| line.contains("error") && line.contains(reason);
        assert!(ran.stderr.lines().any(is_error), "{reason}\n{}", ran.stderr);
    }
}
