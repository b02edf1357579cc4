//! Takes out of results whatever differs between two equal runs.

use std::path::Path;

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::ids::IdLimits;
use gdextest_protocol::results::Results;
use regex_lite::{Captures, Regex};

/// The folders whose paths differ between machines or runs.
pub struct Folders<'a> {
    pub root: &'a Path,
    /// Holds a numbered folder for each run, and in that the engines' homes and copies of the fixture.
    pub slots: &'a Path,
    pub fixtures: &'a [&'a Path],
}

pub struct Scrubber {
    rules: Vec<(Regex, &'static str)>,
    long_number: Option<Regex>,
}

impl Scrubber {
    pub fn new(folders: &Folders) -> Self {
        let literal =
            |path: &Path| regex_lite::escape(&path.to_string_lossy()).replace(r"\\", r"[\\/]");
        let slots = literal(folders.slots);
        let mut rules = vec![
            (
                format!(r"{slots}[\\/]\d+[\\/]scratch[\\/]home-\w+"),
                "<home>",
            ),
            (
                format!(r"{slots}[\\/]\d+[\\/]copies[\\/]\d+[\\/]project"),
                "<fixture>",
            ),
        ];
        rules.extend(
            folders
                .fixtures
                .iter()
                .map(|fixture| (literal(fixture), "<fixture>")),
        );
        rules.extend([
            (literal(folders.root), "<root>"),
            // Cargo's and rustup's folders, wherever the user keeps them.
            (r"(?:[A-Za-z]:)?[\\/][^\s(\x22']*[\\/](?:registry[\\/]src|git[\\/]checkouts|rustlib[\\/]src)[\\/][^\\/]+".to_owned(), "<crates>"),
            // Addresses have up to 48 bits. A longer number is the test's own, such as a hash.
            (r"\b0x0*[1-9a-fA-F][0-9a-fA-F]{8,11}\b".to_owned(), "<address>"),
            // The engine numbers the nodes that have no name.
            (r"(@\w+@)\d+".to_owned(), "$1<n>"),
            (r" \(\d+ times\):".to_owned(), " (repeated):"),
        ]);
        Self {
            // An instance id has 11 digits or more, since the engine makes a thousand objects as it starts.
            long_number: Regex::new(r"(^|[^.\d-])(-?\d{11,})\b").ok(),
            rules: rules
                .into_iter()
                .filter_map(|(pattern, to)| Some((Regex::new(&pattern).ok()?, to)))
                .collect(),
        }
    }

    pub fn text(&self, text: &str, ids: IdLimits) -> String {
        let hide_id = |found: &Captures| {
            let signed = found[2].parse().map(i64::cast_unsigned);
            match found[2].parse().or(signed) {
                Ok(number) if ids.could_be_id(number) || could_be_rid(number) => {
                    format!("{}<id>", &found[1])
                }
                _ => found[0].to_owned(),
            }
        };
        let text = self.apply_rules(text);
        match &self.long_number {
            Some(pattern) => pattern.replace_all(&text, hide_id).into_owned(),
            None => text,
        }
    }

    fn apply_rules(&self, text: &str) -> String {
        self.rules
            .iter()
            .fold(text.to_owned(), |text, (pattern, to)| {
                pattern.replace_all(&text, *to).into_owned()
            })
    }

    fn file(&self, file: &mut String) {
        if Path::new(file).is_absolute() {
            *file = self.apply_rules(file);
        }
        // What no rule knows lies outside the project; its name is all that holds everywhere.
        if let Some(name) = Path::new(file)
            .file_name()
            .filter(|_| Path::new(file).is_absolute())
        {
            *file = format!("<elsewhere>/{}", name.display());
        }
    }

    /// Output and warnings are dropped whole: a test may print anything, and some engines warn at random.
    pub fn results(&self, results: &mut Results) {
        let mut ids = IdLimits::default();
        if let Some(run) = &mut results.run {
            ids = run.ids;
            run.libraries.clear();
            run.warnings.clear();
        }
        for result in &mut results.results {
            (result.duration_ms, result.output, result.warnings) = (0, String::new(), Vec::new());
            if !result.reason.is_empty() {
                result.reason = self.text(&result.reason, ids);
            }
            for failure in &mut result.failures {
                // Lines from debug information differ between compilers, and a hang's between runs.
                if let Some(place) = std::mem::take(&mut failure.trace).first_place {
                    failure.move_to(*place);
                }
                if is_in_standard_library(&failure.file) {
                    (failure.file, failure.line) = (result.file.clone(), result.line);
                }
            }
            result.files_mut().for_each(|file| self.file(file));
            (result.attachments.iter_mut()).for_each(|file| self.file(&mut file.path));
            // Which tests shared a process, and how far the search got, depend on timing.
            let is_diagnosis =
                |failure: &Failure| matches!(failure.kind, Kind::Order | Kind::Unsteady);
            result.failures.retain(|failure| !is_diagnosis(failure));
            for failure in &mut result.failures {
                failure.message = self.text(&failure.message, ids);
            }
        }
    }
}

/// Its lines move with every release of the toolchain.
fn is_in_standard_library(file: &str) -> bool {
    let file = file.replace('\\', "/");
    file.starts_with("library/")
        || ["/rustc/", "/rustlib/src/", "/include/c++/"]
            .iter()
            .any(|part| file.contains(part))
}

/// A RID is a count of the RIDs made, above a 32-bit index that stays small.
fn could_be_rid(number: u64) -> bool {
    number >> 32 < 1 << 24 && number as u32 <= u16::MAX.into()
}
