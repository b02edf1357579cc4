//! Runs the engine's import on a fixture.

use std::process::Command;
use std::time::Duration;

use gdextest_fixture::{Fixture, Site};

use crate::process::environment::Environment;
use crate::process::{self, Ending};
use crate::{Error, Result};

/// A first import can crash on its way out (<https://github.com/godotengine/godot/issues/111048>),
/// so it is judged by what it wrote, and tried once more if that is not enough.
const TRIES: u32 = 2;

pub fn run(
    engine: &std::path::Path,
    site: &mut Site,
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
            .current_dir(site.folder());
        let _home = environment.apply(&mut command)?;
        let (ending, output) = process::run_to_end(command, limit)?;
        tries += 1;
        let hung = matches!(ending, Ending::Hung(_));
        if !hung && site.is_imported() {
            return Ok(site.keep_import(fixture)?);
        }
        if hung || tries == TRIES {
            return Err(Error::Import {
                reason: ending.to_string(),
                output: crate::report::tail(&output),
            });
        }
    }
}
