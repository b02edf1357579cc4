//! Coverage of crates.

use super::*;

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
    // Projects share one target folder, where cargo takes two crates of one name and version for the same.
    let minor = folder.len();
    let manifest = format!(
        "[package]\nname = \"covered_rules\"\nversion = \"0.{minor}.0\"\nedition = \"2024\"\n"
    );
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
