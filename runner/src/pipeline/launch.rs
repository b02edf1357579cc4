//! The command that starts an engine on a fixture.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use gdextest_fixture::BOOT_SCENE;
use gdextest_protocol::settings::Host;
use gdextest_supervisor::EngineCommand;
use gdextest_verdict::Ending;

use crate::engine::Environment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Debugger {
    Gdb,
    Lldb,
}

pub struct Launcher {
    pub executable: PathBuf,
    pub fixture: PathBuf,
    pub physics_ticks: u32,
    pub environment: Environment,
    /// Keeps the engine's own handler of crashes, which prints a backtrace.
    pub verbose: bool,
}

impl Launcher {
    pub fn command(&self, host: Host, debugger: Option<Debugger>) -> io::Result<EngineCommand> {
        let mut command = self.program(debugger);
        // Godot would turn a `%20` in an argument into a space, so the path is the working directory.
        command
            .current_dir(&self.fixture)
            .args(["--headless", "--path", "."]);
        // One physics step a frame, and no sleep between frames.
        command.args(["--fixed-fps", &self.physics_ticks.to_string()]);
        if !self.verbose {
            // The handler takes seconds over a backtrace, and turns every signal into an abort.
            command.arg("--disable-crash-handler");
        }
        let is_editor = host == Host::Editor;
        command.arg(if is_editor { "--editor" } else { BOOT_SCENE });
        let environment = self.environment.clone();
        let home = environment.apply(&mut command)?;
        if is_editor {
            environment.lend_editor_docs(home.path())?;
        }
        if debugger.is_some() {
            // The debugger needs its terminal and the user's own settings. `user://` stays private.
            command.envs(
                ["TERM", "HOME", "XDG_CONFIG_HOME"]
                    .into_iter()
                    .filter_map(|name| Some((name, std::env::var_os(name)?))),
            );
        }
        let on_end = move |ending: &Ending| {
            if is_editor && *ending == Ending::Exited(0) {
                // Without it the next editor is only slower.
                let _ = environment.keep_editor_docs(home.path());
            }
        };
        Ok(EngineCommand {
            command,
            is_debugged: debugger.is_some(),
            on_end: Box::new(on_end),
        })
    }

    fn program(&self, debugger: Option<Debugger>) -> Command {
        let Some(debugger) = debugger else {
            return Command::new(&self.executable);
        };
        let (name, options): (_, &[_]) = match debugger {
            Debugger::Gdb => ("gdb", &["--args"]),
            Debugger::Lldb => (
                "lldb",
                &["-O", "settings set target.process.stop-on-exec false", "--"],
            ),
        };
        let mut command = Command::new(name);
        command.args(options);
        if is_script(&self.executable) {
            // A debugger cannot load a wrapper script, but it follows a shell through `exec`.
            command.args(["/bin/sh", "-c", "exec \"$0\" \"$@\""]);
        }
        command.arg(&self.executable);
        command
    }
}

fn is_script(program: &Path) -> bool {
    let mut start = [0; 2];
    std::fs::File::open(program)
        .and_then(|mut file| file.read_exact(&mut start))
        .is_ok()
        && start == *b"#!"
}
