//! The table for the console.

use crate::counts::{Coverage, Lines, Tally, missed, range_text};

/// The HTML has all of them.
const MOST_RANGES: usize = 6;

/// With `total_only`, the files have no rows.
pub fn table(coverage: &Coverage, total_only: bool) -> String {
    let row = |name: &str, tally: Tally, missed: String| {
        let (covered, lines) = (tally.covered.to_string(), tally.lines.to_string());
        let name = name.replace(char::is_control, "?");
        [name, lines, covered, tally.percent(), missed]
    };
    let mut rows = vec![["File", "Lines", "Run", "Share", "Not run"].map(str::to_owned)];
    for (name, lines) in coverage.files().iter().filter(|_| !total_only) {
        rows.push(row(name, Tally::of(lines), missed_text(lines)));
    }
    rows.push(row("Total", coverage.total(), String::new()));
    let [a, b, c, d] = [0, 1, 2, 3].map(|column| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        widths.max().unwrap_or(0)
    });
    let lines = rows.iter().map(|[name, lines, covered, share, missed]| {
        let missed = if total_only { "" } else { missed };
        let line = format!("{name:a$}  {lines:>b$}  {covered:>c$}  {share:>d$}  {missed}");
        line.trim_end().to_owned()
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn missed_text(lines: &Lines) -> String {
    let ranges = missed(lines);
    let shown = ranges.iter().take(MOST_RANGES).copied().map(range_text);
    let rest = ranges.len().saturating_sub(MOST_RANGES);
    let rest = (rest > 0).then(|| format!("and {rest} more"));
    shown.chain(rest).collect::<Vec<_>>().join(", ")
}
