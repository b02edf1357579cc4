//! `--coverage` and `--fail-under`. In the sources here, a comment names what runs each line.

use std::collections::BTreeSet;
use std::process::Stdio;

use gdextest_coverage::{Coverage, lcov};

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

const RULES: &str = r#"pub fn rule(number: i32) -> &'static str {
    match number {
        1 => "<script>", // first
        2 => "b", // second
        3 => "c", // third
        4 => "d", // script
        _ => "e", // never
    }
}
"#;

const RUST_LIBRARY: &str = r#"
#[derive(GodotClass)]
#[class(init)]
struct Rules;

#[godot_api]
impl Rules {
    #[func]
    fn rule(number: i32) -> GString {
        covered_rules::rule(number).into()
    }
}

#[cfg(feature = "gdextest")]
#[gdextest::test]
fn inline() {
    Rules::rule(3); // test
}
struct Entry;"#;

const RUST_TESTS: &str = r#"
use covered_rules::rule;
#[gdextest::test] fn first() { rule(1); }
#[gdextest::test] fn crashes() { std::process::abort(); }
#[gdextest::test] fn second() { rule(2); }
#[gdextest::test(timeout = "100ms")] fn hangs() { loop { std::hint::spin_loop(); } }
#[gdextest::test] fn exits() { std::process::exit(0); }
#[gdextest::test(ignore)] fn waits() {
    rule(2);
    let log = std::env::var("PUPPET_LOG").unwrap();
    std::fs::write(&log, "").unwrap();
    while std::fs::exists(&log).unwrap() { std::thread::sleep(std::time::Duration::from_millis(10)); }
}
"#;

/// The rules are in a second crate, which is no member of a workspace.
fn add_rules(project: &Sandbox, folder: &str) {
    let manifest = "[package]\nname = \"covered_rules\"\nedition = \"2024\"\n";
    project.write(&format!("{folder}rules é/Cargo.toml"), manifest);
    project.write(&format!("{folder}rules é/src/lib.rs"), RULES);
    let dependency = "[dependencies]\ncovered_rules = { path = \"rules é\" }\n";
    project.edit(
        &format!("{folder}Cargo.toml"),
        "[dependencies]\n",
        dependency,
    );
    project.edit(
        &format!("{folder}src/lib.rs"),
        "struct Entry;",
        RUST_LIBRARY,
    );
}

#[test]
fn rust_lines_are_counted_in_every_process_and_the_ordinary_build_is_untouched() {
    let mut project = Sandbox::with_tests("covered", RUST_TESTS);
    add_rules(&project, "");
    project.configure(NO_RERUNS);
    let wrapper = "echo \"$@\" >>\"$PUPPET_LOG.rustc\"\nexec \"$@\"";
    project.script("tools/wrapper", wrapper);
    let config = "[build]\nrustc-wrapper = \"tools/wrapper\"\n";
    project.write(".cargo/config.toml", config);
    project.set("LLVM_PROFILE_FILE", "mine.profraw");
    let ordinary = project
        .root
        .join("build/gdextest/cargo/debug/libcovered.so");
    project.test("first").exits(0);

    let failing = project.test("--coverage -j 2 --fail-under 1").exits(1);
    assert_eq!(failing.failed().len(), 3);
    failing
        .says("rules é/src/lib.rs")
        .never_says("Compiling godot");
    assert_eq!(ran(&project), "first second third | never script");
    assert_eq!(
        measured_files(&project),
        ["rules é/src/lib.rs", "src/lib.rs"]
    );
    let log = project.read("../log.rustc");
    let measured = log.lines().filter(|line| line.contains("instrument-cov"));
    let crates = measured.map(|line| line.split(' ').nth(2).unwrap());
    assert_eq!(Vec::from_iter(crates), ["covered_rules", "covered"]);
    let pages = files_of(&project.root.join("build/gdextest/coverage"));
    let page = String::from_utf8_lossy(&pages["files/rules---src-lib-rs.html"]);
    assert!(page.contains("<td>        1 =&gt; &quot;&lt;script&gt;"));

    // Neither the run before nor one at the same time adds to these counts.
    let waits = "test waits --ignored --coverage --no-build --coverage-dir other";
    let mut other = project.engine_command(waits);
    let mut other = other
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the other run", || project.has("../log"));
    project.test("--coverage --isolate first inline").exits(0);
    std::fs::remove_file(project.outside.join("log")).unwrap();
    assert!(other.wait().unwrap().success());
    assert_eq!(ran(&project), "first third | never script second");
    assert_eq!(
        ran_in(&project, "other/lcov.info"),
        "second | first never script third"
    );

    let share = read(&project, TRACEFILE).total().percent();
    let threshold =
        |least: &str| project.test(&format!("--coverage first inline --fail-under {least}"));
    threshold(&share).exits(0);
    threshold("99.5")
        .exits(1)
        .says("--fail-under asks for 99.5%");

    assert!(!has_counters(&ordinary));
    project.test("first").exits(0).never_says("Total");
    assert!(!has_counters(&ordinary));
    assert_no_stray_counts(&project);

    project.write_tests("does not compile");
    project.test("--coverage").exits(2);
    assert!(!project.has(TRACEFILE));
}

fn manifest(entry: &str, library: &str) -> String {
    format!(
        "[configuration]\nentry_symbol = \"{entry}\"\ncompatibility_minimum = 4.5\n[libraries]\nlinux.debug = \"res://{library}\"\n"
    )
}

