//! How much each kind of finding counts, under the project's `checks`.

use gdextest_protocol::failure::Kind;
use gdextest_protocol::results::Phase;
use gdextest_protocol::settings::{Checks, Level};

/// For a finding of a test or of a run hook.
pub fn in_job(kind: Kind, checks: Checks) -> Level {
    match kind {
        Kind::Error => checks.errors,
        Kind::Panic => checks.panics,
        Kind::Leak | Kind::RidLeak => checks.leaks,
        // The user switched error printing off on purpose.
        Kind::Unchecked => checks.errors.max(Level::Warn),
        Kind::Note | Kind::Headless => Level::Warn,
        _ => Level::Fail,
    }
}

/// For a finding that came while no job was running.
pub fn outside(kind: Kind, phase: Phase, checks: Checks) -> Level {
    let of_phase = match phase {
        Phase::Startup => checks.startup,
        _ => checks.shutdown,
    };
    match kind {
        Kind::Error => of_phase.max(checks.errors),
        Kind::Leak | Kind::RidLeak => of_phase.max(checks.leaks),
        Kind::Unchecked | Kind::Note | Kind::Check | Kind::Environment => in_job(kind, checks),
        _ => of_phase,
    }
}
