//! Whether the checks work on an engine, going by a run of the runtime's planted faults.

use gdextest_protocol::engine_log::Scanner;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::Results;
use gdextest_protocol::settings::{Checks, Level};
use gdextest_protocol::wire::Planted;

/// The runtime plants RIDs of this many types.
const RID_TYPES: usize = 2;

/// For the planted run. A leak that is only a warning starts no further process.
pub fn checks() -> Checks {
    Checks {
        leaks: Level::Warn,
        ..Checks::default()
    }
}

pub fn unseen(results: &Results) -> Vec<Planted> {
    let has = |findings: &[Failure], kind| {
        let of_kind = findings.iter().filter(|finding| finding.kind == kind);
        of_kind.count()
    };
    let outside = results.run.as_ref().map_or(&[][..], |run| &run.warnings);
    let is_seen = |index: usize, fault| {
        let result = results.results.get(index).filter(|result| result.is_test());
        result.is_some_and(|result| match fault {
            // Before and after the Logger's time, errors are known only by their wording.
            Planted::Error => {
                let mut scanner = Scanner::default();
                result.output.lines().for_each(|line| scanner.line(line));
                has(&result.failures, Kind::Error) == 1 && scanner.take().errors.len() == 1
            }
            Planted::Object => has(&result.warnings, Kind::Leak) == 1,
            Planted::Rid => has(outside, Kind::RidLeak) >= RID_TYPES,
        })
    };
    let faults = Planted::ALL.into_iter().enumerate();
    faults
        .filter(|&(index, fault)| !is_seen(index, fault))
        .map(|(_, fault)| fault)
        .collect()
}

/// The name of the check that looks for this fault, unless the project has it off.
pub fn check_for(fault: Planted, checks: Checks) -> Option<&'static str> {
    let (name, level) = match fault {
        Planted::Error => ("errors", checks.errors),
        Planted::Object | Planted::Rid => ("leaks", checks.leaks),
    };
    (level != Level::Ignore).then_some(name)
}
