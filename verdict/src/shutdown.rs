//! Judges the end of a process that had been told to quit.

use gdextest_protocol::engine_log::Findings;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::Phase;
use gdextest_protocol::settings::Host;
use gdextest_protocol::wire::{AliveAtExit, Finish};

use crate::engine::End;
use crate::leaks::View;
use crate::observation::Ending;
use crate::shared::SharedRunState;

pub const DEAF: &str = "the engine's error output did not reach gdextest, so errors and leaks may have gone \
                    unseen: something closed or replaced stderr";

/// `was_freed` says that we had leaked objects freed, so that a fault of this shutdown may be our doing.
pub fn judge(
    alive: Option<Vec<AliveAtExit>>,
    mut end: End,
    was_freed: bool,
    host: Host,
    shared: &mut SharedRunState,
) -> View {
    let alive = alive.filter(|_| end.ending == Ending::Exited(0));
    let printed = &mut end.output.printed;
    let warnings = printed.has_stderr.then(|| Findings {
        objects_leaked: printed.findings.objects_leaked,
        leaked_rids: std::mem::take(&mut printed.findings.leaked_rids),
        ..Findings::default()
    });
    if alive.is_none() {
        end.output.outside.push(end.failure("during shutdown"));
    } else if end.output.was_read && warnings.is_none() {
        let checks = shared.options.checks_in(host);
        let (level, failure) = (
            checks.errors.min(checks.leaks),
            Failure::nowhere(Kind::Unchecked, DEAF),
        );
        (shared.outcomes).add_outside(Phase::Shutdown, level, failure, "");
    }
    if !was_freed {
        let output = end.output.with_printed_errors();
        shared.judge_step(Phase::Shutdown, host, Finish::default(), output);
    }
    alive.map_or(View::DiedInShutdown, |alive| View::Clear {
        alive,
        printed: warnings,
    })
}
