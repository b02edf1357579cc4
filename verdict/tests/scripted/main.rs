//! Plays scripted engines against the verdict: errors, leaks, crashes and hangs at every point, with
//! workers, retries and Ctrl-C. `PROPTEST_CASES=100000` makes it a long run.

mod engine;
mod play;
mod script;

use gdextest_protocol::event::Event;
use gdextest_protocol::failure::Kind;
use gdextest_protocol::results::TestResult;
use gdextest_protocol::settings::{Checks, Level};
use gdextest_verdict::Exit;
use play::{Played, play};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use script::{Fault, Memory, Moment, Script, Scripted, When, script};

fn result<'a>(played: &'a Played, scripted: &Scripted) -> Option<&'a TestResult> {
    let mut results = played.results.results.iter();
    results.find(|result| result.id() == scripted.test.id())
}

fn fails_a_test(fault: Fault, checks: Checks) -> bool {
    match fault {
        Fault::Error => checks.errors == Level::Fail,
        Fault::Panic => checks.panics == Level::Fail,
        _ => true,
    }
}

/// As the manual gives it.
fn fails_the_run(moment: Moment, fault: Fault, checks: Checks) -> bool {
    let relaxed_by = match moment {
        Moment::Startup | Moment::BeforeTest(0) => checks.startup,
        _ => checks.shutdown,
    };
    let ends_process = matches!(fault, Fault::Crash | Fault::Hang | Fault::Exit);
    match (moment, fault) {
        (_, Fault::Check | Fault::RuntimePanic) => true,
        (Moment::AfterRun | Moment::Shutdown, _) if ends_process => relaxed_by == Level::Fail,
        _ if ends_process => true,
        (Moment::BeforeRun | Moment::AfterRun, _) => fails_a_test(fault, checks),
        (_, Fault::Error | Fault::PrintedError) => relaxed_by.max(checks.errors) == Level::Fail,
        _ => relaxed_by == Level::Fail,
    }
}

fn has_checked_fault(scripted: &Scripted, checks: Checks) -> bool {
    let checks = checks.for_test(&scripted.test);
    (scripted.fault).is_some_and(|(fault, _)| fails_a_test(fault, checks))
}

fn has_checked_leak(scripted: &Scripted, checks: Checks) -> bool {
    scripted.leaks() && checks.for_test(&scripted.test).leaks == Level::Fail
}

/// The tests of another framework's script are not run one by one to learn whose a leak is.
fn is_traced(scripted: &Scripted) -> bool {
    scripted.test.script.is_empty()
}

fn green_means_that_nothing_was_wrong(script: &Script, played: &Played) {
    let (checks, history) = (script.options.settings.checks, &played.history);
    assert!(!played.was_interrupted);
    assert!(!history.lost_stderr || checks.errors.min(checks.leaks) != Level::Fail);
    // This includes every unclean end that is no attempt of a test.
    for &(moment, fault) in &history.outside {
        assert!(
            !fails_the_run(moment, fault, checks),
            "{fault:?} at {moment:?}"
        );
    }
    if script.startup_leaks_node || script.startup_leaks_rid {
        assert_ne!(checks.leaks.max(checks.shutdown), Level::Fail);
    }
    let may_die = checks.shutdown != Level::Fail && !history.outside.is_empty();
    for (scripted, attempts) in script.tests.iter().zip(&history.attempts) {
        let result = result(played, scripted).unwrap();
        assert!(!result.not_run);
        if scripted.test.ignored.is_some() {
            continue;
        }
        // Its result stands on an attempt that passed, after only as many failures as it had retries.
        let passes =
            |fault: &Option<Fault>| fault.is_none() || !has_checked_fault(scripted, checks);
        let failures = attempts.iter().position(passes).unwrap() as u32;
        let flaky_retries = if scripted.test.has_tag("flaky") { 3 } else { 0 };
        assert!(failures <= script.options.retries.max(flaky_retries));
        // Under `--repeat`, the tests of a script take turns, so one may fail after it has passed.
        assert!(failures == result.retries || (!is_traced(scripted) && script.options.repeat > 1));
        // Where the user lets the engine die as it quits, only a leak with no new object can pass, with a warning.
        let is_invisible = may_die && matches!(scripted.memory, Memory::Rid | Memory::HoldsCache);
        let has_warning = !played.results.run.as_ref().unwrap().warnings.is_empty();
        assert!(!has_checked_leak(scripted, checks) || (is_invisible && has_warning));
    }
}

fn no_innocent_test_is_blamed(script: &Script, played: &Played) {
    let checks = script.options.settings.checks;
    for scripted in &script.tests {
        let is_guilty = has_checked_fault(scripted, checks) || has_checked_leak(scripted, checks);
        let has_failed = result(played, scripted).is_some_and(|result| result.status.failed());
        assert!(is_guilty || !has_failed, "{}", scripted.test.id());
    }
}

