//! Finds the program that reads a C++ compiler's counts.

use std::fmt;
use std::process::{Command, Stdio};

use regex_lite::Regex;

use super::error::{Error, Result};
use crate::Project;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Compiler {
    /// With its major version, which gcov must share.
    Gcc(u32),
    Clang,
}

pub struct GcovTool {
    pub(super) compiler: Compiler,
    words: Vec<String>,
}

impl GcovTool {
    /// For the compiler that the build will probably use. Gives `None` if that does not start.
    pub fn for_project(project: &Project, is_scons: bool) -> Result<Option<Self>> {
        let compiler = Compiler::of_program(&likely_compiler(project, is_scons));
        compiler.map(Self::find).transpose()
    }

    pub(super) fn find(compiler: Compiler) -> Result<Self> {
        let (tool, package, names) = match compiler {
            Compiler::Gcc(major) => (
                format!("the gcov of GCC {major}"),
                format!("gcc-{major}"),
                vec![format!("gcov-{major}"), "gcov".to_owned()],
            ),
            Compiler::Clang => {
                let numbered = (12..40).rev().map(|major| format!("llvm-cov-{major}"));
                let names = ["llvm-cov".to_owned()].into_iter().chain(numbered);
                let names = names.chain(["xcrun llvm-cov".to_owned()]).collect();
                ("llvm-cov".to_owned(), "llvm".to_owned(), names)
            }
        };
        let try_name = |name: &String| {
            let mut words = shlex::split(name)?;
            words.pop_if(|word| compiler == Compiler::Clang && word == "gcov");
            (Compiler::of_program(&words)? == compiler).then_some(Self { compiler, words })
        };
        if let Some(given) = std::env::var("GCOV").ok().filter(|name| !name.is_empty()) {
            return try_name(&given).ok_or(Error::WrongTool { given, tool });
        }
        let install = match std::env::consts::OS {
            "macos" if compiler == Compiler::Clang => "xcode-select --install".to_owned(),
            "macos" => format!("brew install {}", package.replace('-', "@")),
            _ => format!("sudo apt install {package}"),
        };
        (names.iter().find_map(try_name)).ok_or(Error::NoTool { tool, install })
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).stdin(Stdio::null());
        command.args((self.compiler == Compiler::Clang).then_some("gcov"));
        command
    }
}

impl fmt::Display for GcovTool {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.words.join(" "))
    }
}

/// Only the finished build shows for certain which it was.
fn likely_compiler(project: &Project, is_scons: bool) -> Vec<String> {
    let config = &project.config.cpp;
    let given = config.args.iter().chain(config.command.iter().flatten());
    let mut settings = given.flat_map(|words| words.split_whitespace());
    let named = settings.find_map(|word| match word.split_once('=')? {
        ("use_llvm", "yes" | "true" | "1") => Some("clang++".to_owned()),
        ("CXX" | "-DCMAKE_CXX_COMPILER", program) => Some(program.to_owned()),
        _ => None,
    });
    // SCons does not read it.
    let from_variable = || std::env::var("CXX").ok().filter(|_| !is_scons);
    let line = named.or_else(from_variable);
    shlex::split(line.as_deref().unwrap_or("c++")).unwrap_or_default()
}

impl Compiler {
    /// The family of a compiler or of its tool.
    fn of_program(words: &[String]) -> Option<Self> {
        let (program, arguments) = words.split_first()?;
        let mut command = Command::new(program);
        command.args(arguments).arg("--version").env("LC_ALL", "C");
        let text = String::from_utf8(command.stdin(Stdio::null()).output().ok()?.stdout).ok()?;
        if text.contains("clang version") || text.contains("LLVM version") {
            return Some(Self::Clang);
        }
        let version = Regex::new(r"^[^\n]*\) (\d+)\.\d").ok()?.captures(&text)?;
        Some(Self::Gcc(version[1].parse().ok()?))
    }

    /// From the start of a `.gcno` file: its mark, a version such as `B22*` for 12.2, one or two
    /// sums, and the compiler's folder. Clang poses as an old GCC, and names no folder.
    pub(super) fn of_notes(notes: &[u8]) -> Option<Self> {
        let &[_, _, ones, tens] = notes.strip_prefix(b"oncg")?.first_chunk()?;
        let major = tens.checked_sub(b'A').zip(ones.checked_sub(b'0'));
        let names_a_folder = || {
            notes
                .get(16..19)
                .is_some_and(|at| at[0] == b'/' || at[1] == b':')
        };
        Some(
            match major.map(|(tens, ones)| u32::from(tens) * 10 + u32::from(ones)) {
                Some(major) if major >= 12 || names_a_folder() => Self::Gcc(major),
                _ => Self::Clang,
            },
        )
    }
}
