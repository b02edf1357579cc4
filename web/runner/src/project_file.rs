//! Sets one value in project.godot, and leaves every other byte as the user saved it.

use std::path::Path;

use gdextest_fixture::godot_file::{Entry, GodotFile};

use crate::error::Result;

pub fn parse(text: &str, path: &Path) -> Result<GodotFile> {
    Ok(GodotFile::parse(text.trim_start_matches('\u{feff}'), path)?)
}

/// A new key goes first in its section, where an autoload is ready before those that call it.
pub fn set(text: &str, path: &Path, section: &str, key: &str, value: &str) -> Result<String> {
    let mut wanted = parse(text, path)?;
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let splice = |start: usize, length: usize, new: &str| {
        format!("{}{new}{}", &text[..start], &text[start + length..])
    };
    let existing = wanted
        .entries
        .iter_mut()
        .rfind(|entry| entry.section == section && entry.key == key);
    let edits: Vec<String> = if let Some(entry) = existing {
        let old = std::mem::replace(&mut entry.value, value.to_owned());
        text.match_indices(&old)
            .map(|(start, _)| splice(start, old.len(), value))
            .collect()
    } else {
        let first = wanted
            .entries
            .iter()
            .position(|entry| entry.section == section);
        let entry = Entry {
            section: section.to_owned(),
            key: key.to_owned(),
            value: value.to_owned(),
        };
        wanted
            .entries
            .insert(first.unwrap_or(wanted.entries.len()), entry);
        let after_header = |(start, _)| {
            let body = start + text.get(start..)?.find('\n')?;
            let blank: usize = text[body..].len() - text[body..].trim_start().len();
            Some(splice(body + blank, 0, &format!("{key}={value}{end}")))
        };
        text.match_indices(&format!("[{section}]"))
            .filter_map(after_header)
            .collect()
    };
    // The same words may stand in a comment or a string, so the parser says which edit is the right one.
    let edit = edits
        .into_iter()
        .find(|edit| parse(edit, path).is_ok_and(|file| file == wanted));
    let gap = if text.ends_with('\n') { "" } else { end };
    Ok(edit.unwrap_or_else(|| format!("{text}{gap}{end}[{section}]{end}{end}{key}={value}{end}")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const LINES: [&str; 9] = [
        "[autoload]",
        "[ autoload ]",
        "[other]",
        "",
        "; [autoload]",
        "key=\"old\"",
        "  key = \"old\" ; é",
        "note=\"[autoload]\nkey=1\"",
        "twin=\"old\"",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn only_the_one_value_changes(
            lines in prop::collection::vec(prop::sample::select(&LINES[..]), 0..10),
            end in "\r?\n",
            start in "\u{feff}?",
        ) {
            let (text, path) = (start.clone() + &lines.join(&end), Path::new("project.godot"));
            let edited = set(&text, path, "autoload", "key", "\"new\"").unwrap();
            let [before, after] = [&text, &edited].map(|text| parse(text, path).unwrap());
            prop_assert_eq!(after.value("autoload", "key"), Some("\"new\""));
            let others = |file: GodotFile| file.entries.into_iter().filter(|entry| entry.section != "autoload" || entry.key != "key").collect::<Vec<_>>();
            prop_assert_eq!(others(before), others(after));
            prop_assert!(edited.starts_with(&start));
            prop_assert_eq!(text.matches(';').count(), edited.matches(';').count());
        }
    }
}
