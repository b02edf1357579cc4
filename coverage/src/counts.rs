//! The counts of lines, and their sums.

use std::collections::BTreeMap;

/// How often each line that holds code ran. Lines count from 1.
pub type Lines = BTreeMap<u32, u64>;

/// Each file has at least one line, and is named from the project's root.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    files: BTreeMap<String, Lines>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("they differ in which lines of {0} hold code")]
pub struct DifferentBuilds(pub String);

impl Coverage {
    pub fn add(&mut self, file: &str, lines: impl IntoIterator<Item = (u32, u64)>) {
        let mut lines = lines.into_iter().peekable();
        if lines.peek().is_none() {
            return;
        }
        let known = self.files.entry(file.to_owned()).or_default();
        for (line, count) in lines {
            let sum = known.entry(line).or_default();
            *sum = sum.saturating_add(count);
        }
    }

    /// Adds the counts of another run. After an edit, its numbers would stand for other lines.
    pub fn merge(&mut self, other: Self) -> Result<(), DifferentBuilds> {
        for (file, lines) in other.files {
            if (self.files.get(&file)).is_some_and(|known| !known.keys().eq(lines.keys())) {
                return Err(DifferentBuilds(file));
            }
            self.add(&file, lines);
        }
        Ok(())
    }

    pub fn files(&self) -> &BTreeMap<String, Lines> {
        &self.files
    }

    pub fn total(&self) -> Tally {
        Tally::of(self.files.values().flatten())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub covered: u64,
    pub lines: u64,
}

impl Tally {
    pub fn of<'a>(lines: impl IntoIterator<Item = (&'a u32, &'a u64)>) -> Self {
        let add = |tally: Self, (_, &count): (&u32, &u64)| Self {
            covered: tally.covered + u64::from(count > 0),
            lines: tally.lines + 1,
        };
        lines.into_iter().fold(Self::default(), add)
    }

    /// In hundredths of a percent. It is rounded down, so that 100% means every line.
    pub(crate) fn share(self) -> Option<u64> {
        (self.covered * 10_000).checked_div(self.lines)
    }

    pub fn percent(self) -> String {
        let share = self.share().unwrap_or(0);
        format!("{}.{:02}%", share / 100, share % 100)
    }
}

/// The first and last line of each stretch that never ran. Lines with no code do not end one.
pub(crate) fn missed(lines: &Lines) -> Vec<(u32, u32)> {
    let lines: Vec<_> = lines.iter().collect();
    let stretches = lines.split(|(_, count)| **count > 0);
    stretches
        .filter_map(|stretch| Some((*stretch.first()?.0, *stretch.last()?.0)))
        .collect()
}

pub(crate) fn range_text((first, last): (u32, u32)) -> String {
    match first == last {
        true => first.to_string(),
        false => format!("{first}-{last}"),
    }
}
