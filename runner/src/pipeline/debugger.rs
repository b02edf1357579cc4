//! Starts the engine under a debugger.

use std::io::Read;
use std::path::Path;
use std::process::Command;

/// Where a debugger finds the user's own settings. The engine finds the game's saves by them too.
const SETTINGS_FOLDERS: [&str; 2] = ["HOME", "XDG_CONFIG_HOME"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Debugger {
    Gdb,
    Lldb,
}

impl Debugger {
    pub fn program<'a>(self) -> &'a Path {
        Path::new(match self {
            Self::Gdb => "gdb",
            Self::Lldb => "lldb",
        })
    }

    /// `command` has the engine's environment. The debugger gets the user's terminal and settings,
    /// and gives the engine its private folders back. The engine's arguments come next.
    pub fn wrap(self, command: &mut Command, engine: &Path) {
        let private: Vec<String> = (command.get_envs())
            .filter(|(name, _)| SETTINGS_FOLDERS.iter().any(|folder| name == folder))
            .filter_map(|(name, value)| Some(format!("{}={}", name.display(), value?.display())))
            .collect();
        let own = SETTINGS_FOLDERS.into_iter().chain(["TERM"]);
        command.envs(own.filter_map(|name| Some((name, std::env::var_os(name)?))));
        match self {
            Self::Gdb => {
                for variable in private {
                    command.args(["-ex", &format!("set environment {variable}")]);
                }
                command.arg("--args");
            }
            Self::Lldb => {
                let quoted: Vec<String> = private.iter().map(|text| lldb_quoted(text)).collect();
                let variables = format!("settings append target.env-vars {}", quoted.join(" "));
                command.args(["-O", "settings set target.process.stop-on-exec false"]);
                command.args(["-O", &variables, "--"]);
            }
        }
        if is_script(engine) {
            // A debugger cannot load a wrapper script, but it follows a shell through `exec`.
            command.args(["/bin/sh", "-c", "exec \"$0\" \"$@\""]);
        }
        command.arg(engine);
    }
}

/// Between double quotes, lldb gives a meaning to these three alone.
fn lldb_quoted(text: &str) -> String {
    let escaped = ["\\", "\"", "`"]
        .iter()
        .fold(text.to_owned(), |text, special| {
            text.replace(special, &format!("\\{special}"))
        });
    format!("\"{escaped}\"")
}

fn is_script(program: &Path) -> bool {
    let mut start = [0; 2];
    std::fs::File::open(program)
        .and_then(|mut file| file.read_exact(&mut start))
        .is_ok()
        && start == *b"#!"
}
