//! Rewrites a config that only the C++ gdextest's lax parser could read, so that it means the same.

use std::path::Path;

use super::error::Error;
use super::types::Config;

struct Line {
    comments: Vec<String>,
    key: String,
    value: String,
}

/// Valid TOML, and the lines that had to become comments. The original ignored those too.
pub fn repair(text: &str) -> (String, Vec<String>) {
    let (sections, trailing) = read(text);
    let has_top = sections
        .iter()
        .any(|(name, _)| name.split('.').next() == Some(super::table::TOP));
    let (mut out, mut dropped) = (Vec::new(), Vec::new());
    for (section, lines) in sections {
        let header = if section.is_empty() {
            String::new()
        } else {
            format!("[{section}]")
        };
        let context = if has_top && section != super::table::TOP {
            format!("{header}\n[gdextest]")
        } else {
            header.clone()
        };
        let known = is_valid(&context);
        out.extend((!section.is_empty()).then(|| {
            if known {
                format!("\n{header}")
            } else {
                format!("\n# {header}")
            }
        }));
        for (
            index,
            Line {
                comments,
                key,
                value,
            },
        ) in lines.iter().enumerate()
        {
            out.extend(comments.iter().cloned());
            let is_last = known && !lines[index + 1..].iter().any(|later| later.key == *key);
            let fits = |line: &String| {
                is_valid(&context.replacen(&header, &format!("{header}\n{line}\n"), 1))
            };
            match readings(value)
                .into_iter()
                .map(|value| format!("{key} = {value}"))
                .find(|line| is_last && fits(line))
            {
                Some(line) => out.push(line),
                None => {
                    dropped.push(format!("{key} = {value}"));
                    out.extend(
                        format!("{key} = {value}")
                            .lines()
                            .map(|line| format!("# {line}")),
                    );
                }
            }
        }
    }
    out.extend(trailing);
    (format!("{}\n", out.join("\n").trim()), dropped)
}

/// Each line with its whole key, as the config's reference writes it.
fn settings(text: &str) -> Vec<(String, String)> {
    let top = format!("{}.", super::table::TOP);
    let lines = read(text).0.into_iter().flat_map(|(section, lines)| {
        lines
            .into_iter()
            .map(move |line| (format!("{section}.{}", line.key), line.value))
    });
    let short = |key: &str| {
        key.trim_start_matches('.')
            .trim_start_matches(&top)
            .to_owned()
    };
    lines.map(|(key, value)| (short(&key), value)).collect()
}

pub fn has_pin(text: &str) -> bool {
    settings(text)
        .iter()
        .any(|(key, _)| key.split('.').next() == Some("engine"))
}

/// Whether it has a key that means something only to the original, or values that only it could read.
pub fn is_of_the_original(text: &str) -> bool {
    const KEYS: [&str; 7] = [
        "version",
        "godot_version",
        "ci_provider",
        "library_key",
        "fixture.library_key",
        "plugin_class",
        "host.plugin_class",
    ];
    let settings = settings(text);
    let is_lax = |(key, value): &&(String, String)| {
        let fits = readings(value).map(|value| is_valid(&format!("{key} = {value}\n")));
        !fits[0] && fits.contains(&true)
    };
    // One such value is as likely to be a slip in a config written by hand.
    settings.iter().any(|(key, _)| KEYS.contains(&key.as_str()))
        || settings.iter().filter(is_lax).count() > 1
}

fn is_valid(text: &str) -> bool {
    !matches!(
        Config::parse(text, Path::new("")),
        Err(Error::Invalid { .. })
    )
}

/// The value as written, then as the original would have understood it.
fn readings(value: &str) -> [String; 4] {
    let quote =
        |text: &str| toml_edit::Value::from(text.trim().trim_matches(['"', '\''])).to_string();
    let lines: Vec<&str> = value
        .lines()
        .map(|line| line.split(" #").next().unwrap_or(line).trim())
        .filter(|line| !line.starts_with('#'))
        .collect();
    let bare = lines.join(" ");
    let items: Vec<String> = bare
        .trim_matches(['[', ']'])
        .split(',')
        .filter(|item| !item.trim().is_empty())
        .map(quote)
        .collect();
    [
        value.to_owned(),
        bare.trim_matches(['"', '\'']).to_owned(),
        quote(&bare),
        format!("[{}]", items.join(", ")),
    ]
}

/// Sections in the order of their first headers, and the comments at the end.
fn read(text: &str) -> (Vec<(String, Vec<Line>)>, Vec<String>) {
    let mut sections = vec![(String::new(), Vec::new())];
    let (mut current, mut comments) = (0, Vec::new());
    let mut lines = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    while let Some(line) = lines.next() {
        let comment = || line.replace(char::is_control, " ");
        if line.starts_with('#') {
            comments.push(comment());
        } else if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']'))
        {
            current = sections
                .iter()
                .position(|(known, _)| known == name.trim())
                .unwrap_or_else(|| {
                    sections.push((name.trim().to_owned(), Vec::new()));
                    sections.len() - 1
                });
        } else if let Some((key, value)) = line.split_once('=') {
            let mut value = value.trim().to_owned();
            let mut last = value.clone();
            while value.starts_with('[')
                && !last
                    .split(" #")
                    .next()
                    .unwrap_or_default()
                    .trim_end()
                    .ends_with(']')
                && let Some(more) = lines.next()
            {
                value = format!("{value}\n  {more}");
                last = more.to_owned();
            }
            sections[current].1.push(Line {
                comments: std::mem::take(&mut comments),
                key: key.trim().to_owned(),
                value,
            });
        } else {
            comments.push(format!("# {}", comment()));
        }
    }
    (sections, comments)
}
