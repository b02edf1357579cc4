//! What `init` takes for a move from the C++ gdextest, and the commands that it gives for one.

use crate::cpp::{SMOKE, shell, with_binary_on_path};
use crate::sandbox::Sandbox;

const BY_HAND: &str = "[gdextest.test]\ntimeout_ms = 5000\n";

fn suite(config: &str) -> Sandbox {
    let project = Sandbox::empty();
    project.write("tests/smoke.cpp", SMOKE);
    project.write(".gdextest.toml", config);
    project
}

fn is_moved(project: &Sandbox) -> bool {
    project.run("init").exits(0);
    let config = project.read(".gdextest.toml");
    assert_eq!(
        config.contains("\"warn\""),
        config.contains("pass_env = [\"*\"]")
    );
    config.contains("\"warn\"")
}

#[test]
fn a_config_written_by_hand_is_no_move() {
    assert!(!is_moved(&suite(BY_HAND)));
    let wired = suite(BY_HAND);
    wired.write(
        "SConstruct",
        "env.SConscript('extern/gdextest/SConscript', exports={'env': env})\n",
    );
    assert!(!is_moved(&wired));
    for slip in ["timeout = 5000", "report = quiet"] {
        let config = format!("[gdextest.test]\n{slip}\n");
        let project = suite(&config);
        project.run("init").exits(2).says(".gdextest.toml");
        assert_eq!(project.read(".gdextest.toml"), config);
    }
}

#[test]
fn each_trace_of_the_original_makes_a_move() {
    for (path, text) in [
        (
            ".gdextest.toml",
            "# For the engine.\n[gdextest]\nci_provider = \"github\"\n",
        ),
        (
            ".gdextest.toml",
            "[gdextest.test]\nreport = quiet\ntimeout_ms = \"50\"\n",
        ),
        (
            ".gitmodules",
            "[submodule \"x\"]\n\tpath = extern/gdextest\n",
        ),
        (
            ".github/workflows/ci.yml",
            "- run: python3 extern/gdextest/tools/gdextest.py test\n",
        ),
        (
            "SConstruct",
            "env.SConscript('extern/gdextest/SConscript',\n  variant_dir='build/gdextest')\n",
        ),
        ("testsupport/entry.cpp", "void maybe_run(godot::Node *);\n"),
        ("build/gdextest/project/addons/gdextest/plugin.gd", ""),
    ] {
        let project = suite(BY_HAND);
        project.write(path, text);
        assert!(is_moved(&project), "{path}: {text}");
    }
    let project = suite("");
    std::fs::remove_file(project.root.join(".gdextest.toml")).unwrap();
    project.write("extern/gdextest/tools/gdextest.py", "");
    project.run("init").exits(2);
    std::fs::remove_dir_all(project.root.join("extern")).unwrap();
    assert!(is_moved(&project));
    assert!(!project.has("build/gdextest-moving"));
}

#[test]
fn the_commands_of_the_hint_lose_nothing_and_lead_to_a_build() {
    const COMMIT: &str =
        "git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm a";
    for is_submodule in [false, true] {
        let mut project = suite(BY_HAND);
        with_binary_on_path(&mut project);
        project.write("../original/tools/gdextest.py", "");
        project.write(
            "../original/extern/godot-cpp/SConstruct",
            "env = Environment()\nReturn('env')\n",
        );
        project.write(
            "SConstruct",
            "env = SConscript('extern/gdextest/extern/godot-cpp/SConstruct')\n",
        );
        let add = match is_submodule {
            true => format!(
                "(cd ../original && git init -q && {COMMIT}) && git init -q && \
                 git -c protocol.file.allow=always submodule add -q \"$PWD/../original\" extern/gdextest && {COMMIT}"
            ),
            false => "mkdir extern && cp -R ../original extern/gdextest".to_owned(),
        };
        shell(&project, &add).exits(0);
        project.write("extern/gdextest/mine.txt", "precious");
        project.write("build/gdextest/user-data/save", "old");

        let hint = project.run("init").exits(2).never_says("rm ").stderr;
        let commands: Vec<&str> = hint
            .lines()
            .filter_map(|line| line.strip_prefix("  "))
            .collect();
        shell(&project, &commands.join(" && ")).exits(0);
        assert_eq!(
            project.read("extern/gdextest-original/mine.txt"),
            "precious"
        );
        assert_eq!(project.read("build/gdextest.bak/user-data/save"), "old");
        project.with_engine("test --no-run").exits(0);
    }
}
