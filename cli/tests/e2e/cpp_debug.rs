//! The C++ test library can be debugged, in a project that optimises and strips as godot-cpp does.
#![cfg(target_os = "linux")]

use serde_json::Value;

use crate::cpp::{shell, with_binary_on_path};
use crate::sandbox::{GODOT, REPOSITORY, Sandbox};

pub const CMAKE_CONFIG: &str = "build.library = \"out/gdextest/tests.so\"\nbuild.command = \
    \"cmake -B out -DCMAKE_BUILD_TYPE=Release && cmake --build out -j2 --target tests\"";

pub fn cmake_lists(sources: &str) -> String {
    format!(
        "cmake_minimum_required(VERSION 3.20)\nproject(game CXX)\nadd_compile_options(\"-ffile-prefix-map=${{CMAKE_SOURCE_DIR}}=.\")\ninclude({:?})\n\
         add_library(bindings INTERFACE)\ntarget_link_options(bindings INTERFACE $<$<NOT:$<CONFIG:Debug>>: $<1:-s> >)\n\
         add_library(own SHARED EXCLUDE_FROM_ALL {sources})\ntarget_link_libraries(own PRIVATE bindings)\n\
         gdextest_add_tests(tests SOURCES {sources} LIBRARIES bindings)\n",
        REPOSITORY.join("sdk/cpp/gdextest.cmake")
    )
}

const HEALTH: &str =
    "int halve(int *health) {\n    const int half = *health / 2;\n    return half;\n}\n";
const TEST: &str = "#include \"gdextest/registry.h\"\nint halve(int *);\nGDEX_TEST(s, crashes) { halve(nullptr); }\n";

fn game() -> Sandbox {
    let project = Sandbox::at("my gamé");
    project.write("src/health.cpp", HEALTH);
    project.write("tests/health.cpp", TEST);
    project
}

fn leads_to_the_line(project: &Sandbox) {
    let ran = project.test("").exits(1).never_says("tests=true");
    assert_eq!(ran.stack("s.crashes"), ["halve", "s.crashes"]);
    ran.says("src/health.cpp:2: during the test");

    // An editor runs such a command with no shell, so each must work as it is.
    let commands: Value =
        serde_json::from_str(&project.read("build/gdextest/compile_commands.json")).unwrap();
    let test = project.root.join("tests/health.cpp");
    let entry = (commands.as_array().unwrap().iter())
        .find(|entry| entry["file"] == test.to_str().unwrap())
        .unwrap();
    let words: Vec<String> = match entry["command"].as_str() {
        Some(line) => shlex::split(line).unwrap(),
        None => serde_json::from_value(entry["arguments"].clone()).unwrap(),
    };
    let mut compiler = project.program(&words[0]);
    compiler.args(&words[1..]).arg("-fsyntax-only");
    compiler.current_dir(entry["directory"].as_str().unwrap());
    assert!(
        compiler.status().unwrap().success() && words.contains(&"-DGDEXTEST_ENABLED".to_owned())
    );
}

#[test]
fn under_scons_gdb_stops_in_src_and_nothing_warns_of_the_argument() {
    let mut project = game();
    let bindings = "options = Variables(None, ARGUMENTS)\nenv = Environment(CCFLAGS=['-O3'], LINKFLAGS=['-s'])\n\
                    options.Update(env)\nfor item in options.UnknownVariables().items(): print('WARNING: %s=%s' % item)\nReturn('env')\n";
    project.write("bindings/SConstruct", bindings);
    project.write("SConstruct", "env = SConscript('bindings/SConstruct')\n");
    project
        .configure("tests.sources = [\"src/*.cpp\", \"tests/*.cpp\"]\nbuild.args = [\"typo=1\"]");
    project.with_engine("scaffold --apply");
    leads_to_the_line(&project);
    with_binary_on_path(&mut project);
    shell(&project, "scons tests=true typo=1")
        .exits(0)
        .says("WARNING: typo=1")
        .never_says("tests=true");

    let session =
        "set breakpoint pending on\\nbreak src/health.cpp:2\\nrun\\nprint health\\nkill\\nquit\\n";
    shell(
        &project,
        &format!(
            "printf '{session}' | gdextest test --godot '{}' --debugger gdb",
            *GODOT
        ),
    )
    .says("Breakpoint 1, halve (health=0x0)")
    .says("(int *) 0x0");

    let levels = |project: &Sandbox| {
        project
            .read("build/gdextest/compile_commands.json")
            .contains("-O0")
    };
    assert!(levels(&project));
    project.write(
        "tests/health.cpp",
        "#error the commands are written all the same\n",
    );
    project.configure("build.optimize = true");
    project.test("").exits(2);
    assert!(!levels(&project));
}

#[test]
fn under_cmake_only_the_test_library_keeps_its_symbols() {
    let project = game();
    project.write(
        "CMakeLists.txt",
        cmake_lists("src/health.cpp tests/health.cpp"),
    );
    project.configure(CMAKE_CONFIG);
    leads_to_the_line(&project);
    assert!(
        project
            .read("out/CMakeFiles/own.dir/link.txt")
            .contains(" -s ")
    );
}

#[test]
fn with_the_compiler_alone() {
    let project = game();
    project.configure("tests.sources = [\"src/*.cpp\", \"tests/*.cpp\"]");
    leads_to_the_line(&project);
}
