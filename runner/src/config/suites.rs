//! The keys of `[gdextest.suites]`.

use gdextest_protocol::program::{Program, WantedOutput};
use gdextest_protocol::settings::{Checks, Level};
use toml_edit::Value;

use super::error::Result;
use super::table::{Table, boolean, level, positive, string, strings};
use super::types::{ProgramEntry, SuitesConfig};

/// `checks` are the project's own, of which `given` says whether the config sets errors and leaks.
pub fn read(table: &mut Table, checks: Checks, given: [bool; 2]) -> Result<SuitesConfig> {
    let real_time = table.take(&["suites.real_time"], boolean)?.unwrap_or(true);
    let mut relaxed = |name: &str, own: Level, is_given: bool| -> Result<Level> {
        let level = table.take(&[&format!("suites.checks.{name}")], level)?;
        Ok(level.unwrap_or(if is_given { own } else { Level::Warn }))
    };
    let errors = relaxed("errors", checks.errors, given[0])?;
    let leaks = relaxed("leaks", checks.leaks, given[1])?;
    let wanted = "a list of patterns and tables, as in [\"tests/*.tscn\", { path = \"run.gd\", args = [\"a\"] }]";
    let entries = table.take_list("suites.programs", "path", wanted)?;
    let read_entry = |(mut entry, is_table): (Table, bool)| {
        let program = read_program(&mut entry, checks, real_time)?;
        let expected_output = entry.take(&["expected_output"], game_path)?;
        entry.finish()?;
        if program.path.is_empty() {
            return Err(entry.error(
                entry.line,
                "a table in `programs` needs a `path`".to_owned(),
            ));
        }
        Ok(ProgramEntry {
            program,
            expected_output,
            is_table,
        })
    };
    Ok(SuitesConfig {
        programs: entries.into_iter().map(read_entry).collect::<Result<_>>()?,
        gut: table.take(&["suites.gut"], game_paths)?.unwrap_or_default(),
        gut_config: table.take(&["suites.gut_config"], game_path)?,
        gdunit4: table
            .take(&["suites.gdunit4"], game_paths)?
            .unwrap_or_default(),
        render: table
            .take(&["suites.render"], game_paths)?
            .unwrap_or_default(),
        real_time,
        // Those frameworks know a panic only as the error that it logs.
        checks: Checks {
            errors,
            panics: errors.max(checks.panics),
            leaks,
            ..checks
        },
    })
}

fn read_program(entry: &mut Table, checks: Checks, real_time: bool) -> Result<Program> {
    let mut list = |key| Ok::<_, super::Error>(entry.take(&[key], texts)?.unwrap_or_default());
    let (args, engine_args, tags) = (list("args")?, list("engine_args")?, list("tags")?);
    let expect_errors = list("expect_errors")?;
    let output = WantedOutput {
        prints: list("prints")?,
        never_prints: list("never_prints")?,
        expected: None,
    };
    let name = entry.take(&["name"], string)?;
    Ok(Program {
        path: entry.take(&["path"], game_path)?.unwrap_or_default(),
        name: name.unwrap_or_else(|| {
            if args.is_empty() {
                "run".to_owned()
            } else {
                format!("run/{}", args.join(" "))
            }
        }),
        args,
        engine_args,
        tags,
        timeout_ms: entry
            .take(&["timeout_sec"], positive)?
            .map(|seconds| seconds * 1000),
        real_time: entry.take(&["real_time"], boolean)?.unwrap_or(real_time),
        checks: Checks {
            errors: entry
                .take(&["checks.errors"], level)?
                .unwrap_or(checks.errors),
            panics: entry
                .take(&["checks.panics"], level)?
                .unwrap_or(checks.panics),
            leaks: entry
                .take(&["checks.leaks"], level)?
                .unwrap_or(checks.leaks),
            ..checks
        },
        expect_errors,
        output,
    })
}

/// One string stands for a list of it.
fn texts(value: &Value) -> Result<Vec<String>, String> {
    string(value)
        .map(|text| vec![text])
        .or_else(|_| strings(value))
}

fn game_path(value: &Value) -> Result<String, String> {
    inside_game(&string(value)?)
}

fn game_paths(value: &Value) -> Result<Vec<String>, String> {
    texts(value)?.iter().map(|path| inside_game(path)).collect()
}

/// With no `res://`, and nothing but names between its slashes. The root itself is `.`.
pub fn inside_game(path: &str) -> Result<String, String> {
    let path = path.trim().replace('\\', "/");
    let inside = path
        .strip_prefix("res://")
        .map_or(&*path, |rest| rest.trim_start_matches('/'));
    let names: Vec<&str> = inside
        .split('/')
        .filter(|name| !["", "."].contains(name))
        .collect();
    match names.join("/") {
        _ if inside.starts_with('/') || inside.contains(':') || names.contains(&"..") => Err(
            format!("inside the Godot project, and count from its root, unlike `{path}`"),
        ),
        joined if joined.is_empty() => Ok(".".to_owned()),
        joined => Ok(joined),
    }
}
