//! Builds a suite that has no build system, with a compiler that takes GCC's options.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::SystemTime;

use gdextest_fixture::{Stamp, sha256};

use super::flags::Flags;
use super::sources;
use super::tool::{COMPILE_COMMANDS, run_tool, sdk_folder};
use crate::Project;
use crate::build::error::Result;
use crate::build::inputs::Inputs;
use crate::files::{depfile_inputs, read_note, slashes, write_if_changed, write_note};

fn words_of(variable: &str) -> Vec<String> {
    std::env::var(variable)
        .ok()
        .and_then(|text| shlex::split(&text))
        .unwrap_or_default()
}

/// Never empty.
pub fn compiler() -> Vec<String> {
    Some(words_of("CXX"))
        .filter(|words| !words.is_empty())
        .unwrap_or_else(|| vec!["c++".to_owned()])
}

fn command() -> Command {
    let words = compiler();
    let mut command = Command::new(&words[0]);
    command
        .args(&words[1..])
        .args(words_of("CXXFLAGS"))
        .args(["-fPIC", "-pthread"]);
    command
}

fn compile_command(file: PathBuf, sdk: &Path, flags: &Flags) -> Command {
    let mut command = command();
    let is_c = file.extension().is_some_and(|extension| extension == "c");
    let language: &[&str] = if is_c {
        &["-x", "c"]
    } else {
        &["-std=c++20", "-x", "c++"]
    };
    // As written, since reports show it, unless the compiler would take it for an option.
    let looks_like_an_option = file.to_string_lossy().starts_with(['-', '@']);
    command
        .args(language)
        .args(["-Wall", "-Wextra", "-fvisibility=hidden"])
        .args(["-DGDEXTEST_ENABLED", "-DGDEXTEST_BUILDING"])
        .args(&flags.compile)
        .args(["-I.", "-Isrc", "-Iinclude", "-I"])
        .arg(sdk.join("include"))
        .arg("-c")
        .arg(Path::new(if looks_like_an_option { "." } else { "" }).join(file));
    command
}

/// Clang expects the program to bring a sanitizer's runtime. GCC does not know this question.
fn sanitizer_runtime() -> Vec<String> {
    let answer = command().arg("-print-runtime-dir").output();
    let Some(answer) = answer.ok().filter(|answer| answer.status.success()) else {
        return Vec::new();
    };
    let folder = String::from_utf8_lossy(&answer.stdout);
    vec![
        "-shared-libsan".to_owned(),
        format!("-Wl,-rpath,{}", folder.trim()),
    ]
}

pub fn build(project: &Project, quiet: bool) -> Result<(PathBuf, Inputs)> {
    let (sdk, folder) = (sdk_folder(project)?, project.products_dir().join("obj"));
    let mut files = sources::find(project)?;
    files.extend(
        project
            .config
            .cpp
            .bootstrap
            .clone()
            .filter(|file| project.path(file).is_file() && !files.contains(file)),
    );
    files.extend(["src/gdextest.cpp", "src/adapter.cpp"].map(|file| sdk.join(file)));
    let objects: Vec<PathBuf> = files
        .iter()
        .map(|file| {
            folder.join(format!(
                "{:.16}.o",
                sha256(file.as_os_str().as_encoded_bytes())
            ))
        })
        .collect();
    fs_err::create_dir_all(&folder)?;

    let flags = Flags::of(project, &sdk);
    let compiling = |file| compile_command(file, &sdk, &flags);
    let describe = |file: &PathBuf| {
        let command = compiling(file.clone());
        let words = [command.get_program()]
            .into_iter()
            .chain(command.get_args());
        let arguments: Vec<_> = words.map(OsStr::to_string_lossy).collect();
        let (directory, file) = (slashes(&project.root), slashes(&project.root.join(file)));
        serde_json::json!({ "directory": directory, "file": file, "arguments": arguments })
    };
    let commands = serde_json::Value::from_iter(files.iter().map(describe));
    let text = format!("{commands:#}");
    write_if_changed(&folder.with_file_name(COMPILE_COMMANDS), text.as_bytes())?;

    let next = AtomicUsize::new(0);
    let compile = || -> Result<()> {
        while let index = next.fetch_add(1, SeqCst)
            && let Some((file, object)) = files.get(index).zip(objects.get(index))
        {
            let mut command = compiling(file.clone());
            command.arg("-MD");
            let label = (!quiet).then(|| format!("Compiling {}", file.display()));
            make(project, command, object, label, || {
                depfile_inputs(&object.with_extension("d"))
            })?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..std::thread::available_parallelism().map_or(1, usize::from))
            .map(|_| scope.spawn(compile))
            .collect();
        threads.into_iter().try_for_each(|thread| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })?;

    let library = folder.join(format!("tests{}", std::env::consts::DLL_SUFFIX));
    let mut link = command();
    link.arg("-shared")
        .args(&objects)
        .args(words_of("LDFLAGS"))
        .args(&flags.link)
        .args(cfg!(target_os = "linux").then_some("-ldl"));
    if !project.instrumentation.sanitizers.is_empty() {
        link.args(sanitizer_runtime());
    }
    make(project, link, &library, None, || Ok(objects.clone()))?;

    let mut inputs = Inputs::default();
    for object in &objects {
        inputs
            .files
            .extend(depfile_inputs(&object.with_extension("d"))?);
    }
    // Which compiler it is may differ between machines.
    inputs.flags.extend(
        compiler()
            .into_iter()
            .skip_while(|word| !word.starts_with('-')),
    );
    inputs.add_variables(|name| ["CXXFLAGS", "LDFLAGS"].contains(&name));
    Ok((library, inputs))
}

/// Runs the command unless it, its compiler, its inputs and its output are all as they were last time.
fn make(
    project: &Project,
    mut command: Command,
    output: &Path,
    label: Option<String>,
    inputs: impl Fn() -> std::io::Result<Vec<PathBuf>>,
) -> Result<()> {
    command.arg("-o").arg(output);
    let (note, key) = (output.with_extension("json"), format!("{command:?}"));
    let stamps = |files: &[PathBuf]| {
        files
            .iter()
            .map(|file| Stamp::of(&project.root.join(file)).ok())
            .collect::<Vec<_>>()
    };
    if read_note(&note).is_some_and(|(old_key, files, old): (String, Vec<PathBuf>, Vec<_>)| {
        old_key == key && stamps(&files) == old
    }) {
        return Ok(());
    }
    if let Some(label) = label {
        eprintln!("{label}");
    }
    gdextest_fixture::owned::remove(&note)?;
    let began = SystemTime::now();
    run_tool(&mut command, project, None)?;
    let mut files = inputs()?;
    let saved_meanwhile = |file: &PathBuf| {
        project
            .root
            .join(file)
            .metadata()
            .and_then(|file| file.modified())
            .is_ok_and(|time| time > began)
    };
    if !files.iter().any(saved_meanwhile) {
        files.extend(
            which::which(command.get_program())
                .into_iter()
                .chain([output.to_owned()]),
        );
        write_note(&note, &(key, &files, stamps(&files)))?;
    }
    Ok(())
}
