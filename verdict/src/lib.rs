//! What green means. This is the only code that turns what engines were seen to do into a status or
//! an exit code, for supervised runs and for runs by hand alike.
//!
//! [`Verdict`] takes [`Observation`]s and gives [`Order`]s: the next process to start, the next jobs
//! to send, and events for the reporters. It has no process, file, clock or thread, so a test can
//! play any sequence of faults against it.

mod attempt;
mod diagnosis;
mod engine;
mod exit;
mod leaks;
mod levels;
mod observation;
mod options;
mod order;
mod outcomes;
mod plan;
mod program;
pub mod proof;
mod queue;
mod refusal;
mod shared;
mod shutdown;
mod stage;
mod startup;
mod tally;
mod verdict;
mod worker;

pub use exit::Exit;
pub use observation::{Ending, EngineId, Observation, Output};
pub use options::{Limits, Mode, Options};
pub use order::{Order, Task};
pub use refusal::Refusal;
pub use verdict::Verdict;
