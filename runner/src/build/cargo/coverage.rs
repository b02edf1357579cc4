//! Has cargo compile the user's own crates with counters, and leave all others as they are.
//!
//! Stable cargo has no flags for one package, and `RUSTFLAGS` would compile `godot` again. So this
//! program stands between cargo and rustc. Cargo cannot see what it adds, and gives a cdylib the same
//! file name in every build, so by itself that would pass for the ordinary library ever after. Those
//! packages therefore get an odd setting, which tells both cargo and this program that they differ.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use gdextest_supervisor::CannotStart;

use super::command::{CargoFlags, command, stdout_of};
use super::config_files;
use crate::Project;
use crate::build::error::Result;

/// Set while this program is cargo's wrapper. It holds the user's own wrapper, or nothing.
const NEXT_WRAPPER: &str = "GDEXTEST_NEXT_RUSTC_WRAPPER";
/// One more than cargo's default.
const MARK: &str = "codegen-units=257";
const SDK_PACKAGES: [&str; 3] = ["gdextest", "gdextest-abi", "gdextest-macros"];

/// `selection` holds the arguments that choose the build's package and features.
pub fn instrument(
    build: &mut Command,
    project: &Project,
    manifest: &Path,
    selection: &[&str],
    profile: &str,
    flags: CargoFlags,
) -> Result<()> {
    let mut tree = command("tree", manifest, flags);
    tree.args(selection)
        .args(["--edges=normal,no-proc-macro", "--prefix=none"])
        .args(["--color=never", "--format={p}"]);
    let (tree, mut own_code) = (stdout_of("tree", &mut tree)?, project.own_code());
    let packages: BTreeSet<(&str, &Path)> = tree.lines().filter_map(local_package).collect();
    for (name, folder) in packages {
        if !SDK_PACKAGES.contains(&name) && own_code.name(&folder.join("Cargo.toml")).is_some() {
            // Stripping would take the map of the counters along.
            for setting in [MARK, "strip=false"] {
                let setting = format!("profile.{profile}.package.\"{name}\".{setting}");
                build.args(["--config", &setting]);
            }
        }
    }
    // A build script may use one of those crates, and would leave its counts among the sources.
    let unused = project.claim_products_dir()?.join("unused-counts");
    build
        .env(NEXT_WRAPPER, users_wrapper(manifest).unwrap_or_default())
        .env("RUSTC_WRAPPER", std::env::current_exe()?)
        .env("LLVM_PROFILE_FILE", unused);
    Ok(())
}

/// From a line such as `game v0.1.0 (/home/me/game)`.
fn local_package(line: &str) -> Option<(&str, &Path)> {
    let (name, rest) = line.trim_end_matches(" (*)").split_once(' ')?;
    let folder = Path::new(rest.split_once(" (")?.1.strip_suffix(')')?);
    folder.is_absolute().then_some((name, folder))
}

fn users_wrapper(manifest: &Path) -> Option<OsString> {
    let folder = manifest.parent()?;
    let configured = || {
        config_files::read(folder).find_map(|(file, config)| {
            let program = config.get("build")?.get("rustc-wrapper")?.as_str()?;
            Some((file.parent()?.parent()?.to_owned(), program.into()))
        })
    };
    let variables = ["RUSTC_WRAPPER", "CARGO_BUILD_RUSTC_WRAPPER"];
    let given = variables.into_iter().find_map(std::env::var_os);
    let given = given.map(|program| (folder.to_owned(), program));
    let (base, program): (_, OsString) = given.or_else(configured)?;
    let is_path = Path::new(&program).components().count() > 1;
    Some(match is_path {
        true => base.join(program).into(),
        false => program,
    })
}

/// Whether cargo has started this process in place of the compiler.
pub fn is_wrapper() -> bool {
    std::env::var_os(NEXT_WRAPPER).is_some() && std::env::args_os().len() > 1
}

/// Runs the compiler that this process's arguments name, and gives its exit code.
pub fn run_compiler() -> Result<i32, CannotStart> {
    let next = std::env::var_os(NEXT_WRAPPER).filter(|program| !program.is_empty());
    let mut words = next.into_iter().chain(std::env::args_os().skip(1));
    let mut compiler = Command::new(words.next().unwrap_or_default());
    compiler.args(words).env_remove(NEXT_WRAPPER);
    if is_measured(&compiler) {
        compiler.args(counting_flags());
    }
    match compiler.status() {
        Ok(status) => Ok(status.code().unwrap_or_else(|| {
            eprintln!("gdextest: the compiler ended with {status}");
            1
        })),
        Err(error) => Err(CannotStart::new(&compiler, &error)),
    }
}

fn is_measured(compiler: &Command) -> bool {
    let mut words = String::from("\n");
    for word in compiler.get_args().map(|word| word.to_string_lossy()) {
        // Cargo puts a long command line into a file, with a word on each line.
        let listed = word.strip_prefix('@').map(std::fs::read_to_string);
        words += &listed.and_then(Result::ok).unwrap_or(word.into_owned());
        words += "\n";
    }
    // A package's build script has the same setting.
    words.contains(&format!("\n{MARK}\n")) && !words.contains("\n--crate-type\nbin\n")
}

/// With these, the counters can live in a mapped file, which no crash or kill can lose.
fn counting_flags() -> Vec<String> {
    let mut flags = vec!["-Cinstrument-coverage".to_owned()];
    if cfg!(target_os = "macos") {
        let align = |part| format!("-Clink-arg=-Wl,-sectalign,__DATA,__llvm_prf_{part},0x4000");
        flags.extend(["cnts", "bits", "data"].map(align));
    } else {
        flags.push("-Cllvm-args=-runtime-counter-relocation".to_owned());
    }
    flags
}
