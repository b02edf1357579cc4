//! The loop that hands observations to a verdict and carries out its orders.

use std::collections::BTreeMap;
use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use gdextest_protocol::event::Event;
use gdextest_verdict::{EngineId, Observation, Order, Task, Verdict};

use crate::engine::{Engine, EngineCommand, EngineSetup, Input};
use crate::interrupt;
use crate::process::CannotStart;

/// How often a waiting supervisor looks at its deadlines, and for Ctrl-C.
const TICK: Duration = Duration::from_millis(25);
/// Reports are shown when the engines pause for this long, and at the latest after two ticks.
const PAUSE: Duration = Duration::from_millis(5);

pub trait Listener {
    fn event(&mut self, event: Event);
    /// Nothing more is ready for now, so what has been buffered should be shown.
    fn pause(&mut self);
}

type Commands = Box<dyn Fn(Task) -> io::Result<EngineCommand> + Send>;
/// With the time at which it arrived.
type Received = (EngineId, Instant, Input);

/// Dropping it kills its engines, and waits until they are gone.
pub struct Supervisor {
    setup: EngineSetup,
    commands: Commands,
    engines: BTreeMap<EngineId, Engine>,
    sender: Sender<Received>,
    inbox: Receiver<Received>,
}

impl Supervisor {
    /// Starts engine 0 at once, if there is to be one. Whatever it says is kept until `run` is called.
    pub fn start(
        setup: EngineSetup,
        first: Option<EngineCommand>,
        later: impl Fn(Task) -> io::Result<EngineCommand> + Send + 'static,
    ) -> Result<Self, CannotStart> {
        let (sender, inbox) = mpsc::channel();
        let mut supervisor = Self {
            setup,
            commands: Box::new(later),
            engines: BTreeMap::new(),
            sender,
            inbox,
        };
        if let Some(first) = first {
            supervisor.add_engine(0, first)?;
        }
        Ok(supervisor)
    }

    fn add_engine(&mut self, id: EngineId, command: EngineCommand) -> Result<(), CannotStart> {
        let sender = self.sender.clone();
        let input = move |input| drop(sender.send((id, Instant::now(), input)));
        let engine = Engine::start(command, &self.setup, input)?;
        self.engines.insert(id, engine);
        Ok(())
    }

    /// Returns when the verdict wants no more.
    pub fn run(mut self, verdict: &mut Verdict, listener: &mut dyn Listener) {
        let (mut shown, mut has_news) = (Instant::now(), false);
        self.obey(verdict, listener);
        while !verdict.is_over() {
            let received = self.inbox.recv_timeout(if has_news { PAUSE } else { TICK });
            let is_quiet = received.is_err();
            let mut now = Instant::now();
            if let Ok((id, arrived, input)) = received {
                // What is still in the inbox may be the answer that a deadline waits for.
                now = arrived;
                if let Some(engine) = self.engines.get_mut(&id) {
                    engine.receive(input);
                }
            }
            if interrupt::requested() {
                verdict.interrupt();
            }
            self.observe(verdict);
            has_news |= self.obey(verdict, listener);
            for (&id, engine) in &mut self.engines {
                if let Some(notice) = engine.check_deadline(now) {
                    verdict.observe(id, notice);
                }
            }
            if has_news && (is_quiet || shown.elapsed() > 2 * TICK) {
                listener.pause();
                (shown, has_news) = (Instant::now(), false);
            }
        }
    }

    fn observe(&mut self, verdict: &mut Verdict) {
        self.engines.retain(|&id, engine| {
            let mut is_running = true;
            while let Some(observation) = engine.next_observation() {
                is_running = !matches!(observation, Observation::Ended { .. });
                verdict.observe(id, observation);
            }
            is_running
        });
    }

    /// Says whether there was an event.
    fn obey(&mut self, verdict: &mut Verdict, listener: &mut dyn Listener) -> bool {
        let mut has_news = false;
        while let Some(order) = verdict.next_order() {
            match order {
                Order::Start { engine, task } => {
                    let command = (self.commands)(task).map_err(|error| error.to_string());
                    let started = command.and_then(|command| {
                        (self.add_engine(engine, command)).map_err(|error| error.to_string())
                    });
                    if let Err(reason) = started {
                        verdict.observe(engine, Observation::NotStarted(reason));
                    }
                }
                Order::Send { engine, jobs } => self.with(engine, |engine| engine.send(&jobs)),
                Order::Watch {
                    engine,
                    limit,
                    slow_after,
                } => self.with(engine, |engine| engine.watch(limit, slow_after)),
                Order::Kill { engine } => self.with(engine, |engine| engine.kill()),
                Order::Report(event) => {
                    listener.event(event);
                    has_news = true;
                }
            }
        }
        has_news
    }

    /// An engine may have ended since an order for it was given.
    fn with(&mut self, id: EngineId, action: impl FnOnce(&mut Engine)) {
        self.engines.get_mut(&id).map(action);
    }
}
