//! Selecting tests by file, by line and by Rust path.

use crate::sandbox::Sandbox;

/// The ids that `list` gives in a folder below the root.
#[track_caller]
fn listed(project: &Sandbox, folder: &str, word: &str) -> String {
    let mut command = project.engine_command("list");
    command.arg(word).current_dir(project.root.join(folder));
    let ran = project.finish(command).exits(0);
    ran.stdout.lines().skip(1).collect::<Vec<_>>().join(" ")
}

const RUST: &str = "
/// Line 2.
#[gdextest::test(cases(
    one(1),
    two(2),
))]
fn cased(n: i32) {
    helper();
}
fn helper() {}
mod inner {
    #[gdextest::test]
    fn cased() {}
}";

#[test]
fn rust_tests_by_line_and_by_path_in_a_member_of_a_workspace() {
    let mut project = Sandbox::with_tests("my-targets", "");
    project.configure("");
    project.write("src/tests.rs", RUST);
    // The compiler counts from the workspace, and reports count from the project's root.
    let workspace = "[workspace]\nresolver = \"3\"\nmembers = [\"my é\"]\n[profile.dev]\ndebug = \"line-tables-only\"\n";
    project.write("../Cargo.toml", workspace);
    let outside = |name| project.outside.join(name);
    std::fs::rename(project.root.join("Cargo.lock"), outside("Cargo.lock")).unwrap();
    std::fs::rename(&project.root, outside("my é")).unwrap();
    project.root = outside("my é");
    let absolute = format!("{}/src/tests.rs:8:5", project.root.display());
    let cases = "tests.cased/one tests.cased/two";
    for (folder, word, expected) in [
        ("src", "tests.rs:2", cases),
        (".", &absolute, cases),
        ("src", "src/tests.rs:13", "tests::inner.cased"),
        (".", "my_targets::tests::cased", cases),
    ] {
        assert_eq!(listed(&project, folder, word), expected, "{word}");
    }
    let ran = project.test("./src/tests.rs --message-format json");
    assert_eq!(ran.outcomes().len(), 3);
    ran.exits(0)
        .says(r#""file":"src/tests.rs","line":12,"tags""#);
    project
        .test("src/tests.rs:10 tests::inner::cased")
        .exits(2)
        .says("`src/tests.rs:10` selects no test: that line is in none, and the nearest is `tests::inner.cased` on line 12");
    project
        .with_engine("verify src/tests.rs:12")
        .exits(0)
        .says("1 test ran twice");
}

#[test]
fn a_file_with_no_test_is_an_error_even_beside_one_that_has_some() {
    let project = Sandbox::puppet("");
    // This build came without its sources.
    assert_eq!(listed(&project, ".", "puppet/src/first.rs:9"), "first.two");
    project.write("empty.rs", "");
    for (word, reason) in [
        ("puppet/src/frist.rs", "there is no such file"),
        ("empty.rs", "that file declares none"),
    ] {
        let ran = project.test(&format!("puppet/src/first.rs {word}"));
        ran.exits(2)
            .says(&format!("`{word}` selects no test: {reason}"));
    }
    project.test("first::on").exits(2).says("matches none");
}

#[test]
fn cpp_tests_by_line() {
    let project = Sandbox::at("c++ é");
    project.configure("");
    let more = "GDEX_TEST_P(smoke, cased, (int n),\n    GDEX_CASE(a, 1), GDEX_CASE(b, 2))\n{\n    GDEX_EXPECT(n > 0);\n}\n";
    project.write("tests/my é.cpp", format!("{}{more}", crate::cpp::SMOKE));
    assert_eq!(listed(&project, "tests", "my é.cpp:3"), "smoke.runs");
    assert_eq!(
        listed(&project, ".", "tests/my é.cpp:7:1:"),
        "smoke.cased/a smoke.cased/b"
    );
}

#[test]
fn scripts_of_every_kind_by_line() {
    let project = Sandbox::empty();
    project.configure(
        "fixture.project = \"game\"\nsuites.gut = [\"gut\"]\nsuites.gdunit4 = [\"unit\"]\nsuites.programs = [\"run.gd\"]",
    );
    project.write("game/project.godot", "config_version=5\n");
    project.add_stand_in("game", "gut");
    project.add_stand_in("game", "gdUnit4");
    let sdk = crate::sandbox::REPOSITORY.join("sdk/gdscript");
    project.copy_in(&sdk, "game/addons/gdextest");
    let two = "func test_a():\n\tpass\nfunc helper():\n\tpass\nfunc test_b():\n\tpass\n";
    for (file, text) in [
        (
            "t/base é.gd",
            format!("@abstract extends GdextestSuite\n{two}"),
        ),
        ("t/heir.gd", "extends 'base é.gd'\n".into()),
        (
            "t/broken.gd",
            "extends GdextestSuite\nfunc test_a(:\n".into(),
        ),
        (
            "gut/test_g.gd",
            format!("extends 'res://addons/gut/test.gd'\n{two}"),
        ),
        (
            "unit/u.gd",
            "extends GdUnitTestSuite\nfunc test_a(n):\n\tpass\nfunc test_b():\n\tpass".into(),
        ),
        (
            "run.gd",
            "extends SceneTree\nfunc _initialize():\n\tquit()\n".into(),
        ),
    ] {
        project.write(&format!("game/{file}"), text);
    }
    let words =
        "'res://t/base é.gd:7' game/t/broken.gd:2 gut/test_g.gd:3 res://unit/u.gd:3 game/run.gd:3";
    let ran = project.test(words).exits(1);
    let mut ids: Vec<String> = ran.results().map(|(id, _)| id).collect();
    ids.sort();
    let expected = [
        "gut/test_g.gd.test_a",
        "run.gd.run",
        "t/broken.gd.(script)",
        "t/heir.gd.test_b",
        "unit/u.gd.test_a/0",
        "unit/u.gd.test_a/1",
    ];
    assert_eq!(ids, expected);
    assert_eq!(
        listed(&project, "game/t", "./heir.gd"),
        "t/heir.gd.test_a t/heir.gd.test_b"
    );
    project
        .test("gut/test_g.gd:5")
        .exits(2)
        .says("that line is in none");
}
