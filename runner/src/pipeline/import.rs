//! Runs the engine's import on a fixture.

use std::process::Command;
use std::time::Duration;

use gdextest_fixture::{Fixture, FixtureDir};
use gdextest_protocol::text::{count, quoted, tail};
use gdextest_supervisor::run_to_end;
use gdextest_verdict::Ending;

use super::error::{Error, Result};
use crate::Ui;
use crate::engine::{self, Environment, blender};

/// A first import can crash on its way out (<https://github.com/godotengine/godot/issues/111048>),
/// so it is judged by what it wrote, and tried once more if that is not enough.
const TRIES: u32 = 2;

pub fn run(
    engine: &std::path::Path,
    fixture_dir: &mut FixtureDir,
    fixture: &Fixture,
    environment: &Environment,
    limit: Duration,
    ui: &mut dyn Ui,
) -> Result<()> {
    check_blender(fixture, environment, limit)?;
    let mut tries = 0;
    loop {
        let mut command = Command::new(engine);
        command
            .args([
                "--headless",
                "--import",
                "--disable-crash-handler",
                "--path",
                ".",
            ])
            .current_dir(fixture_dir.folder());
        let _home = environment.apply(&mut command)?;
        let (ending, output) = run_to_end(command, limit)?;
        tries += 1;
        let hung = matches!(ending, Ending::Hung(_));
        if !hung && fixture_dir.is_imported() {
            let failed = fixture_dir.keep_import(fixture)?;
            // No error: a project may hold a broken asset that no test loads, and a test that does will fail.
            if !failed.is_empty() {
                ui.note(&describe_failures(&failed, &output.text));
            }
            return Ok(());
        }
        if hung || tries == TRIES {
            return Err(Error::Import {
                ending,
                output: tail(&output.text),
            });
        }
    }
}

/// With a Blender that it does not accept, the engine imports nothing, and points to settings that the user cannot reach.
fn check_blender(fixture: &Fixture, environment: &Environment, limit: Duration) -> Result<()> {
    let Some((file, program)) = fixture.blend_file.clone().zip(environment.blender.clone()) else {
        return Ok(());
    };
    let mut command = Command::new(&program);
    command.arg("--version");
    let _home = environment.apply(&mut command)?;
    let output = match run_to_end(command, limit) {
        Ok((_, output)) if blender::is_usable(&output.text) => return Ok(()),
        Ok((ending, output)) => format!("{}\n(it {ending})", tail(&output.text)),
        Err(error) => error.reason,
    };
    Err(engine::Error::NotBlender {
        file,
        program,
        output,
    }
    .into())
}

fn describe_failures(assets: &[String], output: &str) -> String {
    let paths: Vec<String> = assets
        .iter()
        .map(|asset| format!("res://{asset}"))
        .collect();
    let errors: Vec<&str> = output
        .lines()
        // Blender's reasons are Python's, as in `TypeError: `.
        .filter(|line| line.contains("ERROR:") || line.contains("Error: "))
        .collect();
    format!(
        "warning: the engine could not import {}, which every run will try again: {}{}\n\
         hint: mend each one, or hide its folder from Godot with a .gdignore file",
        count(assets.len(), "asset"),
        paths.join(", "),
        quoted(&tail(&errors.join("\n")))
    )
}
