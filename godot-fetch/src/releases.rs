//! The checksums of official releases: those compiled in, and those that a release publishes.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Checksum, Version};

/// Written by `scripts/update-releases`.
const TABLE: &str = include_str!("../data/releases.tsv");

pub(crate) const SUMS_FILE: &str = "SHA512-SUMS.txt";

/// One release's sums, by file name.
pub(crate) type Sums = BTreeMap<String, Checksum>;

/// The releases that can be pinned with no request, oldest first.
pub fn known() -> impl Iterator<Item = Version> {
    rows()
        .map(|(version, ..)| version)
        .collect::<BTreeSet<_>>()
        .into_iter()
}

/// The newest known stable release of a series.
pub fn newest_patch(major: u32, minor: u32) -> Option<Version> {
    known()
        .filter(|v| v.is_stable() && (v.major, v.minor) == (major, minor))
        .last()
}

/// Empty for a release that the table lacks.
pub(crate) fn compiled_sums(version: Version) -> Sums {
    rows()
        .filter(|row| row.0 == version)
        .filter_map(|(_, file, hex)| Some((file.into(), Checksum::sha512(hex).ok()?)))
        .collect()
}

/// Reads the output of `sha512sum`, passing over any other line.
pub(crate) fn parse_sums(text: &str) -> Sums {
    text.lines()
        .filter_map(|line| {
            let (hex, file) = line.split_once(' ')?;
            let file = file.trim().trim_start_matches('*');
            Some((file.into(), Checksum::sha512(hex).ok()?))
        })
        .collect()
}

fn rows() -> impl Iterator<Item = (Version, &'static str, &'static str)> {
    TABLE.lines().skip(1).filter_map(|line| {
        let mut cells = line.split('\t');
        Some((cells.next()?.parse().ok()?, cells.next()?, cells.next()?))
    })
}
