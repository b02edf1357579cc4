//! A project in a temporary folder, and the commands that run in it.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub use crate::ran::{Ran, snapshot};

pub static REPOSITORY: LazyLock<PathBuf> = LazyLock::new(|| {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .unwrap()
        .to_owned()
});

pub static GODOT: LazyLock<String> = LazyLock::new(|| {
    let found = Command::new(REPOSITORY.join("scripts/find-godot"))
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    assert!(found.status.success(), "no engine");
    String::from_utf8(found.stdout).unwrap().trim().to_owned()
});

/// Fetches and builds the `godot` crate once, for every project of these tests to share.
static SHARED_TARGET: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = REPOSITORY.join("examples/target");
    let mut cargo = Command::new("cargo");
    cargo
        .args(["build", "--locked", "--package", "godot"])
        .current_dir(REPOSITORY.join("examples"));
    assert!(
        cargo
            .env("CARGO_TARGET_DIR", &target)
            .status()
            .unwrap()
            .success()
    );
    target
});

pub struct Sandbox {
    pub root: PathBuf,
    /// Beside the root, for files that must not be part of the project.
    pub outside: PathBuf,
    pub env: BTreeMap<String, String>,
    prebuilt: bool,
    _folder: TempDir,
}

impl Sandbox {
    pub fn empty() -> Self {
        Self::at("project")
    }

    pub fn at(path: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let outside = folder.path().canonicalize().unwrap();
        fs::create_dir_all(outside.join(path)).unwrap();
        let log = outside.join("log").display().to_string();
        Self {
            root: outside.join(path),
            outside,
            env: [("PUPPET_LOG".to_owned(), log)].into(),
            prebuilt: false,
            _folder: folder,
        }
    }

    /// A Godot project with no extension. `config` is as for `configure`.
    pub fn game(config: &str) -> Self {
        let sandbox = Self::empty();
        sandbox.write("project.godot", "config_version=5\n");
        sandbox.configure(config);
        sandbox
    }

    /// Installs the stand-in for `gut` or `gdUnit4` in the Godot project in this folder.
    pub fn add_stand_in(&self, game: &str, addon: &str) {
        let stand_in = REPOSITORY.join("cli/tests/stand-ins").join(addon);
        self.copy_in(&stand_in, &format!("{game}/addons/{addon}"));
    }

    pub fn puppet(config: &str) -> Self {
        Self::empty().with_puppet(config)
    }

    pub fn with_puppet(self, config: &str) -> Self {
        self.configure(config);
        self.with_build_of("puppet")
    }

    /// `config` goes under `[gdextest]`, in dotted keys.
    pub fn configure(&self, config: &str) {
        self.write(
            ".gdextest.toml",
            format!("[gdextest]\ntest.pass_env = [\"PUPPET_*\"]\n{config}\n"),
        );
    }

    /// Takes an example's build folder, as a shard in CI would, so that no test waits for a compiler.
    pub fn with_build_of(mut self, package: &str) -> Self {
        let built = build_folder(package);
        let note = fs::read_to_string(built.join("build.json")).unwrap();
        let library = serde_json::from_str::<Value>(&note).unwrap()["file"]
            .as_str()
            .unwrap()
            .to_owned();
        self.write("build/gdextest/build.json", note);
        let copy = self.root.join("build/gdextest").join(&library);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(built.join(library), copy).unwrap();
        self.prebuilt = true;
        self
    }

    /// An ordinary gdext crate, which knows nothing of gdextest.
    pub fn add_crate(&self, folder: &str, name: &str) {
        let manifest = format!(
            "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n[lib]\ncrate-type = [\"cdylib\"]\n\n\
             [dependencies]\ngodot = {{ version = \"0.5\", features = [\"api-4-5\"] }}\n\n[profile.dev]\ndebug = \"line-tables-only\"\n"
        );
        self.write(&format!("{folder}/Cargo.toml"), manifest);
        self.write(
            &format!("{folder}/Cargo.lock"),
            fs::read(REPOSITORY.join("examples/Cargo.lock")).unwrap(),
        );
        let entry = "use godot::prelude::*;\n\nstruct Entry;\n\n#[gdextension]\nunsafe impl ExtensionLibrary for Entry {}\n";
        self.write(&format!("{folder}/src/lib.rs"), entry);
    }

