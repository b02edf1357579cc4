//! The manual's agreement with the product.

use std::collections::BTreeMap;
use std::fs;

use crate::sandbox::{GODOT, REPOSITORY, Sandbox, files_of};

fn pages() -> BTreeMap<String, String> {
    let mut pages = files_of(&REPOSITORY.join("docs"));
    pages.insert(
        "../README.md".to_owned(),
        fs::read(REPOSITORY.join("README.md")).unwrap(),
    );
    pages
        .into_iter()
        .map(|(name, page)| (name, String::from_utf8(page).unwrap()))
        .collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect()
}

/// So CI compiles and runs every one of them.
#[test]
fn its_examples_come_from_the_example_suites() {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let sources = files_of(&REPOSITORY.join("examples")).into_values();
    let sources: Vec<String> = sources
        .map(|bytes| squeeze(&String::from_utf8_lossy(&bytes)))
        .collect();
    let mut checked = 0;
    for (name, page) in pages() {
        for piece in [blocks(&page, "rust"), blocks(&page, "cpp")]
            .concat()
            .iter()
            .flat_map(|block| block.split("\n\n"))
        {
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

#[test]
fn getting_started_works_as_typed() {
    let mut project = Sandbox::empty();
    // Only the download is replaced, by the engine at hand.
    let wrapper = format!(
        "[ \"$1\" != test ] || set -- \"$@\" --godot '{}'\nexec '{}' \"$@\"",
        *GODOT,
        env!("CARGO_BIN_EXE_gdextest")
    );
    project.script("../bin/gdextest", &wrapper);
    let path = format!(
        "{}/bin:{}",
        project.outside.display(),
        std::env::var("PATH").unwrap()
    );
    project
        .set("PATH", &path)
        .set("CARGO_PROFILE_DEV_DEBUG", "line-tables-only");
    let pages = pages();
    let steps = blocks(&pages["getting-started.md"], "sh");
    assert_eq!(steps.len(), 2);
    for block in steps {
        let mut shell = project.program("sh");
        shell.args(["-ec", block]);
        project.finish(shell).exits(0).says("[  PASSED  ] 1 test.");
    }
}

#[test]
fn its_links_and_flags_exist() {
    let pages = pages();
    let reference = &pages["cli.md"];
    for (name, page) in &pages {
        let links = page
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        for link in links.filter(|link| !link.is_empty() && !link.contains("://")) {
            let from = REPOSITORY.join("docs").join(name);
            assert!(from.with_file_name(link).exists(), "{name} links to {link}");
        }
        for command in page
            .split("gdextest ")
            .skip(1)
            .filter_map(|rest| rest.split(['`', '\n']).next())
        {
            let words = command.split(' ').take_while(|word| *word != "--");
            for flag in words
                .filter(|word| word.starts_with("--"))
                .filter_map(|word| word.split(['=', ',', ']']).next())
            {
                assert!(
                    name == "cli.md" || reference.contains(flag),
                    "{name} uses {flag}"
                );
            }
        }
    }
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
