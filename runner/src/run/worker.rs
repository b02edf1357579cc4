//! Runs batches of tests in engine processes, starting a new one whenever the last has died.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::Sender;
use std::time::Duration;

use gdextest_protocol::engine_log::ENGINE_ERROR;
use gdextest_protocol::results::{Failure, Phase, TestResult};
use gdextest_protocol::settings::{Level, format_ms};
use gdextest_protocol::tally::{Attempt, Tally};
use gdextest_protocol::test::Test;
use gdextest_protocol::wire::{Finish, Job, Remains};

use super::launch::Launcher;
use super::leaks::{self, Left};
use super::plan::Plan;
use super::session::{End, Session, Stretch};
use super::{RunOptions, startup};
use crate::config::Host;
use crate::process::Ending;
use crate::report::tail;
use crate::{Result, interrupt};

/// The runtime stops a waiting test by itself, and gets this long to tear it down.
const GRACE: Duration = Duration::from_secs(1);

pub enum Update {
    Started(usize),
    Slow(usize, Duration),
    Finished(usize, Box<TestResult>),
    Leaked(usize, Level, Failure),
    /// Passing tests of a process that died before their survivors could be checked.
    Suspects(Host, Vec<usize>),
    /// Found outside any test, with the output around it.
    Outside(Phase, Level, Vec<Failure>, String),
}

/// What the workers of a run share.
pub struct Crew<'a> {
    pub launcher: &'a Launcher,
    pub plan: &'a Plan,
    pub options: &'a RunOptions,
    pub stop: &'a AtomicBool,
    pub updates: Sender<Update>,
}

pub struct Worker<'a> {
    crew: &'a Crew<'a>,
    host: Host,
    session: Option<Session>,
    /// What the attempts in the running process left alive.
    attempts: Vec<Left>,
    has_run_a_test: bool,
}

impl Crew<'_> {
    pub fn send(&self, update: Update) {
        let _ = self.updates.send(update);
    }

    pub fn stopped(&self) -> bool {
        self.stop.load(SeqCst) || interrupt::requested()
    }

    /// Passes on what a stretch outside the tests held. Errors count at `level`; failed checks always fail.
    pub fn judge_outside(
        &self,
        phase: Phase,
        level: Level,
        stretch: Stretch,
        errors: Vec<Failure>,
    ) {
        let output = tail(&stretch.output.text);
        let (logged, others) = errors
            .into_iter()
            .partition(|error| error.message.starts_with(ENGINE_ERROR));
        let for_logged = level.max(self.launcher.settings.checks.errors);
        for (level, findings) in [
            (Level::Fail, stretch.failures),
            (Level::Warn, stretch.warnings),
            (for_logged, logged),
            (level, others),
        ] {
            if level != Level::Ignore && !findings.is_empty() {
                self.send(Update::Outside(phase, level, findings, output.clone()));
            }
        }
    }

    pub fn judge_startup(&self, mut stretch: Stretch) {
        let errors = std::mem::take(&mut stretch.output.findings.errors);
        self.judge_outside(
            Phase::Startup,
            self.launcher.settings.checks.startup,
            stretch,
            errors,
        );
    }

    /// No test can run, so the run stops whatever the config allows.
    fn abandon(&self, stretch: Stretch, failure: Failure) {
        self.stop.store(true, SeqCst);
        if !interrupt::requested() {
            self.judge_outside(Phase::Startup, Level::Fail, stretch, vec![failure]);
        }
    }
}

impl<'a> Worker<'a> {
    pub fn new(crew: &'a Crew<'a>, host: Host) -> Self {
        Self {
            crew,
            host,
            session: None,
            attempts: Vec::new(),
            has_run_a_test: false,
        }
    }

    /// Takes over a process that has listed its tests.
    pub fn adopt(&mut self, mut session: Session) {
        session.send(&[Job::BeforeRun]);
        match session.wait(self.hook_limit(), |_| ()) {
            (stretch, End::Dead(ending)) => self.crew.abandon(stretch, startup::died(ending)),
            (stretch, _) => {
                self.crew
                    .judge_outside(Phase::Startup, Level::Fail, stretch, Vec::new());
                (self.session, self.has_run_a_test) = (Some(session), false);
            }
        }
    }

