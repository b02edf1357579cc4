//! Picks the program to run among an archive's files.

use crate::member_path::normalize;
use crate::receipt::{Member, Receipt};
use crate::{Error, Result};

/// ELF, Windows, Mach-O, universal Mach-O and scripts.
const SIGNATURES: [&[u8]; 5] = [
    b"\x7fELF",
    b"MZ",
    b"\xcf\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    b"#!",
];

pub(crate) fn starts_like_one(bytes: &[u8]) -> bool {
    SIGNATURES
        .iter()
        .any(|signature| bytes.starts_with(signature))
}

/// The path inside the archive of the program that is `named`, or else of the only one.
pub(crate) fn choose(receipt: &Receipt, named: Option<&str>) -> Result<String> {
    let candidates = candidates(receipt);
    let chosen = match named {
        None => only(candidates.iter()),
        Some(named) => normalize(named).and_then(|name| match receipt.members.get(&name) {
            Some(
                Member::File {
                    executable: true, ..
                }
                | Member::Link { .. },
            ) => Some(name),
            _ => {
                let bundle = format!("{name}/Contents/MacOS/");
                only(
                    candidates
                        .iter()
                        .filter(|candidate| candidate.starts_with(&bundle)),
                )
            }
        }),
    };
    chosen.ok_or_else(|| Error::NoExecutable {
        url: receipt.url.to_string(),
        named: named.map(Into::into),
        candidates,
    })
}

fn candidates(receipt: &Receipt) -> Vec<String> {
    // Only the console wrapper passes the engine's output on. Builds from source name it with a dot.
    let has_wrapper = |name: &str| {
        name.strip_suffix(".exe").is_some_and(|stem| {
            ["_console.exe", ".console.exe"]
                .iter()
                .any(|suffix| receipt.members.contains_key(&format!("{stem}{suffix}")))
        })
    };
    let members = receipt.members.iter();
    members
        .filter(|(_, member)| {
            matches!(
                member,
                Member::File {
                    is_program: true,
                    ..
                }
            )
        })
        .map(|(name, _)| name.clone())
        .filter(|name| !is_library(name) && !has_wrapper(name))
        .collect()
}

fn is_library(name: &str) -> bool {
    [".so", ".dll", ".dylib"]
        .iter()
        .any(|suffix| name.ends_with(suffix))
        || [".so.", ".framework/"]
            .iter()
            .any(|part| name.contains(part))
}

fn only<'a>(mut names: impl Iterator<Item = &'a String>) -> Option<String> {
    names.next().filter(|_| names.next().is_none()).cloned()
}