const GUT_TEST: &str = "extends 'res://addons/gut/test.gd'\n";

#[test]
fn scripts_count_in_a_crates_ordinary_library() {
    let project = Sandbox::empty();
    project.add_crate("rust", "covered_own");
    add_rules(&project, "rust/");
    project.edit(
        "rust/src/lib.rs",
        "#[cfg(feature = \"gdextest\")]\n#[gdextest::test]",
        "#[cfg(test)]",
    );
    project.configure(
        "fixture.project = \"game\"\nsuites.programs = [\"run.gd\"]\nsuites.gut = [\"t\"]",
    );
    project.write("game/project.godot", "config_version=5\n");
    let library = "../rust/target/debug/libcovered_own.so";
    project.write("game/own.gdextension", manifest("gdext_rust_init", library));
    project.add_stand_in("game", "gut");
    let gut = "func test_it():\n\tassert_eq(Rules.rule(1), '<script>')\nfunc test_crashes():\n\tOS.crash('')\n";
    project.write("game/t/test_a.gd", format!("{GUT_TEST}{gut}"));
    project.write(
        "game/run.gd",
        "extends SceneTree\nfunc _init():\n\tRules.rule(2)\n\tquit()\n",
    );
    let suite = "extends GdextestSuite\nfunc test_it():\n\texpect_eq(Rules.rule(4), 'd')\n";
    project.write("game/suite.gd", suite);
    // Only the editor's import runs this.
    project.write(
        "game/addons/tool/plugin.cfg",
        "[plugin]\nname=\"a\"\ndescription=\"\"\nauthor=\"\"\nversion=\"1\"\nscript=\"a.gd\"\n",
    );
    project.write(
        "game/addons/tool/a.gd",
        "@tool\nextends EditorPlugin\nfunc _enter_tree():\n\tRules.rule(3)\n",
    );
    project.write(
        "game/icon.svg",
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"1\" height=\"1\"/>",
    );
    project.write("game/project.godot", "config_version=5\n[editor_plugins]\nenabled=PackedStringArray(\"res://addons/tool/plugin.cfg\")\n");

    let failing = project
        .test("--coverage --no-diagnose")
        .exits(1)
        .says("importing");
    assert_eq!(failing.failed(), ["t/test_a.gd.test_crashes"]);
    assert_eq!(ran(&project), "first script second | never third");

    let mut cargo = project.program("cargo");
    let folder = cargo
        .get_envs()
        .find(|(name, _)| *name == "CARGO_TARGET_DIR");
    let library = std::path::Path::new(folder.unwrap().1.unwrap()).join("debug/libcovered_own.so");
    cargo.args(["build", "--manifest-path", "rust/Cargo.toml"]);
    project.finish(cargo).exits(0);
    assert!(!has_counters(&library));
    assert_no_stray_counts(&project);
}

/// With no bindings, since other flags or another profile would compile `godot` again.
#[test]
fn the_users_flags_wrapper_profile_and_build_script_still_work() {
    let mut project = Sandbox::empty();
    project.configure(
        "fixture.project = \"game\"\nsuites.programs = [\"run.gd\"]\ncargo.profile = \"release\"",
    );
    project.write("game/project.godot", "config_version=5\n");
    project.write(
        "game/own.gdextension",
        manifest("own_init", "../target/release/libbare.so"),
    );
    project.write(
        "game/run.gd",
        "extends SceneTree\nfunc _init():\n\tquit()\n",
    );
    project.write(
        "rules/Cargo.toml",
        "[package]\nname = \"rules\"\nedition = \"2024\"\n",
    );
    project.write("rules/src/lib.rs", RULES);
    project.write(
        "Cargo.toml",
        "[package]\nname = \"bare\"\nedition = \"2024\"\n[lib]\ncrate-type = [\"cdylib\"]\n\
         [dependencies]\nrules.path = \"rules\"\n[build-dependencies]\nrules.path = \"rules\"\n\
         [profile.release]\nstrip = true\n",
    );
    project.write("build.rs", "fn main() { rules::rule(2); }");
    project.write(
        "src/lib.rs",
        "extern \"C\" fn nothing() {}\n#[cfg(all(from_flags, from_wrapper))]\n#[unsafe(no_mangle)]\n\
         extern \"C\" fn own_init(_: usize, _: usize, init: &mut [usize; 4]) -> bool {\n\
         *init = [2, 0, nothing as *const () as usize, nothing as *const () as usize];\n\
         !rules::rule(1).is_empty()\n}\n",
    );
    let wrapper = project.script("../wrapper", "exec \"$@\" --cfg from_wrapper");
    let target = project.root.join("target");
    project
        .set("RUSTC_WRAPPER", &wrapper)
        .set("RUSTFLAGS", "--cfg from_flags");
    project.set("CARGO_TARGET_DIR", target.to_str().unwrap());
    project.test("--coverage").exits(0);
    assert_eq!(ran(&project), "first | never script second third");
    project.test("").exits(0);
    assert!(!has_counters(&target.join("release/libbare.so")));
    assert_no_stray_counts(&project);
}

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

fn cpp_project(config: &str) -> Sandbox {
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
    let empty = project.test("--coverage --fail-under 0").exits(2);
    empty.says("no line of your code was measured");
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
