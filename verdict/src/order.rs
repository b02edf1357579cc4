//! What the verdict asks of whoever runs the engines.

use std::time::Duration;

use gdextest_protocol::event::Event;
use gdextest_protocol::settings::Host;
use gdextest_protocol::wire::Job;

use crate::observation::EngineId;

/// What a new process is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// To list the tests of its kind, and then perhaps to run them.
    List(Host),
    Run(Host),
    /// With its index in `Options::programs`.
    Program(Host, usize),
}

#[derive(Debug)]
pub enum Order {
    Start {
        engine: EngineId,
        task: Task,
    },
    Send {
        engine: EngineId,
        jobs: Vec<Job>,
    },
    /// Replaces the engine's deadline. Past `limit`, it is to be killed as hung.
    Watch {
        engine: EngineId,
        limit: Duration,
        slow_after: Option<Duration>,
    },
    /// Its end is still to be observed.
    Kill {
        engine: EngineId,
    },
    Report(Event),
}
