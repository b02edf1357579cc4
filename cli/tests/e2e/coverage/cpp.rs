//! Coverage of C++, under each builder.

use super::*;

const CPP_RULES: &str = r#"#include "rules.h"
#include "../vendor/twice.h"
int rule(int number) {
    if (number == 1)
        return twice(1); // first
    if (number == 2)
        return half(4); // second
    if (number == 3)
        return 3; // third
    return 0; // never
}
#ifdef GDEXTEST_ENABLED
#include "gdextest/registry.h"
GDEX_TEST(inline_suite, third) {
    rule(3); // test
}
#endif
"#;

const CPP_TESTS: &str = r#"#include <cstdlib>
#include "gdextest/registry.h"
#include "../src/rules.h"
GDEX_TEST(a, first) { rule(1); }
GDEX_TEST(a, crashes) { std::abort(); }
GDEX_TEST(b, second) { rule(2); }
GDEX_TEST(a, hangs) { for (volatile int spins = 0;;) spins = 1; }
GDEX_TEST(a, exits) { std::exit(0); }
"#;

pub fn cpp_project(config: &str) -> Sandbox {
    let project = Sandbox::at("c++ é");
    let header = "int rule(int);\ntemplate <class T> T half(T value) {\n    return value / 2; // header\n}\n";
    project.write("src/rules.h", header);
    project.write("src/rules.cpp", CPP_RULES);
    project.write(
        "vendor/twice.h",
        "inline int twice(int value) { return 2 * value; }\n",
    );
    project.write("tests/suite.cpp", CPP_TESTS);
    project.configure(&format!(
        "tests.sources = [\"tests/*.cpp\", \"src/*.cpp\"]\n{NO_RERUNS}\ntest.isolate_timeout_sec = 1\n{config}"
    ));
    project
}

const CPP_ALL: &str = "first header second third | never";
const CPP_PASSING: &str = "first second third";

#[test]
fn cpp_lines_outlast_a_crash_and_shards_are_merged() {
    let project = cpp_project("");
    project.write("src/gone.cpp", "int gone() { return 1; }\n");
    project.write("src/data.gen.cpp", "int data() { return 1; }\n");
    project.write("tools/left_out.cpp", "int main() {}\n");
    let failing = project.test("--coverage -j 2").exits(1);
    assert_eq!(failing.failed().len(), 3);
    failing.says("leaves out 1 source file of which the library has no line: tools/left_out.cpp");
    assert_eq!(ran(&project), CPP_ALL);
    assert_eq!(
        measured_files(&project),
        ["src/gone.cpp", "src/rules.cpp", "src/rules.h"]
    );

    // It stays on disk, with its object, and is no longer part of the library.
    project.edit(".gdextest.toml", "src/*.cpp", "src/rules.cpp");
    project.with_engine("test --coverage --no-run").exits(0);
    project
        .test("--no-build")
        .exits(2)
        .says("holds no test build");
    let mut shard = Sandbox::at("else where");
    std::fs::remove_dir(&shard.root).unwrap();
    std::fs::rename(&project.root, &shard.root).unwrap();
    for index in 0..2 {
        let line = format!(
            "--coverage --no-build --shard {index}/2 --coverage-dir shard-{index} --json ../{index}.json"
        );
        shard
            .with_engine(&format!("test {CPP_PASSING} {line}"))
            .exits(0);
        assert_ne!(ran_in(&shard, &format!("shard-{index}/lcov.info")), CPP_ALL);
    }
    let merged = shard
        .run("report shard-*/lcov.info ../0.json ../1.json --fail-under 80")
        .exits(0);
    assert!(merged.stdout.starts_with('{') && merged.stderr.contains("src/rules.cpp"));
    assert_eq!(measured_files(&shard), ["src/rules.cpp", "src/rules.h"]);
    let counts = counts(&shard, TRACEFILE);
    assert!(
        counts
            .iter()
            .all(|(word, count)| *count == u64::from(word != "never")),
        "{counts:?}"
    );
    shard
        .run("report shard-*/lcov.info --fail-under 95")
        .exits(1);
    shard.run("report shard-*/lcov.info ../0.json").exits(2);

    shard.set("GCOV", "false");
    shard
        .test("--coverage --no-build")
        .exits(2)
        .says("$GCOV is `false`")
        .never_says("RUN");
}

