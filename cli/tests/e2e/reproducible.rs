//! The same fixture and the same results, wherever and however they are made.

use std::collections::BTreeSet;

use crate::sandbox::{REPOSITORY, Sandbox, files_of};

const AWKWARD: &str = "a b/ü%20#";

fn game(path: &str, line_end: &str) -> Sandbox {
    let project = Sandbox::at(path);
    let mut files: Vec<_> = files_of(&REPOSITORY.join("examples/game"))
        .into_iter()
        .collect();
    if line_end != "\n" {
        files.reverse();
    }
    for (path, bytes) in files {
        match std::str::from_utf8(&bytes) {
            Ok(text) if !path.ends_with(".svg") => {
                project.write(&path, text.replace('\n', line_end))
            }
            _ => project.write(&path, bytes),
        }
    }
    project.with_build_of("coin-run")
}

fn abroad(project: &mut Sandbox) -> &mut Sandbox {
    project
        .set("LANG", "de_DE.UTF-8")
        .set("LC_ALL", "de_DE.UTF-8")
        .set("TZ", "Asia/Kathmandu")
}

#[test]
fn the_fixture_is_the_same_bytes_everywhere() {
    let (home, mut away) = (game("project", "\n"), game(AWKWARD, "\r\n"));
    let first = home.with_engine("fixture --out out").exits(0);
    let inner = abroad(&mut away).engine_command("fixture --out out");
    let mut shell = away.program("sh");
    shell
        .args(["-c", "umask 077 && exec \"$@\"", "sh"])
        .arg(inner.get_program())
        .args(inner.get_args());
    assert_eq!(away.finish(shell).exits(0).stdout, first.stdout);
    assert!(files_of(&home.root.join("out")) == files_of(&away.root.join("out")));
    let mode = |project: &Sandbox| {
        project
            .root
            .join("out/level.tscn")
            .metadata()
            .unwrap()
            .permissions()
    };
    assert_eq!(mode(&home), mode(&away));

    home.edit("godot/score.gd", "0", "1");
    assert_ne!(
        home.with_engine("fixture --out out")
            .exits(0)
            .stdout
            .lines()
            .last(),
        first.stdout.lines().last()
    );
    home.with_engine("fixture --out godot")
        .exits(2)
        .says("did not put there");
}

/// A change here changes every user's digest, and belongs in the changelog.
#[test]
fn the_golden_digest() {
    let ran = Sandbox::puppet("")
        .with_engine("fixture --out out")
        .exits(0)
        .says("addons/gdextest/bin/tests.");
    assert_eq!(
        ran.stdout.lines().last().unwrap(),
        "111a1a0651ea28b4c8da55ac8ea6e4c2a4a92abb68b11b7b5f25089ea9ff2697"
    );
}

#[test]
fn reproducible_reports_are_the_same_bytes() {
    let report = |path, jobs| {
        let mut project = Sandbox::at(path);
        project.copy_in(&REPOSITORY.join("examples/must-fail"), ".");
        if path == AWKWARD {
            abroad(&mut project);
        }
        let project = project.with_build_of("must-fail");
        project
            .test(&format!(
                "--reproducible --junit r.xml --html r.html -j {jobs} --filter=-endless_loop"
            ))
            .exits(1);
        roxmltree::Document::parse(&project.read("r.xml")).unwrap();
        let json = std::fs::read_to_string(project.outside.join("results.json")).unwrap();
        assert!(
            !json.contains("\"/") && !json.contains("libraries"),
            "{json}"
        );
        (json, project.read("r.xml"), project.read("r.html"))
    };
    assert_eq!(report("project", 1), report(AWKWARD, 2));
}

#[test]
fn the_engine_sees_a_fixed_environment() {
    let mut project = Sandbox::at(AWKWARD).with_puppet("");
    let ran = abroad(&mut project)
        .set("SECRET_TOKEN", "x")
        .test("environment")
        .exits(0);
    let seen = ran.output("show.environment");
    assert!(
        seen.starts_with("en_US 0 0.57\n")
            && seen.contains("PUPPET_LOG")
            && !seen.contains("SECRET")
            && !seen.contains("GDEXTEST"),
        "{seen}"
    );
}

#[test]
fn random_numbers_depend_on_the_test_and_the_seed_alone() {
    let project = Sandbox::puppet("");
    let numbers = |arguments| {
        project
            .test(arguments)
            .exits(0)
            .output("show.random/b")
            .to_owned()
    };
    let both = project.test("random").exits(0);
    assert_ne!(both.output("show.random/a"), both.output("show.random/b"));
    assert_eq!(numbers("random/b"), both.output("show.random/b"));
    assert_eq!(
        numbers("--filter show,first --shuffle=4 -j 2"),
        both.output("show.random/b")
    );
    assert_ne!(numbers("random/b --seed 1"), both.output("show.random/b"));
}

#[test]
fn rigid_bodies_land_in_the_same_place_to_the_bit() {
    for (engine, class) in [
        ("GodotPhysics3D", "GodotPhysicsDirectSpaceState3D"),
        ("Jolt Physics", "JoltPhysicsDirectSpaceState3D"),
    ] {
        let mut seen = BTreeSet::new();
        for (path, seeds) in [("project", 1..6), (AWKWARD, 6..11)] {
            let project = Sandbox::at(path).with_puppet("fixture.project = \"godot\"");
            project.write(
                "godot/project.godot",
                format!("config_version=5\n[physics]\n3d/physics_engine=\"{engine}\"\n"),
            );
            for seed in seeds {
                let ran = project.test(&format!("tumble --shuffle={seed}")).exits(0);
                let positions = |id: &str| {
                    ran.output(id)
                        .lines()
                        .find(|line| line.starts_with("positions"))
                        .unwrap()
                        .to_owned()
                };
                seen.extend(ran.results().map(|(id, _)| positions(&id)));
            }
        }
        assert!(
            seen.len() == 4 && seen.iter().all(|line| line.contains(class)),
            "{seen:#?}"
        );
    }
}

#[test]
fn verify_names_the_tests_that_differ() {
    let mut project = Sandbox::puppet("");
    project
        .with_engine("verify --filter first,random*,host")
        .exits(0)
        .says("5 tests ran twice: 0 differed, 0 failed.");
    let ran = project
        .set("PUPPET_ONE", "crash-once")
        .with_engine("verify --filter first,environment,frame_number")
        .exits(1);
    let named: Vec<&str> = ran
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("[ DIFFERS  ] "))
        .collect();
    assert_eq!(
        named,
        [
            "first.one: outcome",
            "show.environment: output",
            "show.frame_number: output"
        ]
    );
    ran.says("second: de_DE 345");
}

#[test]
fn verify_tells_ids_and_addresses_from_a_tests_own_long_numbers() {
    let mut project = Sandbox::puppet("");
    let line = "verify --include-ignored --filter first,numbers";
    project.with_engine(line).exits(0);
    for number in ["time", "hash"] {
        let ran = project.set("PUPPET_NUMBER", number).with_engine(line);
        ran.exits(1).says("[ DIFFERS  ] show.numbers: output");
    }
}
