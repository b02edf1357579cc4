//! Builds through the project's own SConstruct, wired to our SConscript or not.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

use gdextest_fixture::owned;
use serde::Deserialize;

use super::flags::Flags;
use super::sources;
use super::tool::{run_tool, sdk_folder};
use crate::Project;
use crate::build::error::{Error, Result};
use crate::build::exports::Exports;
use crate::files::slashes;

/// Stands in for the SConstruct, and runs it. SCons reads it from stdin, so no file has to be removed.
/// The SConstruct may read `tests=true`, and godot-cpp must not warn that it knows no such variable.
const STAND_IN: &str = r#"
import os as gdextest_os, sys as gdextest_sys, SCons.Variables as gdextest_variables
gdextest_variables.Variables.UnknownVariables = lambda self: {k: v for k, v in self.unknown.items() if k != "tests"}
__file__ = gdextest_os.path.abspath("SConstruct")
gdextest_sys.path.insert(0, gdextest_os.path.dirname(__file__))
with open(__file__, "rb") as gdextest_file:
    exec(compile(gdextest_file.read(), __file__, "exec"))
"#;

/// Follows the stand-in where the SConstruct is not wired.
const UNWIRED: &str = r#"
if "env" not in globals():
    gdextest_sys.exit("gdextest: the SConstruct has no variable `env`; wire it with `gdextest scaffold`")
env.SConscript(File(gdextest_os.environ["gdextest_FRAMEWORK_DIR"] + "/SConscript"), exports={"env": env})
"#;

/// What `gdextest scaffold --apply` adds to the SConstruct.
const WIRING: &str = r#"
# Builds the tests under `scons tests=true`, and does nothing otherwise.
env.SConscript("extern/gdextest/SConscript", exports={"env": env, "gdextest": {}})
"#;

/// Goes before the call of godot-cpp's SConstruct.
const HIDING: &str = "ARGUMENTS.pop(\"tests\", None)  # gdextest reads `tests=true`, of which godot-cpp would warn.\n";

/// The text of an SConstruct with the wiring added.
pub fn wired(old: &[u8]) -> Vec<u8> {
    let has = |text: &[u8], part: &str| text.windows(part.len()).any(|at| at == part.as_bytes());
    let line_end = if has(old, "\r\n") { "\r\n" } else { "\n" };
    let mut hides = !has(old, "\"tests\"") && !has(old, "'tests'");
    let mut text = Vec::new();
    for line in old.split_inclusive(|&byte| byte == b'\n') {
        let is_statement = line.first().is_some_and(u8::is_ascii_alphabetic);
        if is_statement && has(line, "SConscript(") && std::mem::take(&mut hides) {
            text.extend(HIDING.replace('\n', line_end).bytes());
        }
        text.extend(line);
    }
    text.extend(WIRING.replace('\n', line_end).bytes());
    text
}

/// What the SConscript leaves in the build folder.
#[derive(Deserialize)]
pub(super) struct Report {
    pub library: PathBuf,
    pub exports: Exports,
    /// An older copy of the SDK does not.
    #[serde(default)]
    builds_consumer: bool,
    /// Nor does it list these.
    pub sources: Option<Vec<PathBuf>>,
    #[serde(default)]
    pub flags: String,
}

const REPORT: &str = "scons.json";

pub fn is_wired(project: &Project) -> Result<bool> {
    let text =
        String::from_utf8_lossy(&fs_err::read(project.root.join("SConstruct"))?).into_owned();
    let code = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    let names_ours = |line: &str| {
        line.contains("gdextest/SConscript")
            || (line.contains("\"SConscript\"") && text.contains("gdextest"))
    };
    Ok(code.into_iter().any(names_ours))
}

/// What the config says, for the SConscript and for a build command.
pub fn variables(project: &Project) -> Result<BTreeMap<String, String>> {
    let (config, build_dir) = (&project.config.cpp, project.claim_products_dir()?);
    // An SConstruct may name its own sources, so having none is not yet an error.
    let (files, no_files) = match sources::find(project) {
        Ok(files) => (
            files.iter().map(|file| slashes(file)).collect(),
            String::new(),
        ),
        Err(error) => (Vec::new(), error.to_string()),
    };
    let manifest = project
        .config
        .fixture
        .consumer_manifest
        .iter()
        .map(|path| project.path(path));
    let consumer = project.consumer_libraries().into_iter().chain(manifest);
    let consumer: Vec<String> = consumer.map(|path| path.display().to_string()).collect();
    let separator = if cfg!(windows) { ";" } else { ":" };
    let sdk = sdk_folder(project)?;
    let flags = Flags::of(project, &sdk);
    let variables = [
        ("COMPILE_FLAGS", flags.compile.join(" ")),
        ("LINK_FLAGS", flags.link.join(" ")),
        ("CONSUMER", consumer.join(separator)),
        ("PROJECT_ROOT", project.root.display().to_string()),
        ("FRAMEWORK_DIR", sdk.display().to_string()),
        ("BUILD_DIR", build_dir.display().to_string()),
        ("SOURCES", files.join(separator)),
        ("SOURCES_ERROR", no_files),
        (
            "HOST_MODE",
            project.config.host.mode.name_of_mode().to_owned(),
        ),
        (
            "BOOTSTRAP",
            config.bootstrap.as_deref().map(slashes).unwrap_or_default(),
        ),
        (
            "OUT_DIR",
            slashes(
                &config
                    .out_dir
                    .clone()
                    .unwrap_or_else(|| build_dir.join("bin")),
            ),
        ),
        (
            "INSTRUMENTED",
            project.instrumentation.name().unwrap_or_default(),
        ),
        ("OUT_NAME", config.out_name.clone()),
        (
            "SUFFIX",
            format!(".{OS}.template_debug.{}", ARCH.replace("aarch64", "arm64")),
        ),
    ];
    Ok(variables
        .into_iter()
        .map(|(name, value)| (format!("gdextest_{name}"), value))
        .collect())
}

pub(crate) fn command(project: &Project, quiet: bool) -> Command {
    let mut scons = Command::new(which::which("scons").unwrap_or_else(|_| "scons".into()));
    let jobs = std::thread::available_parallelism().map_or(1, usize::from);
    scons
        .args([if quiet { "-s" } else { "-Q" }, &format!("-j{jobs}")])
        .args(&project.config.cpp.args)
        .env("PYTHONDONTWRITEBYTECODE", "1");
    scons
}

pub(super) fn build(project: &Project, quiet: bool) -> Result<Report> {
    owned::remove(&project.products_dir().join(REPORT))?;
    let mut scons = command(project, quiet);
    // Our target alone, so that the user's own library is built only for a consumer extension.
    scons
        .args(["tests=true", "gdextest"])
        .envs(variables(project)?);
    let mut input = tempfile::tempfile()?;
    input.write_all(STAND_IN.as_bytes())?;
    if !is_wired(project)? {
        sources::find(project)?;
        input.write_all(UNWIRED.as_bytes())?;
    }
    input.rewind()?;
    run_tool(scons.args(["-f", "-"]), project, Some(input))?;
    let report = read_report(project)?;
    if !report.builds_consumer && report.exports.over(&project.config)?.fixture.has_consumer() {
        run_tool(&mut command(project, quiet), project, None)?;
    }
    Ok(report)
}

pub(super) fn read_report(project: &Project) -> Result<Report> {
    serde_json::from_slice(&fs_err::read(project.products_dir().join(REPORT))?)
        .map_err(|error| Error::ExportType(error.to_string()))
}
