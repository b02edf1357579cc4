//! `events`, `wait` and `watch`.

use std::io::ErrorKind;
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::arguments::{Arguments, Query};
use crate::cdp::LIMIT;
use crate::discovery::{PAUSE, connect};
use crate::game::{Game, Presence};
use crate::output::{Output, notice};
use crate::{Error, Result};

/// How long one request waits in the page. An event ends it at once, so this delays nothing.
const PATIENCE: Duration = Duration::from_secs(30);
const FOR_EVER: Duration = Duration::from_secs(u32::MAX as u64);

#[derive(Serialize, Deserialize)]
struct Record {
    event: String,
    timestamp: Value,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// Which of the events that are already in the buffer count.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Past {
    None,
    Input,
    All,
}

struct Stream {
    game: Game,
    query: Query,
    past: Past,
    subscription: Option<Value>,
}

impl Stream {
    fn open(arguments: &Arguments, query: Query, past: Past) -> Result<Self> {
        let (game, presence) = connect(arguments)?;
        let mut stream = Self {
            game,
            query,
            past,
            subscription: None,
        };
        stream.subscribe(presence)?;
        Ok(stream)
    }

    fn subscribe(&mut self, presence: Presence) -> Result<()> {
        match presence {
            Presence::Game => {
                let request = json!({ "query": self.query, "past": self.past });
                self.subscription = Some(self.game.subscribe(request)?);
            }
            Presence::Busy => {}
            // The game will start after the command did, so all its events are new.
            _ => self.past = Past::All,
        }
        Ok(())
    }

    /// Gives no record only when `limit` has passed.
    fn next(&mut self, limit: Duration) -> Result<Vec<Record>> {
        let started = Instant::now();
        loop {
            match self.receive(limit.saturating_sub(started.elapsed())) {
                Ok(records) if !records.is_empty() => return Ok(records),
                Ok(_) | Err(Error::Silent) => {}
                // The page was reloaded.
                Err(Error::Refused(_)) => (self.subscription, self.past) = (None, Past::All),
                Err(error) => return Err(error),
            }
            if started.elapsed() >= limit {
                return Ok(Vec::new());
            }
        }
    }

    fn receive(&mut self, left: Duration) -> Result<Vec<Record>> {
        // Giving up on a request sooner would lose the records that its late answer holds.
        self.game.connection.limit = left + LIMIT / 5;
        if self.subscription.is_none() {
            let presence = self.game.find()?;
            self.subscribe(presence)?;
        }
        match &self.subscription {
            Some(subscription) => self.game.receive(subscription, left.min(PATIENCE)),
            None => {
                thread::sleep(left.min(PAUSE / 10));
                Ok(Vec::new())
            }
        }
    }
}

pub fn recent(arguments: &Arguments, out: &mut Output) -> Result<()> {
    let last: u32 = arguments.number("last")?.unwrap_or(100);
    let request = json!({ "query": arguments.query(arguments.text("name"))?, "last": last });
    let records: Vec<Record> = connect(arguments)?.0.ask("events", request)?;
    if records.is_empty() && !out.is_json {
        out.line("no events")
    } else {
        out.indented(&records)
    }
}

pub fn wait(arguments: &Arguments, out: &mut Output) -> Result<()> {
    let name = &arguments.operands[0];
    let timeout: u32 = arguments.number("timeout")?.unwrap_or(10_000);
    let past = match (
        arguments.is_set("after-input"),
        arguments.is_set("include-past"),
    ) {
        (true, _) => Past::Input,
        (_, true) => Past::All,
        _ => Past::None,
    };
    let mut stream = Stream::open(arguments, arguments.query(Some(name))?, past)?;
    match stream.next(Duration::from_millis(timeout.into()))?.first() {
        Some(record) => out.indented(record),
        None => Err(Error::Failed(format!(
            "timeout waiting for event \"{name}\" after {timeout}ms"
        ))),
    }
}

pub fn watch(arguments: &Arguments, out: &mut Output) -> Result<()> {
    let mut stream = Stream::open(
        arguments,
        arguments.query(arguments.text("name"))?,
        Past::None,
    )?;
    notice("watching for events; Ctrl+C ends");
    loop {
        for record in stream.next(FOR_EVER)? {
            let printed = if arguments.is_set("quiet") {
                out.line(&record.event)
            } else {
                out.line(format_args!(
                    "[{}] {}",
                    record.timestamp,
                    serde_json::to_string(&record)?
                ))
            };
            match printed {
                // The reader has all that it wanted, as with `watch | head`.
                Err(Error::Output(error)) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
                printed => printed?,
            }
        }
    }
}
