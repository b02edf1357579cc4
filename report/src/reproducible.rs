//! Takes out of results whatever differs between two equal runs.

use std::path::Path;

use gdextest_protocol::failure::Failure;
use gdextest_protocol::results::Results;
use regex_lite::Regex;

/// The folders whose paths differ between machines or runs.
pub struct Folders<'a> {
    pub root: &'a Path,
    /// Holds a numbered folder for each run, and in that the engines' homes.
    pub slots: &'a Path,
    pub fixtures: &'a [&'a Path],
}

pub struct Scrubber {
    rules: Vec<(Regex, &'static str)>,
}

impl Scrubber {
    pub fn new(folders: &Folders) -> Self {
        let literal =
            |path: &Path| regex_lite::escape(&path.to_string_lossy()).replace(r"\\", r"[\\/]");
        let slots = literal(folders.slots);
        let mut rules = vec![(
            format!(r"{slots}[\\/]\d+[\\/]scratch[\\/]home-\w+"),
            "<home>",
        )];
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
            (r"\b0x[0-9a-fA-F]{9,}\b".to_owned(), "<address>"),
            // An instance id has 11 digits or more, since its count starts at bit 24.
            (r"(^|[^.\d-])-?\d{11,}\b".to_owned(), "$1<id>"),
            // The engine numbers the nodes that have no name.
            (r"(@\w+@)\d+".to_owned(), "$1<n>"),
            (r" \(\d+ times\):".to_owned(), " (repeated):"),
        ]);
        Self {
            rules: rules
                .into_iter()
                .filter_map(|(pattern, to)| Some((Regex::new(&pattern).ok()?, to)))
                .collect(),
        }
    }

    pub fn text(&self, text: &str) -> String {
        self.rules
            .iter()
            .fold(text.to_owned(), |text, (pattern, to)| {
                pattern.replace_all(&text, *to).into_owned()
            })
    }

    pub fn failure(&self, failure: &mut Failure) {
        failure.message = self.text(&failure.message);
        self.file(&mut failure.file);
    }

    fn file(&self, file: &mut String) {
        if Path::new(file).is_absolute() {
            *file = self.text(file);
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
        if let Some(run) = &mut results.run {
            run.libraries.clear();
            run.warnings.clear();
        }
        for result in &mut results.results {
            (result.duration_ms, result.output, result.warnings) = (0, String::new(), Vec::new());
            if !result.reason.is_empty() {
                result.reason = self.text(&result.reason);
            }
            self.file(&mut result.file);
            result
                .failures
                .iter_mut()
                .for_each(|failure| self.failure(failure));
        }
    }
}