    fn hook_limit(&self) -> Duration {
        Duration::from_millis(self.crew.launcher.settings.test_timeout_ms)
    }

    fn start_session(&mut self) -> Result<()> {
        let mut session = Session::launch(self.crew.launcher, self.host)?;
        match startup::listing(&mut session, self.crew.launcher)? {
            (stretch, Ok(listing)) if listing.tests == self.crew.plan.tests => {
                self.crew.judge_startup(stretch);
                self.adopt(session);
            }
            (stretch, Ok(_)) => self.crew.abandon(
                stretch,
                Failure::nowhere("a new engine process listed other tests than the first"),
            ),
            (stretch, Err(ending)) => self.crew.abandon(stretch, startup::died(ending)),
        }
        Ok(())
    }

    fn tally(&self, test: &Test) -> Tally {
        Tally::new(
            test,
            &self.crew.launcher.settings,
            self.crew.options.retries,
            self.crew.options.repeat,
        )
    }

    /// The jobs that can be sent ahead: up to the first whose outcome decides what comes next.
    fn jobs_ahead(&self, slots: &[usize], tally: &Tally) -> Vec<Job> {
        let Crew { plan, options, .. } = self.crew;
        let mut jobs = Vec::new();
        for &slot in slots.iter().filter(|&&slot| self.left_out(slot).is_none()) {
            let is_last = if jobs.is_empty() {
                tally.is_last()
            } else {
                self.tally(plan.test(slot)).is_last()
            };
            jobs.push(Job::Test(plan.order[slot]));
            if !is_last || options.fail_fast || options.isolate {
                break;
            }
        }
        jobs
    }

    fn left_out(&self, slot: usize) -> Option<TestResult> {
        TestResult::ignored(self.crew.plan.test(slot)).filter(|_| !self.crew.options.run_ignored)
    }

    pub fn run(&mut self, slots: &[usize]) -> Result<()> {
        let crew = self.crew;
        let mut sent = 0;
        for (position, &slot) in slots.iter().enumerate() {
            let test = crew.plan.test(slot);
            let (mut tally, mut result) = (self.tally(test), self.left_out(slot));
            let mut announced = false;
            while result.is_none() {
                if self.session.is_none() && !crew.stopped() {
                    sent = 0;
                    self.start_session()?;
                }
                if sent == 0 && crew.stopped() {
                    return Ok(());
                }
                let jobs = if sent == 0 {
                    self.jobs_ahead(&slots[position..], &tally)
                } else {
                    Vec::new()
                };
                let Some(session) = &mut self.session else {
                    return Ok(());
                };
                if !jobs.is_empty() {
                    session.send(&jobs);
                }
                sent = sent + jobs.len() - 1;
                if !std::mem::replace(&mut announced, true) {
                    crew.send(Update::Started(slot));
                }
                result = self
                    .attempt(slot)
                    .and_then(|attempt| tally.add(test, attempt));
                if crew.options.isolate {
                    self.close();
                }
            }
            if let Some(result) = result {
                crew.stop
                    .fetch_or(crew.options.fail_fast && result.status.failed(), SeqCst);
                crew.send(Update::Finished(slot, Box::new(result)));
            }
        }
        Ok(())
    }

