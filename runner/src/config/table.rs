//! Takes typed values out of `.gdextest.toml`, and says what is wrong with the rest.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gdextest_protocol::settings::Level;
use toml_edit::{Document, TableLike, Value};

use super::error::{Error, Result};

pub const TOP: &str = "gdextest";

pub struct Table<'a> {
    path: &'a Path,
    /// `gdextest.`, or nothing when the top level stands in for that table.
    prefix: String,
    /// By whole dotted key, with its line. An empty table has no value.
    unread: BTreeMap<String, (usize, Option<Value>)>,
    known: Vec<String>,
    /// The line of the list that it is an item of, or else 1.
    pub line: usize,
}

/// Gives the value, or a description of what it should have been.
pub type Reader<T> = fn(&Value) -> Result<T, String>;

pub fn read_text(path: &Path) -> Result<String> {
    Ok(fs_err::read_to_string(path)?
        .trim_start_matches('\u{feff}')
        .to_owned())
}

impl<'a> Table<'a> {
    pub fn parse(text: &str, path: &'a Path) -> Result<Self> {
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let line = |span: Option<Range<usize>>| {
            1 + span.map_or(0, |span| line_ends.partition_point(|&end| end < span.start))
        };
        let document = Document::parse(text).map_err(|error| Error::Invalid {
            path: path.to_owned(),
            line: line(error.span()),
            reason: error.message().trim().replace('\n', "; "),
        })?;
        let prefix = if document.contains_key(TOP) {
            format!("{TOP}.")
        } else {
            String::new()
        };
        let mut table = Self {
            path,
            prefix,
            unread: BTreeMap::new(),
            known: Vec::new(),
            line: 1,
        };
        table.flatten("", document.as_table(), &line);
        Ok(table)
    }

    fn flatten(
        &mut self,
        prefix: &str,
        table: &dyn TableLike,
        line: &dyn Fn(Option<Range<usize>>) -> usize,
    ) {
        for (key, item) in table.iter() {
            let name = format!("{prefix}{key}");
            let at = line(table.key(key).and_then(|key| key.span()));
            match item.as_table_like() {
                Some(inner) if inner.is_empty() => drop(self.unread.insert(name, (at, None))),
                Some(inner) => self.flatten(&format!("{name}."), inner, line),
                None => drop(
                    self.unread
                        .insert(name, (at, item.clone().into_value().ok())),
                ),
            }
        }
    }

    /// Reads a key. Any further names are its aliases, which lose to it.
    pub fn take<T>(&mut self, names: &[&str], read: Reader<T>) -> Result<Option<T>> {
        let mut found = None;
        for name in names
            .iter()
            .rev()
            .map(|name| format!("{}{name}", self.prefix))
        {
            if let Some((line, value)) = self.unread.remove(&name) {
                let value = value.unwrap_or_else(|| toml_edit::InlineTable::new().into());
                found =
                    Some(read(&value).map_err(|wanted| {
                        self.error(line, format!("`{name}` must be {wanted}"))
                    })?);
            }
            self.known.push(name);
        }
        Ok(found)
    }

    /// Reads a list of tables, in which a string stands for a table with only the key `short`. Each
    /// comes with whether it was written as a table.
    pub fn take_list(
        &mut self,
        name: &str,
        short: &str,
        wanted: &str,
    ) -> Result<Vec<(Self, bool)>> {
        let line = self.line_of(name);
        let Some(list) = self.take(&[name], |value| Ok(value.clone()))? else {
            return Ok(Vec::new());
        };
        let prefix = format!("{}{name}.", self.prefix);
        let refuse = || self.error(line, format!("`{}{name}` must be {wanted}", self.prefix));
        let read = |item: &Value| {
            let keys = match item {
                Value::InlineTable(keys) => keys.clone(),
                Value::String(_) => [(short, item.clone())].into_iter().collect(),
                _ => return Err(refuse()),
            };
            let mut table = Self {
                path: self.path,
                prefix: prefix.clone(),
                unread: BTreeMap::new(),
                known: Vec::new(),
                line,
            };
            table.flatten(&prefix, &keys, &|_| line);
            Ok((table, item.is_inline_table()))
        };
        list.as_array()
            .ok_or_else(refuse)?
            .iter()
            .map(read)
            .collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.unread.contains_key(&format!("{}{name}", self.prefix))
    }

