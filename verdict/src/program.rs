//! Judges a program: a test that is one whole process.

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::program::{Program, WantedOutput, is_error_with};
use gdextest_protocol::settings::Level;
use gdextest_protocol::text::{format_ms, without_colors};
use gdextest_protocol::wire::{AliveAtExit, Finish};

use crate::attempt::Attempt;
use crate::engine::End;
use crate::leaks;
use crate::observation::Ending;
use crate::shutdown::DEAF;

const HOW_TO_RELAX: &str = "it quit with 0. If all this is meant to happen, give its entry in `suites.programs` \
                            `expect_errors = [\"text\"]`, or `checks = { errors = \"warn\", leaks = \"warn\" }`";

/// `alive` is there if the engine shut down in good order. `had_failed` says that the program's
/// deadline was cut short, since it had failed already.
pub fn judge(
    program: &Program,
    alive: Option<Vec<AliveAtExit>>,
    end: End,
    had_failed: bool,
) -> Attempt {
    let (test, kind, trace) = (program.test(), end.kind(), end.trace());
    let mut job = end.output.with_printed_errors();
    let mut findings = std::mem::take(&mut job.outside);
    let has_come = |text: &&String| findings.iter().any(|finding| is_error_with(finding, text));
    let missing: Vec<&String> = program
        .expect_errors
        .iter()
        .filter(|text| !has_come(text))
        .collect();
    findings.retain(|finding| !program.expects(finding));
    let mut add = |kind, message: String| {
        let is_death = matches!(kind, Kind::Crash | Kind::Timeout | Kind::Quit);
        let trace = if is_death {
            trace.clone()
        } else {
            Default::default()
        };
        findings.push(Failure::of_test(kind, &test, message).with(trace));
    };
    for text in missing {
        add(
            Kind::MissingError,
            format!("expected an error containing {text:?}, but none came"),
        );
    }
    let has_quit = matches!(end.ending, Ending::Exited(_)) && alive.is_some();
    let ms =
        |limit: &std::time::Duration| format_ms(limit.as_millis().try_into().unwrap_or(u64::MAX));
    match &end.ending {
        Ending::Exited(0) if has_quit => {}
        Ending::Exited(code) if has_quit => add(Kind::Check, format!("it quit with code {code}")),
        Ending::Hung(limit) if had_failed => add(
            Kind::Timeout,
            format!(
                "it had not quit {} after its first error, so it was killed",
                ms(limit)
            ),
        ),
        Ending::Hung(limit) => add(
            Kind::Timeout,
            format!(
                "timed out: it did not quit within {}, so it was killed",
                ms(limit)
            ),
        ),
        Ending::Exited(_) => add(
            kind,
            format!("the engine {} and did not shut down", end.ending),
        ),
        ending => add(kind, format!("the engine {ending}")),
    }
    let printed = &mut job.printed;
    let sees_nothing = program.checks.errors.min(program.checks.leaks) == Level::Ignore;
    if has_quit && job.was_read && !printed.has_stderr && !sees_nothing {
        add(Kind::Environment, DEAF.to_owned());
    }
    if !job.was_read && program.output != WantedOutput::default() {
        add(
            Kind::Environment,
            "its output cannot be checked under a debugger".to_owned(),
        );
    }
    let mismatches = std::mem::take(&mut printed.findings.mismatches);
    let warnings = printed.has_stderr.then_some(&printed.findings);
    let leaks = alive
        .filter(|_| has_quit)
        .map(|alive| leaks::of_program(&alive, warnings));
    let place = |failure: Failure| match failure.file.is_empty() {
        true => Failure::of_test(failure.kind, &test, failure.message),
        false => failure,
    };
    findings.extend(mismatches.into_iter().chain(leaks.flatten()).map(place));
    job.findings = findings;
    job.printed.text = without_colors(&job.printed.text);
    let finish = Finish {
        micros: end.lifetime.as_micros().try_into().unwrap_or(u64::MAX),
        ..Finish::default()
    };
    let mut attempt = Attempt::finished(finish, job, program.checks);
    attempt.crashed = kind == Kind::Crash;
    let is_ours =
        |failure: &Failure| matches!(failure.kind, Kind::Error | Kind::Leak | Kind::RidLeak);
    if !attempt.failures.is_empty() && attempt.failures.iter().all(is_ours) {
        attempt
            .warnings
            .push(Failure::nowhere(Kind::Note, HOW_TO_RELAX));
    }
    attempt
}
