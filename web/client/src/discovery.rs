//! Which browser and page a command reads.

use std::collections::HashSet;
use std::time::{Duration, Instant};
use std::{env, thread};

use serde::Deserialize;

use crate::arguments::{Arguments, usage};
use crate::cdp::{Connection, LIMIT};
use crate::game::{Game, Presence};
use crate::{Error, Result, processes};

const DEFAULT_PORTS: [u16; 2] = [9222, 9229];
const LIST_LIMIT: Duration = Duration::from_millis(500);
/// A frozen tab may hold up the first look at the others for this long.
const GLANCE: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(3);
pub const PAUSE: Duration = Duration::from_millis(100);

#[derive(Deserialize)]
struct Target {
    #[serde(rename = "type")]
    kind: String,
    #[serde(rename = "webSocketDebuggerUrl")]
    url: Option<String>,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

fn port_in(name: &str, text: &str) -> Result<u16> {
    text.trim()
        .parse()
        .or_else(|_| usage(format!("{name} holds \"{text}\", which is not a port")))
}

/// Also gives what the page holds: one that was asked for by name need not hold a game.
pub fn connect(arguments: &Arguments) -> Result<(Game, Presence)> {
    if let Some(url) = arguments.text("cdp") {
        open(url, LIMIT)
    } else if let Some(port) = arguments.number("port")? {
        on_port(port)
    } else if let Some(url) = variable("GDPW_CDP") {
        open(&url, LIMIT)
    } else if let Some(port) = variable("GDPW_PORT") {
        on_port(port_in("GDPW_PORT", &port)?)
    } else {
        discover()
    }
}

fn open(url: &str, limit: Duration) -> Result<(Game, Presence)> {
    let mut game = Game::new(Connection::open(url)?);
    game.connection.limit = limit;
    let presence = match game.find() {
        Err(Error::Silent) => Presence::Busy,
        // It is between two documents.
        Err(Error::Refused(_)) => Presence::Loading,
        found => found?,
    };
    game.connection.limit = LIMIT;
    Ok((game, presence))
}

fn pages(port: u16) -> Result<Vec<String>> {
    let config = ureq::Agent::config_builder()
        .timeout_global(Some(LIST_LIMIT))
        .proxy(None)
        .max_redirects(0);
    let request = config
        .build()
        .new_agent()
        .get(format!("http://localhost:{port}/json"));
    let fail = |reason: String| Error::Connect(format!("port {port}: {reason}"));
    let text = request
        .call()
        .and_then(|mut answer| answer.body_mut().read_to_string())
        .map_err(|error| fail(error.to_string()))?;
    let targets: Vec<Target> =
        serde_json::from_str(&text).map_err(|_| fail("it is no debugging port".to_owned()))?;
    Ok(targets
        .into_iter()
        .filter(|target| target.kind == "page")
        .filter_map(|target| target.url)
        .collect())
}

/// The first page with a game or else the most promising one, looking no further than needed.
fn best(pages: impl Iterator<Item = String>, limit: Duration) -> Option<(Game, Presence)> {
    let mut best: Option<(Game, Presence)> = None;
    for (game, presence) in pages.filter_map(|url| open(&url, limit).ok()) {
        if presence == Presence::Game {
            return Some((game, presence));
        }
        if best.as_ref().is_none_or(|best| presence > best.1) {
            best = Some((game, presence));
        }
    }
    best
}

fn on_port(port: u16) -> Result<(Game, Presence)> {
    let pages = pages(port)?;
    match best(pages.iter().cloned(), GLANCE) {
        Some((_, Presence::Busy)) => best(pages.into_iter(), LIMIT),
        found => found,
    }
    .ok_or(Error::NoPage(port))
}

fn discover() -> Result<(Game, Presence)> {
    let mut ports = processes::debugging_ports();
    ports.extend(DEFAULT_PORTS);
    let mut seen = HashSet::new();
    ports.retain(|port| seen.insert(*port));
    if let Some(list) = variable("GDPW_ONLY_PORTS") {
        let allowed = list
            .split(',')
            .map(|port| port_in("GDPW_ONLY_PORTS", port))
            .collect::<Result<Vec<_>>>()?;
        ports.retain(|port| allowed.contains(port));
    }
    let (started, mut limit) = (Instant::now(), GLANCE);
    loop {
        match best(
            ports
                .iter()
                .flat_map(|&port| pages(port).unwrap_or_default()),
            limit,
        ) {
            Some(found @ (_, Presence::Game)) => return Ok(found),
            // Only a page that may yet become a game is worth the wait.
            Some((_, Presence::Loading | Presence::Busy)) if started.elapsed() < PATIENCE => {
                thread::sleep(PAUSE)
            }
            Some(_) => {
                return Err(Error::Connect(
                    "no open page has a game that publishes anything".to_owned(),
                ));
            }
            None => {
                return Err(Error::Connect(
                    "found none with a debugging port".to_owned(),
                ));
            }
        }
        limit = PATIENCE;
    }
}
