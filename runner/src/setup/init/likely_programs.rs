//! Guesses which of a Godot project's scenes and scripts run tests.

use std::collections::BTreeSet;

use regex_lite::Regex;

use crate::setup::error::Result;
use crate::suites::frameworks::{GDUNIT4, GUT};
use crate::suites::programs::is_main_loop;
use crate::suites::scripts::{Files, Scripts, read_text};

/// As in `tests/`, `run_tests.gd`, `UnitTest.tscn` and `itest`, and not in `contest` or `latest`.
pub fn says_test(path: &str) -> bool {
    Regex::new(r"(^|[^a-zA-Z])(i?test|unittest)|Test|TEST").is_ok_and(|word| word.is_match(path))
}

/// Those that are named for tests and quit by themselves, each with whether it is likely to be one.
pub fn likely_programs(
    files: &Files,
    scripts: &Scripts,
    is_for_tests: bool,
) -> Result<Vec<(String, bool)>> {
    let bases: BTreeSet<&str> = (scripts.paths())
        .flat_map(|path| scripts.ancestry(path, "").scripts.into_iter().skip(1))
        .collect();
    let mut found = Vec::new();
    for (&path, file) in files
        .iter()
        .filter(|(path, _)| !path.starts_with("addons/"))
    {
        let ancestry = if path.ends_with(".tscn") {
            let script = root_script(&read_text(file)?).map(|script| scripts.locate(path, &script));
            script.map(|script| scripts.ancestry(&script, ""))
        } else {
            Some(scripts.ancestry(path, ""))
                .filter(|ancestry| is_main_loop(ancestry) && !bases.contains(path))
        };
        let made_of = ancestry
            .map(|ancestry| ancestry.scripts)
            .unwrap_or_default();
        let texts: String = made_of
            .iter()
            .map(|script| read_text(files[script]))
            .collect::<Result<_, _>>()?;
        let is_named =
            is_for_tests || says_test(path) || made_of.iter().any(|script| says_test(script));
        // A menu quits too, but with no code.
        let is_likely = !path.ends_with(".tscn")
            || Regex::new(r"quit\(\s*[^\s)]").is_ok_and(|call| call.is_match(&texts));
        let starts_framework = [GUT.addon, GDUNIT4.addon]
            .iter()
            .any(|addon| texts.contains(&format!("{addon}/")));
        if is_named && texts.contains("quit(") && !starts_framework {
            found.push((path.to_owned(), is_likely));
        }
    }
    Ok(found)
}

/// The path of the script on a scene's first node.
fn root_script(scene: &str) -> Option<String> {
    let node = scene.split("\n[node ").nth(1)?;
    let (_, rest) = node.split_once("\nscript = ExtResource(")?;
    let id = format!(" id={}]", rest.split(')').next()?.trim());
    let resource = scene
        .lines()
        .find(|line| line.starts_with("[ext_resource") && line.trim_end().ends_with(&id))?;
    Some(
        resource
            .split_once(" path=\"")?
            .1
            .split('"')
            .next()?
            .to_owned(),
    )
}
