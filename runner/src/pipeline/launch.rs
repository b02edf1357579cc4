//! The command that starts an engine on a fixture.

use std::io;
use std::path::PathBuf;
use std::process::Command;

use gdextest_fixture::{BOOT_SCENE, FolderPool, PhysicsTicks};
use gdextest_protocol::settings::Host;
use gdextest_supervisor::EngineCommand;
use gdextest_verdict::Ending;

use super::debugger::Debugger;
use crate::engine::Environment;

pub struct Launcher {
    pub executable: PathBuf,
    pub folders: FolderPool,
    pub physics_ticks: PhysicsTicks,
    pub environment: Environment,
    /// Keeps the engine's own handler of crashes, which prints a backtrace.
    pub verbose: bool,
}

impl Launcher {
    /// The process has its folder and its home until `on_end` is called or dropped. Call this just
    /// before the start: a new folder takes as long as a copy of the project.
    pub fn command(&self, host: Host, debugger: Option<Debugger>) -> io::Result<EngineCommand> {
        let mut command = Command::new(debugger.map_or(&*self.executable, Debugger::program));
        let folder = self.folders.take().map_err(io::Error::other)?;
        let environment = self.environment.clone();
        let home = environment.apply(&mut command)?;
        if let Some(debugger) = debugger {
            debugger.wrap(&mut command, &self.executable);
        }
        // Godot would turn a `%20` in an argument into a space, so the path is the working directory.
        command
            .current_dir(folder.path())
            .args(["--headless", "--path", "."]);
        let is_editor = host == Host::Editor;
        let PhysicsTicks { game, editor } = self.physics_ticks;
        let ticks = if is_editor { editor } else { game };
        // One physics step a frame, and no sleep between frames.
        command.args(["--fixed-fps", &ticks.to_string()]);
        if !self.verbose {
            // The handler takes seconds over a backtrace, and turns every signal into an abort.
            command.arg("--disable-crash-handler");
        }
        command.arg(if is_editor { "--editor" } else { BOOT_SCENE });
        if is_editor {
            environment.lend_editor_docs(home.path())?;
        }
        let on_end = move |ending: &Ending| {
            if is_editor && *ending == Ending::Exited(0) {
                // Without it the next editor is only slower.
                let _ = environment.keep_editor_docs(home.path());
            }
            drop(folder);
        };
        Ok(EngineCommand {
            command,
            is_debugged: debugger.is_some(),
            on_end: Box::new(on_end),
        })
    }
}
