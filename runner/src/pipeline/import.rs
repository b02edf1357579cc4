//! Runs the engine's import on a fixture.

use std::process::Command;
use std::time::Duration;

use gdextest_fixture::{Fixture, FixtureDir};
use gdextest_protocol::text::tail;
use gdextest_supervisor::run_to_end;
use gdextest_verdict::Ending;

use super::error::{Error, Result};
use crate::engine::Environment;

/// A first import can crash on its way out (<https://github.com/godotengine/godot/issues/111048>),
/// so it is judged by what it wrote, and tried once more if that is not enough.
const TRIES: u32 = 2;

pub fn run(
    engine: &std::path::Path,
    fixture_dir: &mut FixtureDir,
    fixture: &Fixture,
    environment: &Environment,
    limit: Duration,
) -> Result<()> {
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
            return Ok(fixture_dir.keep_import(fixture)?);
        }
        if hung || tries == TRIES {
            return Err(Error::Import {
                ending,
                output: tail(&output.text),
            });
        }
    }
}
