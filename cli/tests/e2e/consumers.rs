//! A consumer extension that the project itself builds.
#![cfg(target_os = "linux")]

use crate::cpp::{SMOKE, shell, with_binary_on_path};
use crate::sandbox::Sandbox;

const ADDON: &str = "#include <stdio.h>\nstatic void level(void *data, int level) {}\n\
                     struct init { int level; void *data; void (*up)(void *, int), (*down)(void *, int); };\n\
                     char addon_init(void *get, void *library, struct init *init) \
                     { puts(\"the first addon\"); init->level = 2; init->up = init->down = level; return 1; }\n";

const MANIFEST: &str = "consumer_extension.manifest = \"addons/x/x.gdextension\"";

fn add_manifest(project: &Sandbox, library: &str) {
    project.write(
        "addons/x/x.gdextension",
        format!("[configuration]\nentry_symbol = \"addon_init\"\ncompatibility_minimum = \"4.1\"\n[libraries]\nlinux = \"res://{library}\"\n"),
    );
}

fn cpp_project() -> Sandbox {
    let project = Sandbox::empty();
    project.write("tests/smoke.cpp", SMOKE);
    project.write("addon.c", ADDON);
    add_manifest(&project, "addons/x/bin/libx.so");
    project
}

/// The consumer has never been built, and is then edited.
fn is_never_stale(project: &Sandbox, source: &str) {
    project
        .with_engine("doctor")
        .exits(0)
        .says("yet to make the consumer");
    project.test("-v").exits(0).says("the first addon");
    project.edit(source, "first", "second");
    project.test("-v").exits(0).says("the second addon");
}

#[test]
fn scons_builds_it_first() {
    let mut project = cpp_project();
    project.configure(MANIFEST);
    let targets = "Default(env.Install('addons/x/bin', env.SharedLibrary('bin/x', 'addon.c')))\n";
    project.write("SConstruct", format!("env = Environment()\n{targets}"));
    is_never_stale(&project, "addon.c");

    // Named by an export alone, declared after our call, and no default target.
    project.configure("");
    project.run("init").exits(0);
    let call = "env = Environment()\nenv.SConscript('extern/gdextest/SConscript', \
                exports={'env': env, 'gdextest': {'extension_library': 'addons/x/bin/libx.so'}})\n";
    project.write(
        "SConstruct",
        format!("{call}env.SharedLibrary('addons/x/bin/x', 'addon.c')\nDefault('.')\n"),
    );
    project.edit("addon.c", "second", "third");
    project.test("-v").exits(0).says("the third addon");
    with_binary_on_path(&mut project);
    shell(&project, "scons tests=true")
        .exits(0)
        .says("wrote the fixture");

    // Built elsewhere.
    project.write("SConstruct", call);
    project.test("-v").exits(0).says("the third addon");
    std::fs::remove_file(project.root.join("addons/x/bin/libx.so")).unwrap();
    project.test("").exits(2).says("libx.so");
}

#[test]
fn cmake_builds_it_although_the_command_names_only_the_tests() {
    let project = cpp_project();
    project.run("init").exits(0);
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.17)\nproject(x C CXX)\ninclude(extern/gdextest/gdextest.cmake)\n\
         gdextest_add_tests(tests SOURCES tests/smoke.cpp)\nadd_library(x SHARED addon.c)\n\
         set_target_properties(x PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/addons/x/bin)\n",
    );
    project.configure(&format!(
        "{MANIFEST}\nbuild.command = \"cmake -B build/cmake && cmake --build build/cmake --target tests\"\n\
         build.library = \"build/cmake/gdextest/tests.so\""
    ));
    is_never_stale(&project, "addon.c");
}

#[test]
fn cargo_builds_another_member_of_the_workspace() {
    let project = Sandbox::with_tests("consuming", "#[gdextest::test] fn runs() {}");
    project.edit(
        "Cargo.toml",
        "[lib]",
        "[workspace]\nmembers = [\"addon\"]\n[lib]",
    );
    project.write(
        "addon/Cargo.toml",
        "[package]\nname = \"an-addon\"\nedition = \"2024\"\n[lib]\ncrate-type = [\"cdylib\"]\n",
    );
    project.write(
        "addon/src/lib.rs",
        r#"extern "C" fn level(_: usize, _: i32) {}
        #[repr(C)] pub struct Init(i32, usize, extern "C" fn(usize, i32), extern "C" fn(usize, i32));
        #[unsafe(no_mangle)] pub extern "C" fn addon_init(_: usize, _: usize, init: &mut Init) -> u8 {
            println!("the first addon");
            *init = Init(2, 0, level, level);
            1
        }"#,
    );
    add_manifest(&project, "target/debug/liban_addon.so");
    project.configure(&format!("{MANIFEST}\ncargo.package = \"consuming\""));
    is_never_stale(&project, "addon/src/lib.rs");
    project
        .test("-v --no-build")
        .exits(0)
        .says("the second addon");
}
