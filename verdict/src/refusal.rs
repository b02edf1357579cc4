//! Why a run has no results at all.

use gdextest_protocol::test::DuplicateId;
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
}
