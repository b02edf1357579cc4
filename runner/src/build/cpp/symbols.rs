//! A shared library links with symbols missing, and the engine would then name only the first, mangled.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use crate::build::error::{Error, Result};

pub fn check(library: &Path) -> Result<()> {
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
