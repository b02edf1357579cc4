//! The loop that hands observations to a verdict and carries out its orders.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use gdextest_protocol::event::Event;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::picture::Picture;
use gdextest_protocol::wire::Message;
use gdextest_verdict::{EngineId, Observation, Order, Task, Verdict};

use crate::engine::{Engine, EngineCommand, EngineSetup, Input};
use crate::interrupt;
use crate::process::CannotStart;

/// How often a waiting supervisor looks at its deadlines, and for Ctrl-C.
const TICK: Duration = Duration::from_millis(25);
/// Reports are shown when the engines pause for this long, and at the latest after two ticks.
const PAUSE: Duration = Duration::from_millis(5);

/// The id that the spare process's input has, before and after the verdict has given it one.
const SPARE: EngineId = EngineId::MAX;

pub trait Listener {
    fn event(&mut self, event: Event);
    /// Nothing more is ready for now, so what has been buffered should be shown.
    fn pause(&mut self);
    /// Gives what the verdict is to hear in place of the picture.
    fn examine(&mut self, picture: Picture) -> Vec<Message> {
        vec![Message::Picture(picture)]
    }
}

type Commands = Box<dyn Fn(Task) -> Result<EngineCommand, Box<Failure>> + Send>;
/// With the time at which it arrived.
type Received = (EngineId, Instant, Input);

/// Dropping it kills its engines, and waits until they are gone.
pub struct Supervisor {
    setup: EngineSetup,
    commands: Commands,
    engines: BTreeMap<EngineId, Engine>,
    /// The verdict hears nothing of it unless it asks for a process with this task.
    spare: Option<(Task, Engine)>,
    id_of_spare: EngineId,
    sender: Sender<Received>,
    inbox: Receiver<Received>,
}

impl Supervisor {
    /// Starts engine 0 at once, if there is to be one. Whatever it says is kept until `run` is called.
    pub fn start(
        setup: EngineSetup,
        first: Option<EngineCommand>,
        later: impl Fn(Task) -> Result<EngineCommand, Box<Failure>> + Send + 'static,
    ) -> Result<Self, CannotStart> {
        let (sender, inbox) = mpsc::channel();
        let mut supervisor = Self {
            setup,
            commands: Box::new(later),
            engines: BTreeMap::new(),
            spare: None,
            id_of_spare: SPARE,
            sender,
            inbox,
        };
        if let Some(first) = first {
            supervisor
                .engines
                .insert(0, supervisor.start_engine(0, first)?);
        }
        Ok(supervisor)
    }

    /// Starts a process that the verdict is likely to ask for, so that its renderer loads meanwhile.
    pub fn add_spare(&mut self, task: Task) {
        // What keeps it from starting is reported if it is asked for.
        let command = (self.commands)(task).ok();
        let engine = command.and_then(|command| self.start_engine(SPARE, command).ok());
        self.spare = engine.map(|engine| (task, engine));
    }

    fn start_engine(&self, id: EngineId, command: EngineCommand) -> Result<Engine, CannotStart> {
        let sender = self.sender.clone();
        let input = move |input| drop(sender.send((id, Instant::now(), input)));
        Engine::start(command, &self.setup, id == SPARE, input)
    }

    fn engine_for(&mut self, id: EngineId, task: Task) -> Result<Engine, Box<Failure>> {
        if let Some((_, mut spare)) = self.spare.take_if(|(own, _)| *own == task) {
            self.id_of_spare = id;
            spare.release();
            return Ok(spare);
        }
        let started = self.start_engine(id, (self.commands)(task)?);
        started.map_err(|error| Failure::nowhere(Kind::Environment, error.to_string()).into())
    }

    fn sender_of(&mut self, id: EngineId) -> Option<&mut Engine> {
        match (id, &mut self.spare) {
            (SPARE, Some((_, spare))) => Some(spare),
            (SPARE, None) => self.engines.get_mut(&self.id_of_spare),
            _ => self.engines.get_mut(&id),
        }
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
                if let Some(engine) = self.sender_of(id) {
                    engine.receive(input);
                }
            }
            if interrupt::requested() {
                verdict.interrupt();
            }
            self.observe(verdict, listener);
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

    fn observe(&mut self, verdict: &mut Verdict, listener: &mut dyn Listener) {
        self.engines.retain(|&id, engine| {
            let mut is_running = true;
            while let Some(observation) = engine.next_observation() {
                is_running = !matches!(observation, Observation::Ended { .. });
                if let Observation::Message(Message::Picture(picture)) = observation {
                    for message in listener.examine(picture) {
                        verdict.observe(id, Observation::Message(message));
                    }
                } else {
                    verdict.observe(id, observation);
                }
            }
            is_running
        });
    }

    /// Says whether there was an event.
    fn obey(&mut self, verdict: &mut Verdict, listener: &mut dyn Listener) -> bool {
        let mut has_news = false;
        while let Some(order) = verdict.next_order() {
            match order {
                Order::Start { engine: id, task } => match self.engine_for(id, task) {
                    Ok(engine) => drop(self.engines.insert(id, engine)),
                    Err(reason) => verdict.observe(id, Observation::NotStarted(*reason)),
                },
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
