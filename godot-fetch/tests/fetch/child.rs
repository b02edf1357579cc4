//! Installs in another process, for tests of signals, limits and environment variables.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, process, thread};

use godot_fetch::{Fetcher, Lock, Progress};

use crate::scene::{Scene, limits, report};

const LOCK_VARIABLE: &str = "GODOT_FETCH_TEST_LOCK";

/// Leaves a file beside the lock when it has to wait.
struct Marker(PathBuf);

impl Progress for Marker {
    fn waiting(&mut self, _: &str) {
        fs::write(
            self.0.with_extension(format!("{}.waiting", process::id())),
            "",
        )
        .unwrap();
    }
}

/// The child's `main`. It does nothing in an ordinary run.
#[test]
fn install() {
    let Some(path) = env::var_os(LOCK_VARIABLE).map(PathBuf::from) else {
        return;
    };
    let lock = Lock::read(&path).unwrap().unwrap();
    let fetcher = Fetcher::from_env(false).map(|fetcher| fetcher.with_limits(limits()));
    if let Err(error) = fetcher.and_then(|fetcher| fetcher.engine(&lock, &mut Marker(path))) {
        eprintln!("{}", report(&error));
        process::exit(2);
    }
}

pub fn command(scene: &Scene, lock: &Lock) -> Command {
    configure(Command::new(env::current_exe().unwrap()), scene, lock)
}

/// The child, after a shell has run `setup`.
#[cfg(unix)]
pub fn command_after(setup: &str, scene: &Scene, lock: &Lock) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell
        .arg("-c")
        .arg(format!(r#"{setup}; exec "$0" "$@""#))
        .arg(env::current_exe().unwrap());
    configure(shell, scene, lock)
}

fn configure(mut command: Command, scene: &Scene, lock: &Lock) -> Command {
    let path = scene.path(Lock::FILE_NAME);
    lock.write(&path).unwrap();
    command
        .args(["--exact", "child::install", "--nocapture"])
        .env_clear()
        // Windows cannot open a socket without it.
        .envs(env::var_os("SystemRoot").map(|root| ("SystemRoot", root)))
        .env(LOCK_VARIABLE, path)
        .env("GDEXTEST_CACHE_DIR", scene.path("cache"))
        .env("GDEXTEST_MIRROR", scene.url("mirror"))
        .current_dir(scene.path(""))
        .stdout(Stdio::null());
    command
}

/// The error holds what the child reported.
pub fn run(command: &mut Command) -> Result<(), String> {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    if output.status.success() {
        Ok(())
    } else {
        Err(stderr)
    }
}

/// The deadline only turns a hang into a failure.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        thread::sleep(Duration::from_millis(1));
    }
}
