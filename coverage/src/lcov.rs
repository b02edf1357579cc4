//! The tracefile of lcov, which editors and CI services read.

use crate::{Coverage, Tally};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadTracefile {
    #[error("line {0} is not part of an lcov record")]
    Line(usize),
    #[error("it ends in the middle of a record")]
    CutShort,
    #[error("it counts no line")]
    Empty,
}

pub fn write(coverage: &Coverage) -> String {
    let mut text = String::new();
    for (file, lines) in coverage.files() {
        // The format has no way to escape the end of a line.
        text += &format!("SF:{}\n", file.replace(['\n', '\r'], "?"));
        text.extend((lines.iter()).map(|(line, count)| format!("DA:{line},{count}\n")));
        let Tally { covered, lines } = Tally::of(lines);
        text += &format!("LF:{lines}\nLH:{covered}\nend_of_record\n");
    }
    text
}

/// Other tools' records of functions and branches are passed over.
pub fn read(text: &str) -> Result<Coverage, BadTracefile> {
    let (mut coverage, mut file) = (Coverage::default(), None);
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let bad = BadTracefile::Line(number);
        match (line.split_once(':'), file) {
            (Some(("SF", name)), None) if !name.is_empty() => file = Some(name),
            (Some(("DA", fields)), Some(file)) => coverage.add(file, [count(fields).ok_or(bad)?]),
            (Some(("SF" | "DA", _)), _) => return Err(bad),
            (Some((key, _)), _) if key.bytes().all(|c| c.is_ascii_uppercase()) => {}
            (None, Some(_)) if line == "end_of_record" => file = None,
            _ if line.trim().is_empty() || line.starts_with('#') => {}
            _ => return Err(bad),
        }
    }
    match file {
        Some(_) => Err(BadTracefile::CutShort),
        None if coverage.files().is_empty() => Err(BadTracefile::Empty),
        None => Ok(coverage),
    }
}

fn count(fields: &str) -> Option<(u32, u64)> {
    let mut fields = fields.split(',');
    let line = fields.next()?.parse().ok().filter(|&line| line > 0)?;
    Some((line, fields.next()?.parse().ok()?))
}
