//! The command that starts an engine on a fixture.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use gdextest_fixture::BOOT_SCENE;
use gdextest_protocol::settings::Settings;

use crate::config::{Host, HostConfig};
use crate::process::environment::Environment;
use crate::process::output::Tee;
use crate::stage::Stage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Debugger {
    Gdb,
    Lldb,
}

/// All that the engine processes of one run have in common.
#[derive(Clone)]
pub struct Launcher {
    pub executable: PathBuf,
    pub folder: PathBuf,
    pub manifest: String,
    pub physics_ticks: u32,
    pub environment: Environment,
    pub settings: Settings,
    pub tee: Tee,
    pub debugger: Option<Debugger>,
    startup_timeout_ms: u64,
    shutdown_timeout_ms: u64,
}

impl Launcher {
    pub fn new(
        executable: &Path,
        stage: &Stage,
        host: &HostConfig,
        settings: Settings,
        tee: Tee,
        debugger: Option<Debugger>,
    ) -> Self {
        Self {
            executable: executable.to_owned(),
            folder: stage.site.folder().to_owned(),
            manifest: stage.fixture.test_manifest.clone(),
            physics_ticks: stage.fixture.physics_ticks,
            environment: stage.environment.clone(),
            settings: Settings {
                deadlines: debugger.is_none(),
                fixed_step: true,
                ..settings
            },
            tee,
            debugger,
            startup_timeout_ms: host.startup_timeout_ms,
            shutdown_timeout_ms: host.shutdown_timeout_ms,
        }
    }

    pub fn startup_limit(&self, host: Host) -> Duration {
        let scan = if host == Host::Editor {
            self.settings.scan_timeout_ms
        } else {
            0
        };
        Duration::from_millis(self.startup_timeout_ms + scan)
    }

    pub fn shutdown_limit(&self) -> Duration {
        Duration::from_millis(self.shutdown_timeout_ms)
    }

    pub fn command(&self, host: Host) -> Command {
        let mut command = self.program();
        // Godot would turn a `%20` in an argument into a space, so the path is the working directory.
        command
            .current_dir(&self.folder)
            .args(["--headless", "--path", "."]);
        // One physics step a frame, and no sleep between frames.
        command.args(["--fixed-fps", &self.physics_ticks.to_string()]);
        if !self.tee.stderr {
            // The handler takes seconds over a backtrace, and turns every signal into an abort.
            command.arg("--disable-crash-handler");
        }
        command.arg(if host == Host::Editor {
            "--editor"
        } else {
            BOOT_SCENE
        });
        command
    }

    fn program(&self) -> Command {
        let Some(debugger) = self.debugger else {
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
