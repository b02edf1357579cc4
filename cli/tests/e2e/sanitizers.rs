//! `--sanitize`, through each of the three ways to build C++.
#![cfg(target_os = "linux")]

use crate::cpp_debug::{CMAKE_CONFIG, cmake_lists};
use crate::ran::place;
use crate::sandbox::Sandbox;

const SOURCE: &str = include_str!("faults/memory.cpp");

fn finds_each_fault(project: &Sandbox) {
    project.write("tests/memory.cpp", SOURCE);
    let ran = project
        .test("--no-diagnose --sanitize address,undefined")
        .exits(1);
    ran.points_at_marks("tests/memory.cpp", SOURCE);
    assert_eq!(ran.json["totals"]["pass"], 1, "{}", ran.stdout);
    let id = "s.freed_by_the_engines_function";
    assert_eq!(
        ran.failures(id),
        "sanitizer: AddressSanitizer: heap-use-after-free, by a write of size 4"
    );
    let freed = SOURCE
        .lines()
        .position(|line| line.ends_with("freed here"))
        .unwrap()
        + 1;
    assert_eq!(
        place(&ran.result(id)["failures"][0]["freed_at"]),
        format!("tests/memory.cpp:{freed}")
    );
    assert_eq!(ran.stack("s.an_overflow"), ["next", "s.an_overflow"]);
}

#[test]
fn with_the_compiler_alone_and_apart_from_the_ordinary_build() {
    let mut project = Sandbox::at("c++ é");
    finds_each_fault(project.set("CXX", "clang++"));
    project
        .test("--no-build")
        .exits(2)
        .says("holds no test build");
}

#[test]
fn with_scons() {
    let project = Sandbox::empty();
    project.write(
        "SConstruct",
        "env = Environment(CCFLAGS='-O3 -fPIC', LINKFLAGS=['-s', '-static-libstdc++'])\n",
    );
    finds_each_fault(&project);
}

#[test]
fn with_cmake() {
    let mut project = Sandbox::at("my gamé");
    project.write("CMakeLists.txt", cmake_lists("tests/memory.cpp"));
    project.configure(CMAKE_CONFIG);
    finds_each_fault(project.set("CXX", "clang++"));
    project.edit(
        ".gdextest.toml",
        "cmake -B out -DCMAKE_BUILD_TYPE=Release && ",
        "",
    );
    project
        .test("an_overflow")
        .exits(0)
        .never_says("Configuring");
}

#[test]
fn a_run_with_no_sanitizer_in_it_is_refused() {
    let project = Sandbox::empty();
    project.write("plain.c", "int plain_init(void) { return 1; }\n");
    project.configure(
        "build.command = \"cc -shared plain.c -o plain.so\"\nbuild.library = \"plain.so\"",
    );
    project
        .test("--sanitize undefined")
        .exits(2)
        .says("built without -fsanitize=undefined");
    let rust = Sandbox::with_tests("unsanitized", "");
    rust.test("--sanitize address")
        .exits(2)
        .says("works on tests in C++");
}
