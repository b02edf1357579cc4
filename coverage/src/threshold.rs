//! The least share of lines that must have run.

use std::fmt;
use std::str::FromStr;

use crate::Tally;

/// In hundredths of a percent, as reports give shares, so that the two never seem to disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threshold(u64);

impl Threshold {
    /// No lines at all meet no threshold.
    pub fn is_met_by(self, tally: Tally) -> bool {
        tally.share().is_some_and(|share| share >= self.0)
    }
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_suffix('%').unwrap_or(text);
        let (whole, decimals) = number.split_once('.').unwrap_or((number, "0"));
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|c| c.is_ascii_digit());
        let share = format!("{whole}{decimals:0<2}").parse().ok();
        share
            .filter(|_| is_digits(whole) && is_digits(decimals) && decimals.len() <= 2)
            .filter(|&share| share <= 10_000)
            .map(Self)
            .ok_or("give a percentage from 0 to 100, with at most two decimals")
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let text = format!("{}.{:02}", self.0 / 100, self.0 % 100);
        let short = text.trim_end_matches('0').trim_end_matches('.');
        write!(formatter, "{short}%")
    }
}
