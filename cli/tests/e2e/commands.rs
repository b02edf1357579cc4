//! `doctor`, `clean`, `completions`, and the manual's agreement with the product.

use std::fs;

use crate::sandbox::{REPOSITORY, Sandbox, files_of, snapshot};

#[test]
fn doctor_reports_each_check() {
    let mut project = Sandbox::empty();
    project.add_crate(".", "examined");
    project
        .run("doctor")
        .exits(2)
        .says("[!!] SDK:")
        .says("hint: run `gdextest init`");
    project.run("init").exits(0);
    let report = project.run("doctor").exits(0).stdout;
    snapshot(
        "doctor",
        &report
            .lines()
            .filter(|line| !line.starts_with("[ok] toolchain: cargo 1."))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    project
        .run("doctor --godot absent")
        .exits(2)
        .says("[!!] Godot: there is no Godot at absent");
    project
        .set("PATH", "/nowhere")
        .run("doctor")
        .exits(2)
        .says("[!!] toolchain: cannot start cargo");
}

#[test]
fn clean_removes_only_what_we_made() {
    let project = Sandbox::puppet("fixture.directory = \"fixture\"");
    project.test("first.one").exits(0);
    project.write("build/gdextest/mine.txt", "");
    snapshot("clean", &project.run("clean").exits(0).stderr);
    assert!(
        !project.has("fixture")
            && !project.has("build/gdextest/slots")
            && project.has("build/gdextest/mine.txt")
    );
    fs::remove_file(project.root.join("build/gdextest/mine.txt")).unwrap();
    project.run("clean").exits(0);
    assert!(!project.has("build"));

    let project = Sandbox::puppet("");
    project.write("src/cargo/lib.rs", "precious");
    for config in [
        "fixture.directory = \"src\"",
        "fixture.directory = \".\"",
        "build_dir = \"src\"",
        "build_dir = \"..\"",
    ] {
        project.configure(config);
        let before = files_of(&project.root);
        project.test("first.one").exits(2);
        assert!(files_of(&project.root) == before, "{config}");
    }
    for config in [
        "build_dir = \"src\"",
        "build_dir = \".\"\nfixture.directory = \"src\"",
    ] {
        project.configure(config);
        project
            .run("clean")
            .exits(0)
            .says("which gdextest did not make");
        assert_eq!(project.read("src/cargo/lib.rs"), "precious");
    }
}

#[test]
fn completions_complete() {
    let project = Sandbox::empty();
    project.write(
        "completions",
        project.run("completions bash").exits(0).stdout,
    );
    let mut bash = project.program("bash");
    bash.args(["-c", ". ./completions; COMP_WORDS=(gdextest test --fail); COMP_CWORD=2; _gdextest gdextest --fail test; echo ${COMPREPLY[*]}"]);
    assert_eq!(project.finish(bash).stdout, "--fail-fast --failed\n");
}

fn help(project: &Sandbox, command: &str) -> String {
    let text = project.run(&format!("{command} -h")).exits(0).stdout;
    let listed = text
        .split_once("Commands:\n")
        .map_or("", |(_, rest)| rest)
        .lines()
        .take_while(|line| !line.is_empty());
    let names = listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help");
    let inner: String = names
        .map(|name| help(project, &format!("{command} {name}")))
        .collect();
    format!("\n## `gdextest{command}`\n\n```text\n{text}```\n{inner}")
}

/// `UPDATE_DOCS=1` writes the page again.
#[test]
fn the_cli_reference_is_the_help() {
    const MARK: &str = "<!-- The rest of this page is the binary's help; `UPDATE_DOCS=1 scripts/test cli_reference` writes it. -->\n";
    let path = REPOSITORY.join("docs/cli.md");
    let page = fs::read_to_string(&path).unwrap();
    let expected = format!(
        "{}{MARK}{}",
        page.split(MARK).next().unwrap(),
        help(&Sandbox::empty(), "")
    );
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, &expected).unwrap();
    }
    assert!(page == expected, "docs/cli.md is out of date");
}

/// So CI compiles and runs every one of them.
#[test]
fn the_manuals_examples_come_from_the_example_suites() {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let sources: Vec<String> = files_of(&REPOSITORY.join("examples"))
        .into_values()
        .map(|bytes| squeeze(&String::from_utf8_lossy(&bytes)))
        .collect();
    let mut pages = files_of(&REPOSITORY.join("docs"));
    pages.insert(
        "README.md".to_owned(),
        fs::read(REPOSITORY.join("README.md")).unwrap(),
    );
    let mut checked = 0;
    for (name, page) in pages {
        let page = String::from_utf8(page).unwrap();
        let blocks = ["```rust\n", "```cpp\n"]
            .iter()
            .flat_map(|start| page.split(start).skip(1))
            .map(|rest| rest.split("```").next().unwrap());
        for piece in blocks.flat_map(|block| block.split("\n\n")) {
            assert!(
                sources
                    .iter()
                    .any(|source| source.contains(&squeeze(piece))),
                "{name} has code that no example has:\n{piece}"
            );
            checked += 1;
        }
    }
    assert!(checked > 10);
}
