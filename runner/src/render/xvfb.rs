//! The private displays of one run. Each is lent to one engine process at a time.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gdextest_fixture::Window;
use gdextest_protocol::picture::RawImage;
use gdextest_supervisor::Display;
use tempfile::TempDir;

use super::error::{Error, Result};
use super::tools::Tools;

/// The screen is larger only for a larger window.
const SMALLEST_SCREEN: [u16; 2] = [1920, 1080];
const LONGEST_SIDE: u16 = 16_384;

/// For `OS.alert`, Godot runs the first such program on PATH and waits for it. A real one would wait
/// for a click, on a display that nobody sees.
const ALERT: (&str, &str) = ("zenity", "#!/bin/sh\nprintf '%s: %s\\n' \"$5\" \"$7\"\n");

type Idle = Arc<Mutex<Vec<(Display, TempDir)>>>;

fn lock(idle: &Idle) -> MutexGuard<'_, Vec<(Display, TempDir)>> {
    idle.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Displays {
    window: Window,
    scratch: PathBuf,
    idle: Idle,
}

/// Dropping it gives the display back.
pub struct Screen {
    display: Option<(Display, TempDir)>,
    idle: Idle,
}

impl Displays {
    /// Starts nothing yet.
    pub fn new(window: Window, scratch: &Path) -> Self {
        Self {
            window,
            scratch: scratch.to_owned(),
            idle: Idle::default(),
        }
    }

    pub fn lend(&self, engine: &mut Command) -> Result<Screen> {
        let tools = Tools::find(&self.window.rendering_method)?;
        tools.choose_drivers(engine);
        // With no window manager, a window is on the screen only where it asks to be.
        engine.args(["--display-driver", "x11", "--position", "0,0"]);
        // Otherwise the engine starts a message bus for the new display, which leaves the process group.
        engine.env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        let idle = lock(&self.idle).pop();
        // A test may have brought the last one down.
        let display = match idle.filter(|(display, _)| display.lend_to(engine).is_ok()) {
            Some(display) => display,
            None => self.start(&tools, engine)?,
        };
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders = [display.1.path().to_owned()]
            .into_iter()
            .chain(std::env::split_paths(&inherited));
        engine.env(
            "PATH",
            std::env::join_paths(folders).unwrap_or(inherited.clone()),
        );
        Ok(Screen {
            display: Some(display),
            idle: Arc::clone(&self.idle),
        })
    }

    fn start(&self, tools: &Tools, engine: &mut Command) -> Result<(Display, TempDir)> {
        let folder = tempfile::Builder::new()
            .prefix("display-")
            .tempdir_in(&self.scratch)?;
        let alert = folder.path().join(ALERT.0);
        fs_err::write(&alert, ALERT.1)?;
        fs_err::set_permissions(alert, Permissions::from_mode(0o755))?;
        let xvfb = || {
            let mut command = Command::new(&tools.xvfb);
            tools.choose_drivers(&mut command);
            // The server would write a cache of shaders into the user's home.
            command.env("MESA_SHADER_CACHE_DISABLE", "true");
            if !tools.uses_opengl {
                // Loading the driver is most of its start.
                command.args(["-extension", "GLX"]);
            }
            command
        };
        let size =
            [0, 1].map(|side| self.window.size[side].clamp(SMALLEST_SCREEN[side], LONGEST_SIDE));
        let display = Display::start(xvfb, size, folder.path())
            .and_then(|display| display.lend_to(engine).map(|()| display))
            .map_err(|error| Error::Xvfb(error.to_string()))?;
        Ok((display, folder))
    }
}

impl Screen {
    /// For after the engine has ended.
    pub fn last_frame(&self, file: PathBuf) -> Option<RawImage> {
        self.display.as_ref()?.0.last_frame(file).ok()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        lock(&self.idle).extend(self.display.take());
    }
}

/// For `doctor`: what tests would draw with.
pub fn describe(method: &str) -> Result<String> {
    let tools = Tools::find(method)?;
    let driver = if tools.uses_opengl {
        "OpenGL"
    } else {
        "Vulkan"
    };
    Ok(format!(
        "{method}, with {} and Mesa's {driver} driver",
        tools.xvfb.display()
    ))
}
