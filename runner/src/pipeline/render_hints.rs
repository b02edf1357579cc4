//! Tells the user when a test that failed in the headless engine uses something that needs a renderer.
//! The runtime does that for what it sees in the scene tree, and this for what the source shows.

use std::collections::{HashMap, HashSet};

use gdextest_protocol::event::PlannedTest;
use gdextest_protocol::extent::{Language, declaring_lines};
use gdextest_protocol::failure::Kind;
use gdextest_protocol::headless::{Need, Remedy};
use gdextest_protocol::results::TestResult;
use gdextest_protocol::suites::is_within;
use gdextest_protocol::trace::Place;

use super::report_files::source_path;
use crate::Project;
use crate::suites::Found;

/// Of a helper in the test's own file, this many lines before the failure are read.
const LINES_BEFORE: u32 = 15;

pub struct RenderHints<'a> {
    project: &'a Project,
    /// GDScript suites and programs, which may lie among another framework's scripts.
    own_scripts: Vec<String>,
    /// The ids of the tests that are tagged to render.
    rendering: HashSet<String>,
    sources: HashMap<String, String>,
}

impl<'a> RenderHints<'a> {
    pub fn new(project: &'a Project, found: &Found) -> Self {
        let programs = found.programs.iter().map(|program| &program.path);
        Self {
            project,
            own_scripts: found
                .suites
                .scripts
                .iter()
                .chain(programs)
                .cloned()
                .collect(),
            rendering: HashSet::new(),
            sources: HashMap::new(),
        }
    }

    pub fn learn(&mut self, rendering: &[PlannedTest]) {
        self.rendering = rendering.iter().map(PlannedTest::id).collect();
    }

    /// For a result whose failures have their stacks.
    pub fn add_to(&mut self, result: &mut TestResult) {
        let has_hint = result
            .warnings
            .iter()
            .any(|warning| warning.kind == Kind::Headless);
        if !result.status.failed() || has_hint || self.rendering.contains(&result.id()) {
            return;
        }
        let suites = &self.project.config.suites;
        let script = result.file.strip_prefix("res://").unwrap_or_default();
        let mut frameworks = suites.gut.iter().chain(&suites.gdunit4);
        let remedy = match result.is_test() {
            false if !self.rendering.is_empty() => return,
            false => Remedy::RenderAll,
            true if self.own_scripts.iter().any(|own| own == script) => Remedy::Tag,
            true if !script.is_empty() && frameworks.any(|folder| is_within(script, folder)) => {
                Remedy::ListScript
            }
            true => Remedy::Tag,
        };
        let need = self.need_of(result);
        result.warnings.extend(need.map(|need| need.hint(remedy)));
    }

    fn need_of(&mut self, result: &TestResult) -> Option<Need> {
        let mut places = Vec::new();
        // A leak has nothing to do with what was drawn.
        for failure in result
            .failures
            .iter()
            .filter(|failure| !matches!(failure.kind, Kind::Leak | Kind::RidLeak))
        {
            let raised_in = failure
                .trace
                .raised_at
                .as_ref()
                .map_or(&failure.file, |place| &place.file);
            if let Some(need) = Need::of_error_in(raised_in) {
                return Some(need);
            }
            places.push(failure.place());
            places.extend(failure.trace.stack.iter().map(|frame| frame.place.clone()));
        }
        let declared = Place {
            file: result.file.clone(),
            line: result.line,
        };
        places.extend((!places.is_empty()).then_some(declared.clone()));
        places
            .iter()
            .filter(|place| !place.file.is_empty())
            .find_map(|place| {
                let source = self.source(&place.file);
                let lines = if *place == declared {
                    let extents = declaring_lines(source, Language::of(&place.file), place.line);
                    // A program is its whole file.
                    let own = extents
                        .into_iter()
                        .filter(|_| place.line > 1)
                        .max_by_key(|lines| *lines.end());
                    own.unwrap_or(1..=u32::MAX)
                } else if place.file == declared.file {
                    let start = place.line.saturating_sub(LINES_BEFORE);
                    (if place.line > declared.line {
                        start.max(declared.line)
                    } else {
                        start
                    })..=place.line
                } else {
                    1..=u32::MAX
                };
                let numbered = (1..).zip(source.lines());
                numbered
                    .filter(|(number, _)| lines.contains(number))
                    .find_map(|(_, line)| Need::in_source(line))
            })
    }

    fn source(&mut self, file: &str) -> &str {
        let read = |file: &String| {
            let bytes = std::fs::read(source_path(self.project, file)).unwrap_or_default();
            String::from_utf8_lossy(&bytes).into_owned()
        };
        self.sources.entry(file.to_owned()).or_insert_with_key(read)
    }
}
