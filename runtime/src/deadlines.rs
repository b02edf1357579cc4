//! The limits on a test's body, on the wall clock and in game time.

use std::time::{Duration, Instant};

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::settings::Settings;
use gdextest_protocol::suites::is_gdscript;
use gdextest_protocol::test::Test;
use gdextest_protocol::text::{count, format_ms};

use crate::render;
use crate::waits::{Pending, Since};

pub struct Deadlines {
    pub started: Instant,
    /// Since the body was last woken, or last asked about a wait of ours.
    pub idle: Since,
}

impl Deadlines {
    pub fn new() -> Self {
        Self {
            started: Instant::now(),
            idle: Since::now(),
        }
    }

    /// Once a wait has used its limit in game time, the rest of its limit on the wall clock is for
    /// threads and sockets, and the game gains no more than a player's would.
    pub fn need_real_time(
        &self,
        settings: &Settings,
        frame_length: Duration,
        waiting: &[Pending],
    ) -> bool {
        let is_used = |since: Since, limit_ms| {
            settings.deadlines && since.frames() * frame_length >= Duration::from_millis(limit_ms)
        };
        is_used(self.idle, settings.wait_timeout_ms)
            || waiting.iter().any(|wait| {
                let limit = wait.timeout_ms.unwrap_or(settings.wait_timeout_ms);
                wait.is_sleep || (wait.is_open_ended && is_used(wait.since, limit))
            })
    }

    /// `waiting` is `None` when the body has returned.
    pub fn expiry(
        &self,
        test: &Test,
        settings: &Settings,
        waiting: Option<&[Pending]>,
    ) -> Option<Failure> {
        let over = |spent: Duration, limit_ms| {
            settings.deadlines && spent > Duration::from_millis(limit_ms)
        };
        for wait in waiting.unwrap_or_default() {
            let label = &wait.origin.message;
            if let Some(reason) = &wait.refusal {
                return Some(
                    wait.origin
                        .saying(format!("{label} cannot resolve: {reason}")),
                );
            }
            if let Some(seconds) = wait.missed_seconds {
                let message =
                    format!("timed out: {label} did not resolve within {seconds} s of game time");
                return Some(wait.origin.saying(message));
            }
            let limit = wait
                .timeout_ms
                .or((!wait.is_sleep).then_some(settings.wait_timeout_ms));
            if let Some(limit) = limit.filter(|&limit| over(wait.since.elapsed(), limit)) {
                let message = format!(
                    "timed out: {label} did not resolve within {}{}",
                    format_ms(limit),
                    frames_drawn(wait.since)
                );
                return Some(wait.origin.saying(message));
            }
        }
        let limit = settings.timeout_ms(test);
        if over(self.started.elapsed(), limit) {
            let message = format!("timed out: the test ran for more than {}", format_ms(limit));
            return Some(match waiting.and_then(<[Pending]>::first) {
                Some(wait) => wait.origin.saying(format!(
                    "{message}, and was waiting for {}",
                    wait.origin.message
                )),
                None => Failure::of_test(Kind::Timeout, test, message),
            });
        }
        (waiting.is_some() && over(self.idle.elapsed(), settings.wait_timeout_ms)).then(|| {
            let limit = format_ms(settings.wait_timeout_ms);
            let awaited = match is_gdscript(&test.file) {
                true => "an `await` on something other than `ctx`",
                false => "an awaited future",
            };
            Failure::of_test(
                Kind::Timeout,
                test,
                format!("timed out: {awaited} did not resolve within {limit}"),
            )
        })
    }
}

/// With a software renderer, even a wait for a few seconds of game time can take too long.
fn frames_drawn(since: Since) -> String {
    match render::is_on() {
        true => format!(
            ", in which the engine drew {}",
            count(since.frames() as usize, "frame")
        ),
        false => String::new(),
    }
}
