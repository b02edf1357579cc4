//! C++ suites with no godot-cpp, through the compiler alone, SCons and CMake.

use crate::sandbox::{GODOT, REPOSITORY, Sandbox, files_of, snapshot};

pub const SMOKE: &str = "#include \"gdextest/assert.h\"\n#include \"gdextest/registry.h\"\nGDEX_TEST(smoke, runs) { GDEX_EXPECT(true); }\n";

const SCONSTRUCT: &str = "from methods import NAME\nenv = Environment(CPPPATH=['src'], CXXFLAGS=['-std=c++17', '-fno-exceptions'])\n\
                          Default(env.SharedLibrary('bin/' + NAME, Glob('src/*.cpp')))\n";

/// An extension with an entry of its own, as godot-cpp-template has.
const ENTRY: &str = "struct Init { int level; void *data; void (*up)(void *, int), (*down)(void *, int); };\nint levels = 0;\n\
                     extern \"C\" char own_init(void *, void *, Init *init) { *init = {2, 0, [](void *, int) { ++levels; }, [](void *, int) {}}; return 1; }\n";

pub fn example() -> Sandbox {
    let project = Sandbox::at("c++ é");
    project.copy_in(&REPOSITORY.join("examples/cpp"), ".");
    project
}

fn scons_project() -> Sandbox {
    let project = Sandbox::at("scons é");
    project.write("SConstruct", SCONSTRUCT);
    project.write("methods.py", "NAME = 'own'\n");
    project.write("src/entry.cpp", ENTRY);
    project.write("src/levels.h", "extern int levels;\n");
    project.write("project/project.godot", "config_version=5\n");
    project.write(
        "project/own.gdextension",
        "[configuration]\nentry_symbol = \"own_init\"\n[libraries]\nlinux = \"./absent.so\"\n",
    );
    project
}

pub fn with_binary_on_path(project: &mut Sandbox) {
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_gdextest"))
        .parent()
        .unwrap();
    project.set(
        "PATH",
        &format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()),
    );
}

pub fn shell(project: &Sandbox, line: &str) -> crate::sandbox::Ran {
    let mut shell = project.program("sh");
    shell.args(["-c", line]);
    project.finish(shell)
}

#[test]
fn a_folder_with_one_file_is_enough_and_only_what_changed_is_compiled() {
    let project = Sandbox::empty();
    project.write(
        "tests/smoke.cpp",
        SMOKE
            .replace("true", "VALUE")
            .replace("GDEX_TEST", "#include \"value.h\"\nGDEX_TEST"),
    );
    project.write("tests/value.h", "#define VALUE true\n");
    project.test("").exits(0).says("[       OK ] smoke.runs");
    project.edit("tests/value.h", "true", "!!0 ");
    project
        .test("")
        .exits(1)
        .says("Compiling tests/smoke.cpp")
        .never_says("gdextest.cpp")
        .says("tests/smoke.cpp:4: VALUE");

    project.write(
        "tests/helpers/needs.cpp",
        "namespace game { int missing(double); }\nint use() { return game::missing(1); }\n",
    );
    if cfg!(target_os = "linux") {
        project
            .test("")
            .exits(2)
            .says("symbols that nothing defines")
            .says("game::missing(double)");
    }
    for exclude in ["tests/helpers", "tests/helpers/**", "**/nee?s.cpp"] {
        project.configure(&format!(
            "tests.exclude = [\"{exclude}\"]\nhost.mode = \"runtime\""
        ));
        project.test("").exits(1);
    }
    project.configure("tests.sources = [\"tests/*.cpp\", \"absent/**\"]");
    project
        .test("")
        .exits(2)
        .says("`absent/**`, which leaves no C or C++ file");
    project.configure(
        "tests.exclude = [\"tests/helpers\"]\nhost.mode = \"editor\"\nscan_timeout_ms = 120000",
    );
    project
        .test("")
        .exits(1)
        .says("[  FAILED  ] smoke.runs")
        .never_says("(run)");
    #[cfg(target_os = "linux")]
    {
        crate::projects::add_addon(&project);
        project.configure(
            "tests.exclude = [\"tests/helpers\"]\nextension_library = \"addons/x/bin/libx.so\"",
        );
        project.test("-v").says("the addon is loaded");
    }
}

