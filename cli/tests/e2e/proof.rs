//! The checks are proven on each new engine. A wrapper rewords what the real engine prints.

use crate::sandbox::{GODOT, Ran, Sandbox};

/// Each start of the engine, other than for its version, adds a line to `../starts`.
fn add_engine(project: &Sandbox, rewording: &str) {
    let starts = project.outside.join("starts");
    let body = format!(
        "case \"$*\" in *--version*) ;; *) echo >>'{}';; esac\n'{}' \"$@\" 2>&1 | sed -u '{rewording}'",
        starts.display(),
        *GODOT
    );
    project.script("../engine", &body);
}

fn test(project: &Sandbox) -> Ran {
    project.run("test first.one --no-build --godot ../engine")
}

#[test]
fn an_engine_is_proven_once() {
    let project = Sandbox::puppet("");
    let starts = || project.read("../starts").lines().count();
    add_engine(&project, "");
    test(&project).exits(0).never_says("planted");
    assert_eq!(starts(), 2);
    project.run("clean").exits(0);
    let project = project.with_build_of("puppet");
    test(&project).exits(0);
    assert_eq!(project.read("../starts").lines().count(), 3);
}

#[test]
fn a_check_that_misses_its_planted_fault_is_exit_2_until_it_is_switched_off() {
    for (rewording, fault, check) in [
        ("s/^ERROR: a/FAULT: a/", "an error", "errors"),
        ("/ObjectDB/d", "a leaked object", "leaks"),
        ("/RID allocations/d", "a leaked RID", "leaks"),
        ("/RID of type/d", "a leaked RID", "leaks"),
    ] {
        let project = Sandbox::puppet("");
        add_engine(&project, rewording);
        for _remembered in [false, true] {
            test(&project)
                .exits(2)
                .says(&format!(
                    "the check `{check}` does not work on this engine: it missed {fault}"
                ))
                .says(&format!("checks.{check} = \"ignore\""));
        }
        project.configure(&format!("checks.{check} = \"ignore\""));
        test(&project).exits(0);
    }
}