#[test]
fn clang_under_cmake_is_read_by_llvm_cov() {
    let command =
        "cmake -B out -DCMAKE_CXX_COMPILER=clang++ && cmake --build out -j2 --target tests";
    let project = cpp_project(&format!(
        "build.command = \"{command}\"\nbuild.library = \"out/gdextest/tests.so\""
    ));
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.17)\nproject(a CXX)\ninclude(extern/gdextest/gdextest.cmake)\n\
         gdextest_add_tests(tests SOURCES tests/suite.cpp src/rules.cpp)\n",
    );
    project.run("init").exits(0);
    project
        .test("--coverage --filter=-hangs")
        .exits(1)
        .never_says("leaves out");
    assert_eq!(ran(&project), CPP_ALL);
    project.test(CPP_PASSING).exits(0);
    assert!(!has_counters(&project.root.join("out/gdextest/tests.so")));
    assert_no_stray_counts(&project);
}

/// An extension with no bindings. In each frame it runs the rule that a script has asked for.
const CPP_ENTRY: &str = r#"#include <cstdlib>
#include "rules.h"
struct Init { int level; void *data; void (*up)(void *, int), (*down)(void *, int); };
struct Callbacks { void (*startup)(), (*shutdown)(), (*frame)(); };
using Register = void (*)(void *, const Callbacks *);
static void frame() {
    if (const char *number = getenv("RULE")) rule(atoi(number));
    unsetenv("RULE");
}
extern "C" char own_init(Register (*find)(const char *), void *library, Init *init) {
    static const Callbacks callbacks = {nullptr, nullptr, frame};
    find("register_main_loop_callbacks")(library, &callbacks);
    *init = {2, nullptr, [](void *, int) {}, [](void *, int) {}};
    return 1;
}
"#;

#[test]
fn scripts_count_in_what_scons_builds_and_a_crash_loses_none_of_theirs() {
    let project = cpp_project("");
    std::fs::remove_dir_all(project.root.join("tests")).unwrap();
    project.configure(&format!("fixture.project = \"game\"\n{NO_RERUNS}"));
    project.write("src/rules.cpp", CPP_RULES.split("#ifdef").next().unwrap());
    project.write("src/entry/entry.cpp", CPP_ENTRY);
    project.write("bindings/bindings.cpp", "int bindings() { return 1; }\n");
    project.write("bindings/binding_generator.py", "");
    project.write(
        "SConstruct",
        "env = Environment(CPPPATH=['src'], CCFLAGS=['-fPIC', '-O2'], CPPFLAGS='-DONE -DTWO')\nenv.Append(LIBS=env.Library('bindings/bindings.cpp'))\n\
         Default(env.Install('game/bin', env.SharedLibrary('out/own', ['src/rules.cpp', 'src/entry/entry.cpp'])))\n",
    );
    project.write("game/project.godot", "config_version=5\n");
    project.write(
        "game/own.gdextension",
        manifest("own_init", "bin/libown.so"),
    );
    let ask = |name, number| {
        format!(
            "func test_{name}():\n\tOS.set_environment('RULE', '{number}')\n\tawait ctx.frames(2)\n"
        )
    };
    let crash = "func test_crashes():\n\tOS.crash('')\n";
    let suite = format!(
        "extends GdextestSuite\n{}{crash}{}",
        ask("first", 1),
        ask("second", 2)
    );
    project.write("game/suite.gd", suite);
    project.test("first").exits(0);
    let before = files_of(&project.root);

    let failing = project
        .test("--coverage")
        .exits(1)
        .never_says("bindings.cpp");
    assert_eq!(failing.says("a second run of 2 tests").failed().len(), 1);
    assert_eq!(ran(&project), "first header second | never third");
    let changed = files_of(&project.root)
        .into_iter()
        .filter(|(path, bytes)| before.get(path) != Some(bytes));
    assert_eq!(
        Vec::from_iter(changed.map(|(path, _)| path)),
        [".sconsign.dblite"]
    );
    project.test("first").exits(0).never_says("rules.cpp");

    // Now scripts call the test library.
    project.write("src/rules.cpp", CPP_RULES);
    project.configure(&format!(
        "fixture.project = \"game\"\n{NO_RERUNS}\ntests.sources = [\"src/**/*.cpp\"]"
    ));
    project
        .test("--coverage")
        .exits(1)
        .says("a second run of 3 tests");
    assert_eq!(ran(&project), CPP_ALL);
    assert_no_stray_counts(&project);
}
