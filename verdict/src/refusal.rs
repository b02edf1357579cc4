//! Why a run has no results at all.

use gdextest_protocol::target::{FileTarget, split_line};
use gdextest_protocol::test::{DuplicateId, Test};
use gdextest_protocol::text::quoted;
use gdextest_protocol::wire::Unusable;

use crate::observation::Ending;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "the engine {ending} without loading gdextest's runtime{}",
        quoted(output)
    )]
    NoRuntime { ending: Ending, output: String },
    #[error("{reason}{}", quoted(output))]
    Unusable { reason: Unusable, output: String },
    #[error(
        "no test could be listed: during start-up, the engine {ending}{}",
        quoted(output)
    )]
    NotListed { ending: Ending, output: String },
    #[error(transparent)]
    DuplicateId(#[from] DuplicateId),
    #[error("the selection matches none of the {0} tests")]
    NothingSelected(usize),
    #[error("`{word}` selects no test: {reason}")]
    NoTestInFile { word: String, reason: String },
}

impl Refusal {
    pub(crate) fn no_test_in(file: &FileTarget, listed: &[Test]) -> Self {
        let line = split_line(&file.word).1.unwrap_or(0);
        let in_file = listed.iter().filter(|test| file.is_file_of(test));
        let reason = match in_file.min_by_key(|test| test.line.abs_diff(line)) {
            _ if !file.exists => "there is no such file".to_owned(),
            Some(test) => format!(
                "that line is in none, and the nearest is `{}` on line {}",
                test.id(),
                test.line
            ),
            None => "that file declares none that this project runs".to_owned(),
        };
        let word = file.word.clone();
        Self::NoTestInFile { word, reason }
    }
}
