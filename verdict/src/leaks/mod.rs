//! Decides which tests leaked.
//!
//! A leak shows only when its process quits. The runtime then knows which attempt made each object,
//! but not who holds it, and of RIDs the engine gives only counts. So a test is guilty of what it
//! leaks in a process of its own, beyond what a process with no test leaks.

mod amount;
mod baseline;
mod conclusion;
mod sighting;
mod tracer;

pub use conclusion::conclude;
pub use sighting::{FinishedAttempt, ProcessEnd, Rerun, View, of_program};
pub use tracer::{Facts, Tracer};
