//! Projects with no test in Rust or C++, whose ordinary library is built by their own build.

use crate::sandbox::{Sandbox, files_of};

fn manifest(entry: &str, library: &str) -> String {
    format!(
        "[configuration]\nentry_symbol = \"{entry}\"\ncompatibility_minimum = 4.5\n[libraries]\nlinux.debug = \"res://{library}\"\nmacos.debug = \"res://{library}\"\n"
    )
}

/// An extension with no bindings, which leaves a number in the environment.
const SOURCE: &str = r#"#include <cstdlib>
struct Initialization { int level; void *data; void (*begin)(void *, int); void (*end)(void *, int); };
static void nothing(void *, int) {}
extern "C" unsigned char mine_init(void *, void *, Initialization *initialization) {
    *initialization = { 2, nullptr, nothing, nothing };
    return setenv("ANSWER", "42", 1) == 0;
}
"#;

fn cpp_project(library: &str, config: &str) -> Sandbox {
    let project = Sandbox::empty();
    project.configure(&format!(
        "fixture.project = \"game\"\nsuites.programs = [\"run.gd\"]\n{config}"
    ));
    project.write("mine.cpp", SOURCE);
    project.write("tests/for_another_framework.cpp", "#include <doctest.h>\n");
    project.write("game/project.godot", "config_version=5\n");
    project.write("game/mine.gdextension", manifest("mine_init", library));
    project.write(
        "game/run.gd",
        "extends SceneTree\nfunc _init():\n\tquit(int(OS.get_environment('ANSWER') != '42'))\n",
    );
    project
}

const SCONSTRUCT: &str = "env = Environment()\nDefault(env.Install('game/bin', env.SharedLibrary('out/libmine.so', 'mine.cpp')))\n";

fn goes_red_with_a_bug(project: &Sandbox) {
    project.test("").exits(0);
    project.edit("mine.cpp", "42", "41");
    project.test("").exits(1).says("it quit with code 1");
    project.edit("mine.cpp", "41", "42");
}

#[test]
fn scons_builds_the_library_and_a_stale_copy_is_never_loaded() {
    let project = cpp_project("bin/libmine.so", "");
    project.write("SConstruct", SCONSTRUCT);
    goes_red_with_a_bug(&project);
    project.test("").exits(0);
    std::fs::copy(
        project.root.join("out/libmine.so"),
        project.root.join("game/bin/copied.so"),
    )
    .unwrap();
    project.write(
        "game/mine.gdextension",
        manifest("mine_init", "bin/copied.so"),
    );
    goes_red_with_a_bug(&project);

    project.with_engine("test --no-run").exits(0);
    for folder in ["out", "game/bin"] {
        std::fs::remove_dir_all(project.root.join(folder)).unwrap();
    }
    project.test("--no-build").exits(0);
    project
        .with_engine("doctor")
        .exits(0)
        .says("1 program")
        .says("scons");

    project.write(
        "game/mine.gdextension",
        manifest("other_init", "bin/copied.so"),
    );
    project.test("").exits(2).says("which no manifest loads");
    project.write("SConstruct", "");
    project
        .test("")
        .exits(2)
        .says("scons builds no shared library");
}

#[test]
fn a_command_builds_the_library() {
    let compile = "build.command = \"c++ -shared -fPIC mine.cpp -o";
    goes_red_with_a_bug(&cpp_project(
        "libmine.so",
        &format!("{compile} game/libmine.so\""),
    ));
    goes_red_with_a_bug(&cpp_project(
        "elsewhere.so",
        &format!("{compile} libmine.so\"\nbuild.library = \"libmine.so\""),
    ));

    let project = cpp_project("libmine.so", "");
    project.write("CMakeLists.txt", "");
    project
        .test("")
        .exits(2)
        .says("the config does not say how")
        .says("CMakeLists.txt");
}

#[test]
fn an_extension_that_does_not_load_fails_the_run_whatever_is_relaxed() {
    let project = cpp_project("libmine.so", "checks.errors = \"ignore\"");
    project.write("game/libmine.so", "no library");
    project.write(
        "game/run.gd",
        "extends SceneTree\nfunc _init():\n\tquit()\n",
    );
    project
        .test("")
        .exits(1)
        .says("the engine could not load this extension");
}

#[test]
fn cargo_builds_the_library_and_the_crate_stays_as_it_is() {
    let project = Sandbox::empty();
    project.add_crate("rust", "own_build");
    let class = "#[derive(GodotClass)]\n#[class(init)]\nstruct Answer {\n#[var]\n#[init(val = 42)]\nvalue: i32,\n}\nstruct Entry;";
    project.edit("rust/src/lib.rs", "struct Entry;", class);
    project.write("game/project.godot", "config_version=5\n");
    project.write(
        "game/own.gdextension",
        manifest("gdext_rust_init", "../rust/target/debug/libown_build.so"),
    );
    let sources = |project: &Sandbox| {
        files_of(&project.root.join("rust"))
            .into_iter()
            .filter(|(path, _)| path != "Cargo.lock")
    };
    let before: Vec<_> = sources(&project).collect();
    project
        .run("init --gdscript")
        .exits(0)
        .says("ordinary library, built by cargo");
    project.write(
        "game/tests/answer.gd",
        "extends GdextestSuite\nfunc test_it():\n\texpect_eq(Answer.new().value, 42)\n",
    );
    assert_eq!(project.test("").exits(0).json["totals"]["pass"], 2);
    assert_eq!(sources(&project).collect::<Vec<_>>(), before);
    project.edit("rust/src/lib.rs", "42", "41");
    project.test("").exits(1).says("left: 41");
}
