//! The command that starts an engine on a fixture.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use gdextest_fixture::{BOOT_SCENE, FolderPool, PhysicsTicks, Window};
use gdextest_protocol::program::Program;
use gdextest_protocol::settings::{Host, HostKind};
use gdextest_protocol::suites::SDK_FOLDER;
use gdextest_protocol::test::Runner;
use gdextest_protocol::wire::Tests;
use gdextest_supervisor::EngineCommand;
use gdextest_verdict::{Ending, Task};

use super::debugger::Debugger;
use super::error::Result;
use crate::engine::Environment;
use crate::render::{Displays, Screen, ShaderCache};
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
    pub rendering: Rendering,
}

/// For the processes that render.
pub struct Rendering {
    method: String,
    displays: Displays,
    shaders: ShaderCache,
}

impl Rendering {
    pub fn new(window: Window, environment: &Environment) -> Self {
        Self {
            method: window.rendering_method.clone(),
            displays: Displays::new(window, &environment.scratch),
            shaders: ShaderCache(environment.scratch.with_file_name("shaders")),
        }
    }

    fn apply(&self, command: &mut Command, host: Host, home: &Path) -> Result<Screen> {
        command.args([
            "--rendering-method",
            &self.method,
            "--audio-driver",
            "Dummy",
        ]);
        // A thread of its own would draw each frame at no fixed time, and logs errors as it ends.
        command.args(["--render-thread", "safe"]);
        // Programs and other frameworks get the window that the project asks for, as they do by themselves.
        command.args(host.is_for_sdks().then_some("--windowed"));
        self.shaders.lend(command, home)?;
        Ok(self.displays.lend(command)?)
    }
}

impl Launcher {
    /// The process has its folder, its home and its display until `on_end` is called or dropped. Call
    /// this just before the start: a new folder takes as long as a copy of the project.
    pub fn command(&self, task: Task, debugger: Option<Debugger>) -> Result<EngineCommand> {
        let mut command = Command::new(debugger.map_or(&*self.executable, Debugger::program));
        let folder = self.folders.take().map_err(io::Error::other)?;
        let environment = self.environment.clone();
        let home = environment.apply(&mut command)?;
        if let Some(debugger) = debugger {
            debugger.wrap(&mut command, &self.executable);
        }
        // Godot would turn a `%20` in an argument into a space, so the path is the working directory.
        command.current_dir(folder.path()).args(["--path", "."]);
        let (host, program) = match task {
            Task::List(host) | Task::Run(host) => (host, None),
            Task::Program(host, index) => (host, self.programs.get(index)),
        };
        let screen = match host.renders {
            true => Some(Arc::new(self.rendering.apply(
                &mut command,
                host,
                home.path(),
            )?)),
            false => None,
        };
        command.args((!host.renders).then_some("--headless"));
        let is_editor = host.kind == HostKind::Editor;
        let PhysicsTicks { game, editor } = self.physics_ticks;
        let ticks = if is_editor { editor } else { game };
        let in_framework = host.is_framework() && self.frameworks_in_real_time;
        if !program.map_or(in_framework, |program| program.real_time) {
            // One physics step a frame, and no sleep between frames.
            command.args(["--fixed-fps", &ticks.to_string()]);
            command.args(host.renders.then_some("--disable-vsync"));
        }
        if !self.verbose {
            // The handler takes seconds over a backtrace, and turns every signal into an abort.
            command.arg("--disable-crash-handler");
        }
        let tests = self.add_tests(&mut command, host, program, matches!(task, Task::List(_)));
        if is_editor {
            environment.lend_editor_docs(home.path())?;
        }
        let home_path = home.path().to_owned();
        let last_frame = screen.clone().map(|screen| {
            let file = home_path.join("screen.rgba");
            Box::new(move || screen.last_frame(file)) as _
        });
        let shaders = self.rendering.shaders.clone();
        let on_end = move |ending: &Ending| {
            // Without these the next engine is only slower.
            if is_editor && *ending == Ending::Exited(0) {
                let _ = environment.keep_editor_docs(home.path());
            }
            if host.renders && *ending == Ending::Exited(0) {
                let _ = shaders.keep(home.path());
            }
            drop((folder, screen));
        };
        Ok(EngineCommand {
            command,
            tests,
            home: home_path,
            rendering_method: host.renders.then(|| self.rendering.method.clone()),
            last_frame,
            wanted_output: program
                .map(|program| program.output.clone())
                .unwrap_or_default(),
            is_debugged: debugger.is_some(),
            on_end: Box::new(on_end),
        })
    }

    /// Adds the arguments that say what the engine is to run.
    fn add_tests(
        &self,
        command: &mut Command,
        host: Host,
        program: Option<&Program>,
        lists: bool,
    ) -> Tests {
        match (host.kind, program) {
            (_, Some(program)) => {
                add_program(command, program);
                Tests::Program
            }
            (HostKind::Gut, _) => {
                add_adapter(command, &GUT);
                Tests::Framework {
                    runner: Runner::Gut,
                    lists,
                }
            }
            (HostKind::GdUnit4, _) => {
                // It reads errors from the log, which the fixture's settings have switched off.
                command.args(["--log-file", "user://logs/godot.log"]);
                add_adapter(command, &GDUNIT4);
                Tests::Framework {
                    runner: Runner::GdUnit4,
                    lists,
                }
            }
            (kind, _) => {
                command.arg(if kind == HostKind::Editor {
                    "--editor"
                } else {
                    BOOT_SCENE
                });
                self.tests.clone()
            }
        }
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
