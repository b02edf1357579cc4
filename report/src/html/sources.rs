//! The lines of the user's files around a failure, which the page holds once for each place.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Serialize;

use super::files::Files;

const LINES_AROUND: usize = 3;
const LONGEST_LINE: usize = 300;
const LARGEST_FILE: usize = 4 << 20;

#[derive(Serialize)]
pub struct Excerpt {
    first_line: usize,
    lines: Vec<String>,
}

#[derive(Default)]
pub struct Sources {
    pub excerpts: Vec<Excerpt>,
    /// Of all the excerpts.
    pub bytes: usize,
    by_place: HashMap<(PathBuf, u32), usize>,
    lines: HashMap<PathBuf, Vec<String>>,
}

impl Sources {
    /// A place in `excerpts`, if the file can be had and has that line.
    pub fn excerpt(
        &mut self,
        files: &dyn Files,
        entry: usize,
        file: &str,
        line: u32,
    ) -> Option<usize> {
        let index = (line as usize).checked_sub(1)?;
        let place = (files.source(entry, file).ok()?, line);
        if let Some(&known) = self.by_place.get(&place) {
            return Some(known);
        }
        let lines = self.lines.entry(place.0.clone()).or_insert_with(|| {
            let bytes = files.read(&place.0, LARGEST_FILE).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            let lines = text.trim_start_matches('\u{feff}').lines();
            lines.map(shortened).collect()
        });
        lines.get(index)?;
        let first = index.saturating_sub(LINES_AROUND);
        let lines = lines[first..lines.len().min(index + LINES_AROUND + 1)].to_vec();
        self.bytes += lines.iter().map(String::len).sum::<usize>();
        self.by_place.insert(place, self.excerpts.len());
        self.excerpts.push(Excerpt {
            first_line: first + 1,
            lines,
        });
        Some(self.excerpts.len() - 1)
    }
}

pub fn shortened(line: &str) -> String {
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}
