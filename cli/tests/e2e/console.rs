//! What the console and the report files hold.

use crate::sandbox::{Sandbox, snapshot};

fn failing() -> Sandbox {
    let mut project = Sandbox::puppet("");
    project.set("PUPPET_TWO", "error");
    project
}

#[test]
fn the_report_in_each_format() {
    let project = failing();
    let ran = project.test("--tag basic --junit out/r.xml").exits(1);
    snapshot("console", &ran.stdout);
    snapshot("junit", &project.read("out/r.xml"));
    let start = r#"{"totals":{"pass":3,"fail":1,"skip":1,"crashed":0},"results":[{"suite":"first","name":"one","status":"pass","duration_ms":"#;
    assert!(project.read("../results.json").starts_with(start));
    snapshot("quiet", &project.test("--tag basic -q").exits(1).stdout);
    let verbose = project.test("first.one -v").exits(0);
    assert!(
        verbose.stderr.contains("Godot Engine v") && !verbose.stdout.contains("Godot Engine v")
    );
}

#[test]
fn the_rerun_line_runs_the_failure() {
    let project = failing();
    let ran = project.test("--tag basic --seed 9").exits(1);
    let line = ran
        .stdout
        .split("again: gdextest ")
        .nth(1)
        .unwrap()
        .replace("GODOT", &crate::sandbox::GODOT);
    project
        .run(&line)
        .exits(1)
        .says("1 test from 1 suite ran")
        .says("--seed 9");
}

#[test]
fn colour_follows_the_flag_then_the_config_then_the_environment() {
    let mut project = Sandbox::puppet("");
    let coloured = |project: &Sandbox, flag: &str| {
        project
            .test(&format!("first.one {flag}"))
            .stdout
            .contains("\x1b[32m[       OK ]")
    };
    assert!(!coloured(&project, "") && coloured(&project, "--color always"));
    assert!(coloured(
        project.set("CLICOLOR_FORCE", "1").set("NO_COLOR", "1"),
        ""
    ));
    project.configure("test.color = \"never\"");
    assert!(!coloured(&project, "") && coloured(&project, "--color=always"));
}

#[test]
fn a_terminal_gets_colour_and_a_progress_line() {
    let mut project = Sandbox::puppet("");
    project.set("PUPPET_SLEEP_MS", "500").set("TERM", "xterm");
    let on_terminal = |project: &Sandbox| {
        let inner = project.test_command("second.three");
        let mut python = project.program("python3");
        python
            .args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"])
            .arg(inner.get_program())
            .args(inner.get_args());
        project.finish(python)
    };
    on_terminal(&project)
        .says("[   1/1    ] second.three")
        .says("\x1b[32m");
    on_terminal(project.set("CI", "true"))
        .says("[  PASSED  ]")
        .never_says("\x1b");
}

#[test]
fn whatever_a_test_prints_stays_text() {
    let mut project = Sandbox::puppet("");
    project.write("puppet/src/odd.rs", "");
    let ran = project
        .set("GITHUB_ACTIONS", "true")
        .test("--ignored bytes --junit r.xml")
        .exits(1);
    let xml = project.read("r.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let text_of = |name| {
        document
            .descendants()
            .find(|node| node.has_tag_name(name))
            .unwrap()
            .text()
            .unwrap()
    };
    assert!(
        text_of("system-out").contains("]]></x>&") && text_of("system-out").contains("no line end")
    );
    assert!(text_of("failure").contains("<&\"'>"));
    let commands: Vec<&str> = ran
        .stdout
        .lines()
        .filter(|line| line.trim_start().starts_with("::"))
        .collect();
    assert_eq!(commands.len(), 1);
    assert!(
        commands[0].starts_with("::error file=puppet/src/odd.rs,line=")
            && commands[0].ends_with("%0A::warning::forged 100%25")
    );
    ran.never_says("\x1b").never_says("\n[       OK ]");
}

#[test]
fn a_gigabyte_of_output_costs_little_memory() {
    let project = Sandbox::puppet("");
    let inner = project.test_command("--ignored flood");
    // The peak is that of the largest process below, which is the engine unless the CLI keeps the output.
    let measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:]); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
    let mut python = project.program("python3");
    python
        .args(["-c", measure])
        .arg(inner.get_program())
        .args(inner.get_args());
    let ran = project.finish(python).says("9900 more not shown");
    let kilobytes: u64 = ran.stdout.lines().last().unwrap().parse().unwrap();
    assert!(
        kilobytes / if cfg!(target_os = "macos") { 1024 } else { 1 } < 500_000,
        "{kilobytes}"
    );
    let output = ran.output("odd.flood");
    assert!(
        output.len() < 70_000
            && output.starts_with("the start")
            && output.contains("bytes left out")
            && output.ends_with("the end")
    );
}

#[test]
fn report_paths_are_checked_before_the_run() {
    let project = Sandbox::puppet("");
    project.write("file", "");
    project.test("--junit file/r.xml").exits(2).says("file");
    assert!(project.take_log().is_empty());
    project
        .test("first.one --junit /dev/stdout")
        .exits(0)
        .says("<testsuites");
}