    /// Gives `None` when the test did not get its turn.
    fn attempt(&mut self, slot: usize) -> Option<Attempt> {
        let (crew, test) = (self.crew, self.crew.plan.test(slot));
        let limit_ms = crew.launcher.settings.timeout_ms(test);
        let mut next_notice = (!test.has_tag("slow") && crew.launcher.settings.deadlines)
            .then_some(crew.options.slow);
        let (mut stretch, end) = self.session.as_mut()?.wait(
            Duration::from_millis(limit_ms).saturating_add(GRACE),
            |elapsed| {
                if let Some(due) = next_notice.filter(|&due| elapsed >= due) {
                    crew.send(Update::Slow(slot, due));
                    next_notice = Some(due * 2);
                }
            },
        );
        let ending = match end {
            End::Finished(finish) => {
                let mut attempt = Attempt {
                    failures: stretch.failures,
                    warnings: stretch.warnings,
                    finish,
                    crashed: false,
                    output: stretch.output.text,
                };
                let survivors = std::mem::take(&mut attempt.finish.survivors);
                if !survivors.is_empty() {
                    self.attempts.push(Left {
                        survivors,
                        slot: (!attempt.status().failed()).then_some(slot),
                    });
                }
                self.has_run_a_test = true;
                return Some(attempt);
            }
            End::Dead(ending) => ending,
            End::Listed { .. } | End::Unusable(_) => Ending::Unknown,
        };
        let quit = self
            .session
            .take()
            .is_some_and(|session| session.remains.is_some());
        self.report_suspects();
        let message = match ending {
            Ending::Interrupted => return None,
            _ if !stretch.started && self.has_run_a_test => {
                let failure = Failure::nowhere(format!("between two tests, the engine {ending}"));
                crew.judge_outside(Phase::Shutdown, Level::Fail, stretch, vec![failure]);
                return None;
            }
            Ending::Hung(_) => format!(
                "timed out: the test did not return within {}, so the engine was killed",
                format_ms(limit_ms)
            ),
            _ if quit => format!("the test made the engine quit, and it {ending}"),
            _ => format!("during the test, the engine {ending}"),
        };
        let is_hang = matches!(ending, Ending::Hung(_));
        stretch.failures.push(Failure::of_test(test, message));
        stretch.failures.extend(
            stretch
                .panics
                .iter()
                .map(|panic| panic.saying(format!("panic before that: {}", panic.message))),
        );
        let finish = Finish {
            micros: stretch.elapsed.as_micros().try_into().unwrap_or(u64::MAX),
            ..Finish::default()
        };
        Some(Attempt {
            failures: stretch.failures,
            warnings: stretch.warnings,
            finish,
            crashed: !is_hang,
            output: stretch.output.text,
        })
    }

    fn report_suspects(&mut self) {
        let Crew { plan, launcher, .. } = self.crew;
        let is_checked = |&slot: &usize| {
            launcher.settings.checks.for_test(plan.test(slot)).leaks != Level::Ignore
        };
        let suspects = self.attempts.drain(..).filter_map(|left| left.slot);
        self.crew.send(Update::Suspects(
            self.host,
            suspects.filter(is_checked).collect(),
        ));
    }

    /// Lets the running process quit, and judges its last words.
    pub fn close(&mut self) {
        let Some(mut session) = self.session.take() else {
            return;
        };
        let (crew, checks) = (self.crew, self.crew.launcher.settings.checks);
        session.send(&[Job::AfterRun, Job::Quit]);
        let (mut stretch, mut end) = session.wait(self.hook_limit(), |_| ());
        if let End::Finished(_) = end {
            crew.judge_outside(Phase::Shutdown, Level::Fail, stretch, Vec::new());
            (stretch, end) = session.wait(crew.launcher.shutdown_limit(), |_| ());
        }
        let mut errors = std::mem::take(&mut stretch.output.findings.errors);
        match (end, &session.remains) {
            (End::Dead(Ending::Interrupted), _) => return,
            (End::Dead(ending), Some(remains)) if ending.code() == Some(0) => {
                self.report_leaks(remains, &stretch.output.findings.leak_notices);
                if self.host == Host::Editor {
                    // Without it the next editor is only slower.
                    let _ = crew
                        .launcher
                        .environment
                        .keep_editor_docs(session.home.path());
                }
            }
            (End::Dead(ending), _) => {
                errors.push(Failure::nowhere(format!(
                    "during shutdown, the engine {ending}"
                )));
                self.report_suspects();
            }
            _ => errors.push(Failure::nowhere(
                "during shutdown, the runtime sent a message out of turn",
            )),
        }
        crew.judge_outside(Phase::Shutdown, checks.shutdown, stretch, errors);
    }

    fn report_leaks(&mut self, remains: &Remains, notices: &[String]) {
        let (crew, checks) = (self.crew, self.crew.launcher.settings.checks);
        let leaks = leaks::attribute(&std::mem::take(&mut self.attempts), remains, notices);
        for (slot, message) in leaks.by_test {
            let test = crew.plan.test(slot);
            crew.send(Update::Leaked(
                slot,
                checks.for_test(test).leaks,
                Failure::of_test(test, message),
            ));
        }
        let outside = leaks
            .unexplained
            .into_iter()
            .map(Failure::nowhere)
            .collect();
        crew.judge_outside(Phase::Shutdown, checks.leaks, Stretch::default(), outside);
    }
}
