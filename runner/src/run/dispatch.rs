//! Hands a plan's batches to workers, and their updates to the ledger.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use gdextest_protocol::results::{Failure, Phase};
use gdextest_protocol::settings::Level;

use super::RunOptions;
use super::launch::Launcher;
use super::ledger::Ledger;
use super::plan::{Plan, Wave};
use super::session::{Session, Stretch};
use super::worker::{Crew, Update, Worker};
use crate::{Result, interrupt};

/// Output is shown when the tests pause for this long, and at the latest after the second span.
const PAUSE: Duration = Duration::from_millis(5);
const LONGEST_UNSHOWN: Duration = Duration::from_millis(50);

pub struct Dispatch<'a> {
    pub launcher: &'a Launcher,
    pub plan: &'a Plan,
    pub options: &'a RunOptions,
}

impl Dispatch<'_> {
    /// `first` is the process that listed the tests, with what it said as it started.
    pub fn run(&self, first: (Session, Stretch), ledger: &mut Ledger) -> Result<()> {
        self.work(&self.plan.waves, Some(first), |update| match update {
            Some(update) => ledger.add(update),
            None => ledger.idle(),
        })?;
        if interrupt::requested() || self.launcher.debugger.is_some() {
            return Ok(());
        }
        self.confirm_leaks(ledger)
    }

    /// Runs the suspects again, only to see what outlives a clean end, which their own process never had.
    fn confirm_leaks(&self, ledger: &mut Ledger) -> Result<()> {
        let waves: Vec<Wave> = ledger
            .take_suspects()
            .into_iter()
            .map(|(host, slots)| Wave {
                host,
                batches: vec![slots],
            })
            .collect();
        let options = RunOptions {
            repeat: 1,
            fail_fast: false,
            isolate: false,
            ..self.options.clone()
        };
        let mut unchecked = Vec::new();
        Dispatch {
            options: &options,
            ..*self
        }
        .work(&waves, None, |update| match update {
            Some(leak @ Update::Leaked(..)) => ledger.add(leak),
            Some(Update::Suspects(_, slots)) => unchecked.extend(slots),
            _ => {}
        })?;
        if let Some(&slot) = unchecked.first() {
            let message = format!(
                "the engine never quit cleanly, so {} could not be checked for leaks, {} among them",
                crate::report::count(unchecked.len(), "test"),
                self.plan.test(slot).id()
            );
            ledger.add(Update::Outside(
                Phase::Shutdown,
                Level::Warn,
                vec![Failure::nowhere(message)],
                String::new(),
            ));
        }
        Ok(())
    }

    /// Calls `hear` on this thread, with `None` when output should be shown.
    fn work(
        &self,
        waves: &[Wave],
        first: Option<(Session, Stretch)>,
        mut hear: impl FnMut(Option<Update>),
    ) -> Result<()> {
        let (updates, inbox) = mpsc::channel();
        thread::scope(|scope| {
            let foreman = scope.spawn(|| {
                let stop = AtomicBool::new(false);
                let crew = Crew {
                    launcher: self.launcher,
                    plan: self.plan,
                    options: self.options,
                    stop: &stop,
                    updates,
                };
                let mut spare = first.map(|(session, stretch)| {
                    crew.judge_startup(stretch);
                    session
                });
                // With no test to run in it, the first process is not needed any more.
                spare.take_if(|session| {
                    self.launcher.debugger.is_some()
                        || waves.first().is_none_or(|wave| wave.host != session.host)
                });
                waves
                    .iter()
                    .try_for_each(|wave| run_wave(&crew, wave, spare.take()))
            });
            let mut shown = Instant::now();
            loop {
                let update = match inbox.recv_timeout(PAUSE) {
                    Err(RecvTimeoutError::Timeout) => {
                        hear(None);
                        shown = Instant::now();
                        inbox.recv().ok()
                    }
                    received => received.ok(),
                };
                let Some(update) = update else { break };
                hear(Some(update));
                if shown.elapsed() > LONGEST_UNSHOWN {
                    hear(None);
                    shown = Instant::now();
                }
            }
            foreman
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

fn run_wave(crew: &Crew, wave: &Wave, spare: Option<Session>) -> Result<()> {
    let (next, spare) = (AtomicUsize::new(0), Mutex::new(spare));
    let work = || {
        let mut worker = Worker::new(crew, wave.host);
        let spare = spare.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(session) = spare {
            worker.adopt(session);
        }
        while !crew.stopped()
            && let Some(batch) = wave.batches.get(next.fetch_add(1, SeqCst))
        {
            worker
                .run(batch)
                .inspect_err(|_| crew.stop.store(true, SeqCst))?;
        }
        worker.close();
        Ok(())
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..crew.options.jobs.min(wave.batches.len()))
            .map(|_| scope.spawn(work))
            .collect();
        workers.into_iter().try_for_each(|worker| {
            worker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