#[test]
fn scons_works_unwired_then_wired_and_never_builds_the_users_library() {
    let mut project = scons_project();
    project.run("init").exits(0).says("wrote tests/smoke.cpp");
    project.write(
        "tests/own.cpp",
        SMOKE
            .replace("true", "levels == 4")
            .replace("runs", "own_entry_ran")
            .replace("GDEX_TEST", "#include \"levels.h\"\nGDEX_TEST"),
    );
    let mut before = files_of(&project.root);
    assert_eq!(
        project.test("").exits(0).outcomes(),
        ["smoke.own_entry_ran pass", "smoke.frames_pass pass"]
    );
    before.insert(
        ".sconsign.dblite".to_owned(),
        std::fs::read(project.root.join(".sconsign.dblite")).unwrap(),
    );
    assert!(files_of(&project.root) == before);
    project
        .with_engine("doctor")
        .exits(0)
        .says("[..] SConstruct wiring")
        .says("2 files in tests/**/*.cpp");

    project.run("scaffold").exits(2).says("--apply");
    project
        .with_engine("scaffold --apply")
        .exits(0)
        .says("[ok] SConstruct wiring");
    assert_eq!(project.read("SConstruct.gdextest.bak"), SCONSTRUCT);
    project.test("").exits(0);
    assert!(!project.has("bin"));
    shell(&project, "scons").exits(0).never_says("gdextest");

    // As the C++ gdextest's manual writes the call.
    let exports = "variant_dir='build/gdextest', duplicate=0, exports={'env': env, 'gdextest': {'suites': ['tests/smoke.cpp'], \
                   'out_dir': 'out', 'out_name': 'libmine', 'fixture_dir': 'staged', 'project_name': 'Exported'}})";
    project.edit(
        "SConstruct",
        "exports={\"env\": env, \"gdextest\": {}})",
        exports,
    );
    project.write("project/own.gdextension", "");
    project.write(".gdextest.toml", "");
    with_binary_on_path(&mut project);
    shell(&project, "scons tests=true && ls out")
        .exits(0)
        .says("libmine.");
    assert!(project.read("staged/project.godot").contains("Exported"));
    assert_eq!(
        project.test("").exits(0).outcomes(),
        ["smoke.frames_pass pass"]
    );
    project.edit("SConstruct", "'out_name'", "'outname'");
    project.test("").exits(2).says("unknown exports: outname");
}

#[test]
fn cmake_builds_through_a_command() {
    let project = example();
    project.run("init").exits(0);
    let library = format!("build/cmake/gdextest/tests{}", std::env::consts::DLL_SUFFIX);
    let command =
        "build.command = \"cmake -B build/cmake && cmake --build build/cmake -j2 --target tests\"";
    project.configure(&format!("{command}\nbuild.library = \"{library}\""));
    project
        .test("")
        .exits(0)
        .says("[       OK ] counter.bump_increments");
    std::fs::remove_dir_all(project.root.join("build/cmake")).unwrap();
    project.test("--no-build").exits(0);
    project.configure("build.command = [\"true\"]\nbuild.library = \"absent.so\"");
    project.test("").exits(2).says("there is no ROOT/absent.so");
    project.configure("build.command = [\"false\"]\nbuild.library = \"absent.so\"");
    project.test("").exits(2).says("the build failed");
}

#[test]
fn a_project_moves_over_from_the_original() {
    let mut project = Sandbox::empty();
    project.write("tests/smoke.cpp", SMOKE);
    let lax = "# mine\r\n[gdextest]\r\nversion = 1\r\nstray words\r\nflavour = mint\r\n[gdextest.test]\r\ntimeout_ms = 1\r\n\
               timeout_ms = \"5000\" # last wins\r\nreport = quiet\r\n[gdextest.tests]\r\nsources = [\r\n  tests/*.cpp,\r\n]\r\n\
               [gdextest]\r\nscan_timeout_ms = 120000\r\n";
    project.write(".gdextest.toml", lax);
    project.write("extern/gdextest/tools/gdextest.py", "the original");
    project.write("extern/gdextest/.git", "gitdir: elsewhere");
    let before = files_of(&project.root);
    project
        .run("init")
        .exits(2)
        .says("git mv extern/gdextest extern/gdextest-original\n  gdextest init");
    assert!(files_of(&project.root) == before);

    std::fs::remove_dir_all(project.root.join("extern")).unwrap();
    snapshot(
        "moving",
        &format!(
            "{}\n{}",
            project.run("init").exits(0).stderr,
            project.read(".gdextest.toml")
        ),
    );
    assert_eq!(project.read(".gdextest.toml.bak"), lax);
    project.run("init").exits(0).never_says("set ");
    with_binary_on_path(&mut project);
    shell(
        &project,
        &format!("extern/gdextest/gdextest test --godot '{}'", *GODOT),
    )
    .exits(0)
    .says("[  PASSED  ] 1 test.");
    shell(
        &project,
        "python3 extern/gdextest/tools/gdextest.py test --shard=9",
    )
    .exits(2)
    .says("not a shard");
}
