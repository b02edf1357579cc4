//! Judges a process that ended before it had listed the tests.

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::settings::Host;
use gdextest_protocol::text::tail;
use gdextest_protocol::wire::Unusable;

use crate::engine::{End, Engine, JobOutput};
use crate::observation::Ending;
use crate::options::Mode;
use crate::refusal::Refusal;
use crate::shared::SharedRunState;

/// With no list from one of the first processes, there may be no results to give at all.
pub fn never_listed(engine: Engine, end: End, host: Host, shared: &mut SharedRunState) {
    let printed = &end.output.printed;
    let errors = printed.findings.errors.iter();
    let errors: String = errors.map(|error| error.message.clone() + "\n").collect();
    let (ending, tail) = (end.ending.clone(), tail(&printed.text));
    let kind = match engine.unusable {
        Some(Unusable::NoRenderer(_)) => Kind::NoRenderer,
        _ => Kind::Environment,
    };
    let refusal = match engine.unusable {
        Some(reason) => Some(Refusal::Unusable {
            reason,
            output: errors,
        }),
        None if matches!(ending, Ending::Exited(_)) && !engine.has_runtime => {
            let output = if errors.is_empty() { tail } else { errors };
            Some(Refusal::NoRuntime { ending, output })
        }
        None => (shared.options.mode == Mode::List).then_some(Refusal::NotListed {
            ending,
            output: tail,
        }),
    };
    match refusal {
        None => shared.abandon(
            end.failure("during start-up"),
            host,
            end.output.with_printed_errors(),
        ),
        Some(refusal) if !shared.has_plan() => {
            (shared.refusal, shared.stopped) = (Some(refusal), true)
        }
        Some(refusal) => shared.abandon(
            Failure::nowhere(kind, refusal.to_string()),
            host,
            JobOutput::default(),
        ),
    }
}
