//! Reads the counts of Rust. The library maps its counters to regions of the source, and each process
//! keeps their values in a `.profraw` file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use llvm_profparser::coverage::coverage_mapping::read_object_file;
use llvm_profparser::{
    Counter, CounterType, CoverageMappingInfo, ExprKind, Expression, RegionKind, SourceLocation,
};

use super::error::{Error, Result};
use super::own_lines::FileCounts;

/// Those of LLVM 19 to 23. Each version moves fields, so another would give wrong numbers.
const PROFILE_VERSIONS: RangeInclusive<u64> = 10..=11;

/// The hashes of a function's name and of its code.
type FunctionKey = (u64, u64);

pub struct Map(CoverageMappingInfo);

impl Map {
    /// Gives `None` for a library that has no such counters.
    pub fn of(library: &Path) -> Result<Option<Self>> {
        use object::Object;
        let cache = object::ReadCache::new(fs_err::File::open(library)?);
        let has_map = object::File::parse(&cache).is_ok_and(|file| {
            let names = ["__llvm_covfun", ".lcovfun"];
            names
                .iter()
                .any(|name| file.section_by_name(name).is_some())
        });
        let read = || read_object_file(library, *PROFILE_VERSIONS.start());
        has_map.then(|| parse(library, read).map(Self)).transpose()
    }
}

/// The parser panics on some damaged files.
fn parse<T, E: ToString>(
    file: &Path,
    read: impl FnOnce() -> Result<T, E> + std::panic::UnwindSafe,
) -> Result<T> {
    let reason = match std::panic::catch_unwind(read) {
        Ok(Ok(parsed)) => return Ok(parsed),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it is damaged".to_owned(),
    };
    let file = file.to_owned();
    Err(Error::Unreadable { file, reason })
}

pub fn read(maps: &[Map], counts: &Path) -> Result<Vec<FileCounts>> {
    let counters = sum_profiles(counts)?;
    let mut regions: BTreeMap<PathBuf, BTreeMap<SourceLocation, u64>> = BTreeMap::new();
    // Two libraries may hold the same crate.
    let mut seen = HashSet::new();
    for Map(map) in maps {
        let mut files = HashMap::new();
        for function in &map.cov_fun {
            let (header, expressions) = (&function.header, &function.expressions);
            let key = (header.name_hash, header.fn_hash);
            if !seen.insert(key) {
                continue;
            }
            let files = (files.entry(header.filenames_ref))
                .or_insert_with(|| map.get_files_from_id(header.filenames_ref));
            let values = counters.get(&key).map_or(&[][..], Vec::as_slice);
            let mut known = vec![None; expressions.len()];
            for region in function
                .regions
                .iter()
                .filter(|r| r.kind == RegionKind::Code)
            {
                let count = value(region.count, values, expressions, &mut known);
                let file = files.get(region.file_id).cloned().unwrap_or_default();
                let sum = regions.entry(file).or_default().entry(region.loc.clone());
                *sum.or_default() += u64::try_from(count).unwrap_or(0);
            }
        }
    }
    let lines = |(file, regions)| (file, by_line(&regions));
    Ok(regions.into_iter().map(lines).collect())
}

fn sum_profiles(folder: &Path) -> Result<HashMap<FunctionKey, Vec<u64>>> {
    let mut sums: HashMap<FunctionKey, Vec<u64>> = HashMap::new();
    for entry in fs_err::read_dir(folder)? {
        let file = entry?.path();
        if file.extension().is_none_or(|end| end != "profraw") {
            continue;
        }
        let bytes = fs_err::read(&file)?;
        // A process that was killed as it made the file had not yet run any code.
        let Some(&[a, b, c, d]) = bytes.get(8..12) else {
            continue;
        };
        let version = u32::from_le_bytes([a, b, c, d]).into();
        if !PROFILE_VERSIONS.contains(&version) {
            return Err(Error::ProfileVersion(version));
        }
        for record in parse(&file, || llvm_profparser::parse_bytes(&bytes))?.records() {
            let Some(key) = record.name_hash.zip(record.hash) else {
                continue;
            };
            let (sum, counts) = (sums.entry(key).or_default(), record.counts());
            sum.resize(sum.len().max(counts.len()), 0);
            for (sum, count) in sum.iter_mut().zip(counts) {
                *sum = sum.saturating_add(*count);
            }
        }
    }
    Ok(sums)
}

/// Most counts are sums and differences of others. `known` has those that were worked out before.
fn value(counter: Counter, values: &[u64], all: &[Expression], known: &mut [Option<i64>]) -> i64 {
    let index = counter.id as usize;
    match (counter.kind, all.get(index)) {
        (CounterType::ProfileInstrumentation, _) => values.get(index).map_or(0, |&n| n as i64),
        (CounterType::Expression(kind), Some(expression)) => known[index].unwrap_or_else(|| {
            let [a, b] = [expression.lhs, expression.rhs].map(|of| value(of, values, all, known));
            *known[index].insert(match kind {
                ExprKind::Add => a.saturating_add(b),
                ExprKind::Subtract => a.saturating_sub(b),
            })
        }),
        _ => 0,
    }
}

/// As `llvm-cov` has it: the highest count among the regions that start on a line, and the innermost
/// one that reaches it from above.
fn by_line(regions: &BTreeMap<SourceLocation, u64>) -> Vec<(u32, u64)> {
    let mut lines = BTreeMap::new();
    for (region, &count) in regions {
        lines.extend((region.line_start + 1..=region.line_end).map(|line| (line, count)));
    }
    for (region, &count) in regions {
        let highest = lines.entry(region.line_start).or_default();
        *highest = count.max(*highest);
    }
    let numbered = lines.into_iter().map(|(line, count)| (line as u32, count));
    numbered.collect()
}
