//! What the runtime needs of an SDK, in any language.

use gdextest_abi::Step;

pub trait Sdk {
    fn before_run(&self);
    fn after_run(&self);
    /// Makes this the current test, without running any of it. The index is into its own tests.
    fn select(&self, index: usize);
    /// Runs the current test until it ends or waits. Called once a frame.
    fn resume(&self) -> Step;
    /// The current test ended or timed out, and its teardowns come next.
    fn stop(&self);
}
