//! Checks a test library's symbols before the engine loads it.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use object::{Object, ObjectSymbol, ReadCache};

use crate::build::error::{Error, Result};
use crate::project::{Instrumentation, Sanitizer};

/// A build may have ignored our flags, and the run would then pass with no sanitizer.
pub fn check_sanitizers(library: &Path, wanted: &Instrumentation) -> Result<()> {
    for &sanitizer in &wanted.sanitizers {
        let prefix = match sanitizer {
            Sanitizer::Address => "__asan_init",
            Sanitizer::Undefined => "__ubsan_handle_",
        };
        let cache = ReadCache::new(fs_err::File::open(library)?);
        let file = object::File::parse(&cache).map_err(std::io::Error::other)?;
        let is_its = |name: &str| name.contains(prefix);
        let mut symbols = file.dynamic_symbols().chain(file.symbols());
        if !symbols.any(|symbol| symbol.name().is_ok_and(is_its)) {
            return Err(Error::NotSanitized(sanitizer.name()));
        }
    }
    Ok(())
}

/// A shared library links with symbols missing, and the engine would then name only the first, mangled.
pub fn check(library: &Path) -> Result<()> {
    if is_stripped_test_library(library) == Some(true) {
        eprintln!(
            "gdextest: the test library was linked with `-s` or has no debug information, so a crash will have no line"
        );
    }
    // Other systems' linkers refuse such a library themselves, and with no `ldd` the engine still does.
    let listing = cfg!(target_os = "linux").then(|| {
        Command::new("ldd")
            .arg("-r")
            .arg(library)
            .env("LC_ALL", "C")
            .output()
    });
    let Some(Ok(listing)) = listing else {
        return Ok(());
    };
    let text = String::from_utf8_lossy(&[listing.stdout, listing.stderr].concat()).into_owned();
    let symbols = text.lines().filter_map(|line| {
        line.strip_prefix("undefined symbol: ")?
            .split(['\t', ','])
            .next()
    });
    let demangle = |symbol: &str| {
        cpp_demangle::Symbol::new(symbol)
            .ok()
            .and_then(|symbol| symbol.demangle().ok())
    };
    let missing: BTreeSet<String> = symbols
        .map(|symbol| demangle(symbol).unwrap_or_else(|| symbol.to_owned()))
        .collect();
    if missing.is_empty() {
        Ok(())
    } else {
        Err(Error::UndefinedSymbols(missing.into_iter().collect()))
    }
}

/// Only an ELF file holds its debug information itself.
fn is_stripped_test_library(library: &Path) -> Option<bool> {
    let cache = ReadCache::new(std::fs::File::open(library).ok()?);
    let file = object::File::parse(&cache).ok()?;
    let has_tests =
        (file.dynamic_symbols()).any(|symbol| symbol.name() == Ok("gdextest_suite_init"));
    Some(has_tests && !file.has_debug_symbols())
}
