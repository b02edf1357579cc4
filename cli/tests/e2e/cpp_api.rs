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
            r#"{"crashed":0,"fail":0,"pass":15,"skip":1}"#
        );
        assert_eq!(ran.result("async.flaky_tests_are_retried")["flaky"], true);
        assert!(
            project
                .read("../raw")
                .contains("shutdown\ndown b3\ndown a3\ndown b2")
        );
        let slow = project
            .with_engine("list --tag slow")
            .exits(0)
            .never_says("Compiling");
        assert_eq!(
            slow.stdout.lines().last(),
            Some("lifecycle.adapters_get_every_level")
        );
    }
}

#[test]
fn each_check_fails_with_its_message() {
    let project = example();
    project.write(
        ".gdextest.toml",
        "tests.sources = [\"must-fail/*.cpp\"]\nisolate_timeout_sec = 1\n",
    );
    snapshot(
        "cpp_failures",
        &project
            .test("-q")
            .exits(1)
            .says("[  PASSED  ] 0 tests.")
            .stdout,
    );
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
