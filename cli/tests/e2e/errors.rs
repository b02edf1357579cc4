//! Every error belongs to a test or to the run, whatever was done to the engine's output.

use std::io::BufReader;
use std::net::TcpListener;
use std::process::Stdio;

use gdextest_protocol::settings::Settings;
use gdextest_protocol::wire::{self, Job, LAUNCH_VARIABLE, Launch, Message, Tests};

use crate::sandbox::{GODOT, Sandbox};

#[test]
fn an_error_outside_the_tests_is_heard_wherever_its_line_starts() {
    let project = Sandbox::puppet("");
    for (callback, entry) in [
        ("_ready", "(run).startup"),
        ("_exit_tree", "(run).shutdown"),
    ] {
        let script = format!(
            "extends Node\nfunc {callback}():\n\tprintraw(\"busy\")\n\tpush_error(\"no folder\")\n"
        );
        project.add_autoload(&script, "");
        let ran = project.test("first.one").exits(1).says("res://auto.gd:4");
        assert_eq!(ran.failures(entry), "error: engine error: no folder");
    }
}

#[test]
fn an_error_while_cargo_is_still_checking_fails_the_run() {
    let mut project = Sandbox::with_tests("slow_check", "#[gdextest::test] fn fine() {}");
    // The thread waits for the engine to list its tests, and cargo waits for the thread.
    let script = "extends Node
var thread := Thread.new()
func _ready():
	if OS.has_environment('PUPPET_LATE'): thread.start(fail_later)
func fail_later():
	while Engine.get_process_frames() < 2: OS.delay_msec(10)
	OS.delay_msec(200)
	push_error('background load failed')
	FileAccess.open(OS.get_environment('PUPPET_LATE'), FileAccess.WRITE)
func _exit_tree():
	if thread.is_started(): thread.wait_to_finish()
";
    project.add_autoload(script, "");
    project.test("").exits(0);
    let path = std::env::var("PATH").unwrap();
    let wait = "for _ in $(seq 100); do [ -e \"$PUPPET_LATE\" ] || sleep 0.1; done";
    project.script(
        "../slow/cargo",
        &format!("{wait}\nPATH='{path}' exec cargo \"$@\""),
    );
    let outside = project.outside.display().to_string();
    project
        .set("PATH", &format!("{outside}/slow:{path}"))
        .set("PUPPET_LATE", &format!("{outside}/late"));
    let ran = project.test("").exits(1).says("background load failed");
    assert!(ran.failed()[0].starts_with("(run)"), "{}", ran.stdout);
}

fn cpp(tests: &str) -> Sandbox {
    let project = Sandbox::empty();
    let includes: String = [
        "climits",
        "cstdio",
        "cstdlib",
        "fcntl.h",
        "sys/wait.h",
        "unistd.h",
        "gdextest/assert.h",
        "gdextest/registry.h",
    ]
    .map(|header| format!("#include <{header}>\n"))
    .concat();
    project.write("tests/tests.cpp", includes + "#line 1\n" + tests);
    project
}

#[test]
fn a_test_that_takes_over_the_streams_hides_nothing() {
    let project = Sandbox::with_tests(
        "streams",
        r#"use std::{io::Write, os::fd::AsRawFd};
        unsafe extern "C" { fn dup2(from: i32, to: i32) -> i32; fn fcntl(file: i32, command: i32, ...) -> i32; fn fclose(file: usize) -> i32; static stderr: usize; }
        fn redirect() { let log = std::fs::File::create("log").unwrap(); unsafe { dup2(log.as_raw_fd(), 1); dup2(log.as_raw_fd(), 2) }; }
        fn fill() { unsafe { fcntl(2, 4, 0o4000) }; while std::io::stderr().write_all(&[b'x'; 200_000]).is_ok() {} }
        #[gdextest::before_run] fn at_start() { if std::env::var("PUPPET_EARLY").is_ok() { redirect() } }
        #[gdextest::after_run] fn at_end() { fill_or_redirect() }
        fn fill_or_redirect() { if std::env::var("PUPPET_EARLY").is_ok() { redirect() } else { fill() } }
        #[gdextest::test] fn redirects() { redirect(); godot_error!("moved"); }
        #[gdextest::test] fn prints() { println!("still read"); }
        #[gdextest::test(ignore)] fn fills() { fill(); godot_error!("dropped"); }
        #[gdextest::test] fn leaks() { godot::classes::PhysicsServer2D::singleton().body_create(); }
        #[gdextest::test(ignore)] fn closes() { unsafe { fclose(stderr) }; }
        #[gdextest::test] fn silences() { godot::classes::Engine::singleton().set_print_error_messages(false); }"#,
    );
    project.configure("");
    let ran = project.test("--include-ignored --filter=-closes").exits(1);
    assert_eq!(
        ran.failed(),
        ["tests.redirects", "tests.fills", "tests.leaks"]
    );
    assert_eq!(ran.output("tests.prints"), "still read");
    let warning = &ran.result("tests.silences")["warnings"][0];
    assert!(
        warning["message"]
            .as_str()
            .unwrap()
            .contains("print_error_messages")
    );
    let mut project = project;
    let ran = project.set("PUPPET_EARLY", "1").test("").exits(1);
    assert_eq!(ran.failed(), ["tests.redirects", "tests.leaks"]);
    project
        .test("--ignored closes")
        .exits(1)
        .says("error output did not reach gdextest");
}

