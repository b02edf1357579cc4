//! Annotations for GitHub Actions, which shows them beside the lines that they name.

use std::io::Write;

use gdextest_protocol::event::Event;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::{Results, TestResult};

use crate::reporter::Reporter;

pub struct Annotations<W, L> {
    out: W,
    locate: L,
}

impl<W: Write, L: Fn(&str) -> Option<String>> Annotations<W, L> {
    /// `locate` gives a reported file's path from the repository's root, if it is in the repository.
    pub fn new(out: W, locate: L) -> Self {
        Self { out, locate }
    }

    /// A place in the engine or in a dependency is of no use here, so the test's own stands in for it.
    fn annotate(&mut self, level: &str, result: &TestResult, finding: &Failure) {
        let own =
            (self.locate)(&finding.file).map(|file| (file, finding.line, finding.message.clone()));
        let place = own.or_else(|| {
            Some((
                (self.locate)(&result.file)?,
                result.line,
                finding.to_string(),
            ))
        });
        let (place, message) = match place {
            Some((file, line, message)) => {
                (format!("file={},line={line},", property(&file)), message)
            }
            None => (String::new(), finding.to_string()),
        };
        let _ = writeln!(
            self.out,
            "::{level} {place}title={}::{}",
            property(&result.id()),
            data(&message)
        );
    }

    pub fn write(&mut self, results: &Results) {
        for result in &results.results {
            result
                .failures
                .iter()
                .for_each(|failure| self.annotate("error", result, failure));
            result
                .warnings
                .iter()
                .for_each(|warning| self.annotate("warning", result, warning));
            if result.flaky {
                self.annotate(
                    "warning",
                    result,
                    &Failure::nowhere(Kind::Note, "flaky: it passed only on a later attempt"),
                );
            }
        }
    }
}

impl<W: Write, L: Fn(&str) -> Option<String>> Reporter for Annotations<W, L> {
    fn event(&mut self, event: &Event) {
        if let Event::Ended { results } = event {
            self.write(results);
        }
    }
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