    /// A crate with these tests. It uses the repository's SDK, which is then compiled only once.
    pub fn with_tests(name: &str, tests: &str) -> Self {
        let sandbox = Self::empty();
        sandbox.add_crate(".", name);
        let sdk = format!(
            "[dependencies]\ngdextest = {{ path = {:?}, optional = true }}\n",
            REPOSITORY.join("sdk/rust")
        );
        sandbox.edit("Cargo.toml", "[dependencies]\n", &sdk);
        sandbox.edit(
            "src/lib.rs",
            "struct Entry;",
            "#[cfg(feature = \"gdextest\")]\nmod tests;\nstruct Entry;",
        );
        sandbox.write_tests(tests);
        sandbox
    }

    pub fn write_tests(&self, tests: &str) {
        self.write(
            "src/tests.rs",
            format!("#![allow(unused)] use gdextest::prelude::*;\n{tests}"),
        );
    }

    /// Gives the project a game whose one autoload, `Auto`, has this script. `config` is as for `configure`.
    pub fn add_autoload(&self, script: &str, config: &str) {
        self.write("godot/auto.gd", script);
        self.write(
            "godot/project.godot",
            "config_version=5\n[autoload]\nAuto=\"*res://auto.gd\"\n",
        );
        self.configure(&format!("fixture.project = \"godot\"\n{config}"));
    }

    /// Starts the engine on the last run's fixture, with no supervisor.
    pub fn by_hand(&self, engine_flags: &str, runner_flags: &str) -> Ran {
        let mut godot = self.program(&GODOT);
        godot
            .env("HOME", &self.outside)
            .args(["--headless", "--path", "build/gdextest/project"])
            .args(engine_flags.split_whitespace())
            .args(["--", "--gdextest-run"])
            .arg(format!(
                "--gdextest-json={}/results.json",
                self.outside.display()
            ))
            .args(runner_flags.split_whitespace());
        self.finish(godot)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn script(&self, path: &str, body: &str) -> String {
        // Through a child process: a file that this one has open for writing cannot be run by its other threads' children.
        self.write(&format!("{path}.text"), format!("#!/bin/sh\n{body}\n"));
        let path = self.root.join(path);
        assert!(
            Command::new("cp")
                .arg(path.with_added_extension("text"))
                .arg(&path)
                .status()
                .unwrap()
                .success()
        );
        fs::remove_file(path.with_added_extension("text")).unwrap();
        fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
        path.display().to_string()
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old}");
        self.write(path, text.replacen(old, new, 1));
    }