#[test]
fn a_sanitizers_report_fails_each_test_that_meets_it() {
    let mut project = cpp("static int next(volatile int number) { return number + 1; }
        GDEX_TEST(s, first) { GDEX_EXPECT_NE(next(INT_MAX), 0); }
        GDEX_TEST(s, fine) { std::puts(\"game.lua:1:2: runtime error: only text\"); }
        GDEX_TEST(s, second) { GDEX_EXPECT_NE(next(INT_MAX), 0); }");
    project.set("CXXFLAGS", "-fsanitize=undefined");
    let ran = project
        .test("")
        .exits(1)
        .says("tests/tests.cpp:1: undefined behaviour: signed integer overflow");
    assert_eq!(ran.failed(), ["s.first", "s.second"]);
    let ran = project
        .set("UBSAN_OPTIONS", "halt_on_error=0")
        .test("first")
        .exits(1);
    assert_eq!(ran.outcomes(), ["s.first fail"]);
    assert!(ran.failures("s.first").starts_with("sanitizer: "));
}

#[test]
fn a_forked_childs_exit_and_a_skip_after_expect_error_fail_nothing() {
    let project = cpp("GDEX_TEST(s, forks) {
            const pid_t child = fork();
            if (!child) exit(7);
            int status = 0;
            waitpid(child, &status, 0);
            GDEX_EXPECT_EQ(WEXITSTATUS(status), 7);
        }
        GDEX_TEST(s, skips) { ctx.expect_error(\"boom\"); GDEX_SKIP(\"not here\"); }");
    assert_eq!(
        project.test("").exits(0).outcomes(),
        ["s.forks pass", "s.skips skipped"]
    );
}

#[test]
fn a_setting_that_silences_every_error_has_no_effect() {
    let mut project = Sandbox::puppet("");
    project.add_autoload("extends Node\n", "");
    let setting = "[application]\nrun/disable_stderr.pc=true\n[autoload]";
    project.edit("godot/project.godot", "[autoload]", setting);
    project.test("first.one").exits(0);
    let ran = project
        .set("PUPPET_ONE", "error")
        .test("first.one")
        .exits(1);
    assert!(ran.failures("first.one").starts_with("error: "));
}

/// This test plays the supervisor, to ask for a test that does not exist.
#[test]
fn the_runtime_reports_a_panic_of_its_own() {
    let project = Sandbox::puppet("");
    project.test("first.one").exits(0);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let launch = Launch {
        port: listener.local_addr().unwrap().port(),
        token: String::new(),
        marks: None,
        tests: Tests::Planted,
        settings: Settings::default(),
        home: project.outside.clone(),
        rendering_method: None,
        is_spare: false,
    };
    let mut godot = project.program(&GODOT);
    godot
        .args(["--headless", "--path", "build/gdextest/project"])
        .env("HOME", &project.outside)
        .env(LAUNCH_VARIABLE, serde_json::to_string(&launch).unwrap());
    let mut godot = godot
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut stream, _) = listener.accept().unwrap();
    wire::write(&mut stream, &[Job::Test(99)]).unwrap();
    let mut reader = BufReader::new(stream);
    let last = std::iter::from_fn(|| wire::read(&mut reader).unwrap()).last();
    assert!(
        matches!(last, Some(Message::RuntimePanicked(_))),
        "{last:?}"
    );
    assert_eq!(godot.wait().unwrap().code(), Some(2));
}