/// With nothing to stop the run or to make its processes differ, the verdict is exact.
fn every_guilty_test_is_named(script: &Script, played: &Played) {
    let (checks, history) = (script.options.settings.checks, &played.history);
    let is_unsteady =
        |scripted: &Scripted| matches!(scripted.fault, Some((_, When::Later | When::After(_))));
    if played.was_interrupted
        || script.options.fail_fast
        || script.cannot_start.is_some()
        || script.tests.iter().any(is_unsteady)
        || !script.outside.is_empty()
        || history.lost_stderr
    {
        return;
    }
    let is_run = |scripted: &&Scripted| scripted.test.ignored.is_none();
    let tests = || script.tests.iter().filter(is_run);
    let has_failed = |scripted| result(played, scripted).unwrap().status.failed();
    for scripted in tests() {
        let always = matches!(scripted.fault, Some((_, When::Always)));
        // One leak that is reported may stand for another of the same resource, until it is mended.
        let is_covered = scripted.memory == Memory::HoldsCache && tests().any(has_failed);
        if (always && has_checked_fault(scripted, checks))
            || (has_checked_leak(scripted, checks) && !is_covered && is_traced(scripted))
        {
            assert!(has_failed(scripted), "{}", scripted.test.id());
        }
    }
    let startup_leaks = script.startup_leaks_node || script.startup_leaks_rid;
    let fails_outside = played.results.results.iter().any(|entry| !entry.is_test());
    let has_untraced_leak =
        tests().any(|one| {
            !is_traced(one)
                && (has_checked_leak(one, checks) || (one.fails_untidily && one.fault.is_some()))
        }) || (startup_leaks && checks.leaks == Level::Fail && script.options.listers.len() > 1);
    assert!(
        !fails_outside
            || has_untraced_leak
            || (startup_leaks && checks.leaks.max(checks.shutdown) == Level::Fail)
    );
    let is_plain = |one: &Scripted| {
        let is_apart = one.test.isolate.is_some() || one.spoils_process || one.test.allow.leaks;
        one.fault.is_none() && !one.leaks() && !one.test.has_tag("editor") && !is_apart
    };
    if script.tests.iter().all(is_plain)
        && !startup_leaks
        && script.options.jobs == 1
        && !script.options.isolate
        && script.options.listers.len() == 1
    {
        assert_eq!(history.processes, 1);
    }
}

fn only_the_true_cause_is_named(script: &Script, played: &Played) {
    for scripted in &script.tests {
        let failures = result(played, scripted)
            .iter()
            .flat_map(|result| &result.failures)
            .collect::<Vec<_>>();
        let Some(cause) = failures.iter().find(|failure| failure.kind == Kind::Order) else {
            continue;
        };
        let Some((_, When::After(other))) = scripted.fault else {
            panic!("{}", cause.message);
        };
        let other = script.tests[other].test.id();
        assert!(cause.message.contains(&other), "{}", cause.message);
    }
}

fn events_agree_with_the_results(played: &Played) {
    let mut latest = vec![None; played.results.results.len()];
    let mut causes = vec![None; latest.len()];
    let mut started = vec![false; latest.len()];
    for event in &played.events {
        match event {
            Event::Started { position } => {
                assert!(!std::mem::replace(&mut started[*position], true))
            }
            Event::Finished { position, result } | Event::Amended { position, result } => {
                assert!(started[*position]);
                latest[*position] = Some(result);
            }
            Event::Explained { position, cause } => causes[*position] = Some(cause),
            _ => {}
        }
    }
    for ((result, latest), cause) in played.results.results.iter().zip(latest).zip(causes) {
        let mut latest = latest.cloned();
        if let Some(cause) = cause {
            latest.as_mut().unwrap().failures.push(cause.clone());
        }
        assert_eq!(
            latest.as_ref(),
            Some(result).filter(|_| result.is_test() && !result.not_run)
        );
    }
}

fn config() -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(5000, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_verdict_holds_whatever_the_engines_do(script in script()) {
        let played = play(&script);
        if Exit::of(&played.results) == Exit::Passed {
            green_means_that_nothing_was_wrong(&script, &played);
        }
        let panicked = played.history.outside.iter().any(|(_, fault)| *fault == Fault::RuntimePanic);
        if panicked && !played.was_interrupted {
            assert_eq!(Exit::of(&played.results), Exit::Error);
        }
        no_innocent_test_is_blamed(&script, &played);
        every_guilty_test_is_named(&script, &played);
        only_the_true_cause_is_named(&script, &played);
        events_agree_with_the_results(&played);
    }
}
