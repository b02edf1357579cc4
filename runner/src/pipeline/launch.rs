//! The command that starts an engine on a fixture.

use std::io;
use std::path::PathBuf;
use std::process::Command;

use gdextest_fixture::{BOOT_SCENE, FolderPool, PhysicsTicks};
use gdextest_protocol::program::Program;
use gdextest_protocol::settings::Host;
use gdextest_protocol::suites::SDK_FOLDER;
use gdextest_protocol::test::Runner;
use gdextest_protocol::wire::Tests;
use gdextest_supervisor::EngineCommand;
use gdextest_verdict::{Ending, Task};

use super::debugger::Debugger;
use crate::engine::Environment;
use crate::suites::frameworks::{Framework, GDUNIT4, GUT};
use crate::suites::programs::is_scene;

pub struct Launcher {
    pub executable: PathBuf,
    pub folders: FolderPool,
    pub physics_ticks: PhysicsTicks,
    pub environment: Environment,
    /// Keeps the engine's own handler of crashes, which prints a backtrace.
    pub verbose: bool,
    /// Of our SDKs.
    pub tests: Tests,
    pub programs: Vec<Program>,
    /// Whether frames keep real time under GUT and gdUnit4.
    pub frameworks_in_real_time: bool,
}

impl Launcher {
    /// The process has its folder and its home until `on_end` is called or dropped. Call this just
    /// before the start: a new folder takes as long as a copy of the project.
    pub fn command(&self, task: Task, debugger: Option<Debugger>) -> io::Result<EngineCommand> {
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
        let (host, program) = match task {
            Task::List(host) | Task::Run(host) => (host, None),
            Task::Program(index) => (Host::Program, self.programs.get(index)),
        };
        let is_editor = host == Host::Editor;
        let PhysicsTicks { game, editor } = self.physics_ticks;
        let ticks = if is_editor { editor } else { game };
        let in_framework = host.is_framework() && self.frameworks_in_real_time;
        if !program.map_or(in_framework, |program| program.real_time) {
            // One physics step a frame, and no sleep between frames.
            command.args(["--fixed-fps", &ticks.to_string()]);
        }
        if !self.verbose {
            // The handler takes seconds over a backtrace, and turns every signal into an abort.
            command.arg("--disable-crash-handler");
        }
        let lists = matches!(task, Task::List(_));
        let tests = match (host, program) {
            (_, Some(program)) => {
                add_program(&mut command, program);
                Tests::Program
            }
            (Host::Gut, _) => {
                add_adapter(&mut command, &GUT);
                Tests::Framework {
                    runner: Runner::Gut,
                    lists,
                }
            }
            (Host::GdUnit4, _) => {
                // It reads errors from the log, which the fixture's settings have switched off.
                command.args(["--log-file", "user://logs/godot.log"]);
                add_adapter(&mut command, &GDUNIT4);
                Tests::Framework {
                    runner: Runner::GdUnit4,
                    lists,
                }
            }
            _ => {
                command.arg(if is_editor { "--editor" } else { BOOT_SCENE });
                self.tests.clone()
            }
        };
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
            tests,
            wanted_output: program
                .map(|program| program.output.clone())
                .unwrap_or_default(),
            is_debugged: debugger.is_some(),
            on_end: Box::new(on_end),
        })
    }
}

fn add_adapter(command: &mut Command, framework: &Framework) {
    let (main_loop, _) = framework.adapter[0];
    command.args(["--script", &format!("res://{SDK_FOLDER}/{main_loop}")]);
}

fn add_program(command: &mut Command, program: &Program) {
    command
        .args((!is_scene(&program.path)).then_some("--script"))
        .arg(format!("res://{}", program.path))
        .args(&program.engine_args)
        .args((!program.args.is_empty()).then_some("--"))
        .args(&program.args);
}