    pub fn copy_in(&self, from: &Path, to: &str) {
        for (path, content) in files_of(from) {
            self.write(&format!("{to}/{path}"), content);
        }
    }

    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.env.insert(name.to_owned(), value.to_owned());
        self
    }

    /// The puppet's log as process ids and events, emptied for the next run.
    pub fn take_log(&self) -> Vec<(u32, String)> {
        let log = fs::read_to_string(self.outside.join("log")).unwrap_or_default();
        fs::write(self.outside.join("log"), "").unwrap();
        log.lines()
            .map(|line| line.split_once(' ').unwrap())
            .map(|(id, event)| (id.parse().unwrap(), event.to_owned()))
            .collect()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let unset = [
            "GODOT",
            "CI",
            "GITHUB_ACTIONS",
            "NO_COLOR",
            "CLICOLOR_FORCE",
            "RUST_BACKTRACE",
            "CARGO_TERM_COLOR",
        ];
        unset.iter().for_each(|name| _ = command.env_remove(name));
        command
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .env("CARGO_NET_OFFLINE", "true");
        command
            .env("CARGO_TARGET_DIR", &*SHARED_TARGET)
            .env("GDEXTEST_CACHE_DIR", self.outside.join("cache"));
        // No test may reach the real download site.
        command
            .env(
                "GDEXTEST_MIRROR",
                format!("file://{}/no-mirror", self.outside.display()),
            )
            .envs(&self.env);
        command
    }

    /// The engine by itself, in the project's root.
    pub fn godot(&self, arguments: &str) -> Command {
        let mut godot = self.program(&GODOT);
        godot
            .env("HOME", &self.outside)
            .args(["--headless", "--path", "."]);
        godot.args(arguments.split_whitespace());
        godot
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_gdextest"));
        command.args(shlex::split(line).unwrap());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.finish(self.command(line))
    }

    /// The line, with the real engine, and with no build where there is one already.
    pub fn engine_command(&self, line: &str) -> Command {
        let mut command = self.command(line);
        command
            .args(["--godot", &GODOT])
            .args(self.prebuilt.then_some("--no-build"));
        command
    }

    pub fn with_engine(&self, line: &str) -> Ran {
        self.finish(self.engine_command(line))
    }

    pub fn test_command(&self, arguments: &str) -> Command {
        let mut command = self.engine_command(&format!("test {arguments}"));
        command.arg("--json").arg(self.outside.join("results.json"));
        command
    }

    pub fn test(&self, arguments: &str) -> Ran {
        self.finish(self.test_command(arguments))
    }

    pub fn finish(&self, mut command: Command) -> Ran {
        self.ran(command.output().unwrap())
    }

    pub fn ran(&self, output: std::process::Output) -> Ran {
        let text = |bytes: &[u8]| {
            let text = String::from_utf8(bytes.to_vec())
                .unwrap()
                .replace(&*GODOT, "GODOT");
            text.replace(self.root.to_str().unwrap(), "ROOT")
                .replace(self.outside.to_str().unwrap(), "OUTSIDE")
        };
        let json = fs::read(self.outside.join("results.json"))
            .map_or(Value::Null, |json| serde_json::from_slice(&json).unwrap());
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            json,
        }
    }
}

fn build_folder(package: &str) -> PathBuf {
    static BUILT: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(package);
    let mut built = BUILT.lock().unwrap();
    if !built.iter().any(|done| done == package) {
        // The root is the workspace's, so reports name files as in `puppet/src/lib.rs`.
        let sandbox = Sandbox::empty();
        let config = format!(
            "[gdextest]\nbuild_dir = {root:?}\ncargo.package = {package:?}\ncargo.manifest = {:?}\n",
            REPOSITORY.join("examples")
        );
        sandbox.write(".gdextest.toml", config);
        sandbox.with_engine("test --no-run").exits(0);
        let mut note: Value =
            serde_json::from_slice(&fs::read(root.join("build.json")).unwrap()).unwrap();
        note["library"]["to_workspace"] = ".".into();
        note["root"] = REPOSITORY.join("examples").to_str().into();
        fs::write(root.join("build.json"), note.to_string()).unwrap();
        built.push(package.to_owned());
    }
    root
}

/// Every file below a folder, apart from build output.
pub fn files_of(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let walk = walkdir::WalkDir::new(folder).into_iter();
    let entries = walk.filter_entry(|entry| {
        entry.depth() == 0
            || !["build", "target", ".git"]
                .iter()
                .any(|name| entry.file_name() == *name)
    });
    let files = entries
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file());
    files
        .map(|file| {
            (
                file.path()
                    .strip_prefix(folder)
                    .unwrap()
                    .display()
                    .to_string(),
                fs::read(file.path()).unwrap(),
            )
        })
        .collect()
}

/// The limit only keeps a broken build from hanging the suite.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(
            start.elapsed() < Duration::from_secs(300),
            "gave up waiting for {what}"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}
