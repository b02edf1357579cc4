//! Decides whether an output flag may replace the file that it names.

use std::io::Read;
use std::path::{Path, PathBuf};

use gdextest_fixture::{Stamp, owned};
use gdextest_protocol::engine_log::is_engine_banner;
use gdextest_protocol::results::Results;
use gdextest_report::HTML_OPENING;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::error::{Error, Result};
use crate::Project;
use crate::files::{is_special, read_note, resolve, through_links, write_note};

/// In the build folder: the stamps of the latest raw logs.
const LOGS_NOTE: &str = "raw-logs.json";
const REMEMBERED_LOGS: usize = 64;
/// An extension may print at length before the engine names itself.
const HEAD_BYTES: u64 = 1 << 20;

/// The ends of names that no output has. Such a file is the user's even while it is empty, or quotes a log.
const SOURCES: &str = "c cc cfg cmake cpp cs cxx gd gdextension gdignore gdshader godot h hpp inc lock md \
                       py rs sconscript sconstruct sh toml tres tscn";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Results,
    Junit,
    Html,
    List,
    RawLog,
}

impl Output {
    fn name(self) -> &'static str {
        match self {
            Self::Results => "a result file",
            Self::Junit => "a JUnit report of gdextest",
            Self::Html => "an HTML report of gdextest",
            Self::List => "a list of tests",
            Self::RawLog => "a raw log",
        }
    }

    /// Whether the file is an output of this sort, by any release or by the C++ gdextest.
    pub fn wrote(self, path: &Path) -> std::io::Result<bool> {
        let mut head = Vec::new();
        let file = fs_err::File::open(path)?;
        file.take(HEAD_BYTES).read_to_end(&mut head)?;
        let head = String::from_utf8_lossy(&head);
        let words = head.trim_start_matches('\u{feff}').split_whitespace();
        let start: String = words.flat_map(str::chars).take(300).collect();
        let whole = || std::fs::read_to_string(path).unwrap_or_default();
        Ok(match self {
            // The start alone tells a file whose writer was killed.
            Self::Results => {
                start.starts_with(r#"{"totals":{"pass":"#) || Results::from_json(&whole()).is_ok()
            }
            Self::Junit => start
                .split_once("<testsuites")
                .is_some_and(|(before, rest)| {
                    (before.is_empty() || (before.starts_with("<?xml") && before.ends_with("?>")))
                        && rest.contains(r#"<testsuitename="gdextest""#)
                }),
            Self::Html => head.starts_with(HTML_OPENING),
            Self::List => serde_json::from_str::<List>(&whole()).is_ok(),
            Self::RawLog => {
                !start.starts_with(r#"{"totals":"#)
                    && !start.starts_with("<?xml")
                    && !head.starts_with(HTML_OPENING)
                    && head.lines().any(is_engine_banner)
            }
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct List {
    #[serde(rename = "tests")]
    _tests: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    #[serde(rename = "suite")]
    _suite: IgnoredAny,
    #[serde(rename = "name")]
    _name: IgnoredAny,
}

fn is_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let end = name.rsplit('.').next().unwrap_or_default();
    SOURCES
        .split_whitespace()
        .any(|known| known.eq_ignore_ascii_case(end))
}

/// Touches nothing. `project` is missing where there is none, or its config is broken.
pub fn check<'a>(
    outputs: impl IntoIterator<Item = (Output, &'a PathBuf)>,
    project: Option<&Project>,
) -> Result<()> {
    let mut files = Vec::new();
    for (sort, path) in outputs {
        if is_special(path) && !path.is_dir() {
            continue;
        }
        let file = resolve(&through_links(path)?);
        if files.contains(&file) {
            return Err(Error::SameOutput(path.clone()));
        }
        if file.exists() && !is_replaceable(sort, &file, project)? {
            let (path, sort) = (path.clone(), sort.name());
            return Err(Error::NotAnOutput { path, sort });
        }
        files.push(file);
    }
    Ok(())
}

fn is_replaceable(sort: Output, file: &Path, project: Option<&Project>) -> Result<bool> {
    if file.is_dir() {
        return Ok(false);
    }
    let is_empty = fs_err::metadata(file)?.len() == 0;
    if sort != Output::RawLog {
        return Ok((is_empty && !is_source(file)) || sort.wrote(file)?);
    }
    let remembered = project.map(remembered_logs).unwrap_or_default();
    Ok(remembered.contains(&Stamp::of(file)?)
        || (!is_source(file) && (is_empty || sort.wrote(file)?)))
}

fn remembered_logs(project: &Project) -> Vec<Stamp> {
    read_note(&project.build_dir().join(LOGS_NOTE)).unwrap_or_default()
}

/// The log of an engine that died early, or that prints no banner, cannot be told by its text.
pub fn remember_raw_log(project: &Project, log: Option<&PathBuf>) {
    let stamp = log
        .filter(|log| !is_special(log) && owned::is_ours(&project.build_dir()))
        .and_then(|log| Stamp::of(log).ok());
    if let Some(stamp) = stamp {
        let mut stamps = remembered_logs(project);
        stamps.insert(0, stamp);
        stamps.truncate(REMEMBERED_LOGS);
        // Without the note, the next run at worst refuses the log.
        let _ = write_note(&project.build_dir().join(LOGS_NOTE), &stamps);
    }
}