    pub fn line_of(&self, name: &str) -> usize {
        self.unread
            .get(&format!("{}{name}", self.prefix))
            .map_or(1, |(line, _)| *line)
    }

    pub fn error(&self, line: usize, reason: String) -> Error {
        Error::Invalid {
            path: self.path.to_owned(),
            line,
            reason,
        }
    }

    /// Refuses the first key that nothing has read.
    pub fn finish(&self) -> Result<()> {
        let is_section = |name: &str| {
            self.known
                .iter()
                .any(|known| known.starts_with(&format!("{name}.")))
        };
        let unknown = self
            .unread
            .iter()
            .filter(|(name, (_, value))| value.is_some() || !is_section(name));
        let Some((name, (line, _))) = unknown.min_by_key(|(_, (line, _))| line) else {
            return Ok(());
        };
        if is_section(name) {
            return Err(self.error(*line, format!("`{name}` must be a table, written [{name}]")));
        }
        // The last part counts most, so that a right key in a wrong section finds its place.
        let distance = |known: &&String| {
            let typed = name.to_lowercase();
            let [a, b] = [typed.as_str(), known].map(|key| key.rsplit('.').next().unwrap_or(key));
            2 * strsim::osa_distance(a, b) + strsim::osa_distance(&typed, known).min(5)
        };
        let nearest = self
            .known
            .iter()
            .min_by_key(distance)
            .map_or("", String::as_str);
        Err(self.error(
            *line,
            format!("unknown key `{name}`; the nearest valid key is `{nearest}`"),
        ))
    }
}

pub fn string(value: &Value) -> Result<String, String> {
    value
        .as_str()
        .filter(|text| !text.is_empty())
        .map(str::to_owned)
        .ok_or_else(|| "a string that is not empty".to_owned())
}

pub fn file(value: &Value) -> Result<PathBuf, String> {
    string(value).map(PathBuf::from)
}

pub fn strings(value: &Value) -> Result<Vec<String>, String> {
    let items = value
        .as_array()
        .and_then(|array| array.iter().map(|item| string(item).ok()).collect());
    items.ok_or_else(|| "a list of strings, as in [\"a\", \"b\"]".to_owned())
}

pub fn boolean(value: &Value) -> Result<bool, String> {
    value.as_bool().ok_or_else(|| "true or false".to_owned())
}

pub fn count(value: &Value) -> Result<u32, String> {
    let number = value.as_integer().and_then(|number| number.try_into().ok());
    number.ok_or_else(|| format!("a whole number from 0 to {}", u32::MAX))
}

pub fn positive(value: &Value) -> Result<u64, String> {
    let number = count(value).ok().filter(|&number| number > 0);
    number
        .map(u64::from)
        .ok_or_else(|| format!("a whole number from 1 to {}", u32::MAX))
}

pub fn identifier(value: &Value) -> Result<String, String> {
    let is_identifier = |text: &String| {
        !text.starts_with(|first: char| first.is_ascii_digit())
            && text
                .chars()
                .all(|character| character.is_ascii_alphanumeric() || character == '_')
    };
    string(value)
        .ok()
        .filter(is_identifier)
        .ok_or_else(|| "a C identifier".to_owned())
}

pub fn level(value: &Value) -> Result<Level, String> {
    choice(value, &Level::NAMES)
}

pub fn choice<T: Copy>(value: &Value, choices: &[(&str, T)]) -> Result<T, String> {
    let text = value.as_str().unwrap_or_default().trim();
    let chosen = choices
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(text));
    chosen.map(|(_, choice)| *choice).ok_or_else(|| {
        let names: Vec<String> = choices
            .iter()
            .map(|(name, _)| format!("\"{name}\""))
            .collect();
        format!("one of {}", names.join(", "))
    })
}
