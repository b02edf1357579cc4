//! The commands that take one look: `get`, `list`, `status` and `state`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::arguments::Arguments;
use crate::discovery::connect;
use crate::game::{Game, Placement, Presence};
use crate::output::{Output, notice};
use crate::{Error, Result};

const AVAILABLE_CHARACTERS: usize = 200;
const HINT: &str =
    "open the game in a browser that has --remote-debugging-port, or name one with --port or --cdp";
const NO_GAME: &str = "the page has no game that publishes anything";

#[derive(Serialize, Deserialize)]
struct Entry {
    x: f64,
    y: f64,
    w: f64,
    h: f64,
    visible: bool,
}

#[derive(Deserialize)]
struct Found {
    entry: Entry,
    obstacle: String,
}

#[derive(Deserialize)]
struct Located {
    found: Vec<Option<Found>>,
    available: Vec<String>,
    frame: [f64; 2],
}

#[derive(Serialize)]
struct Element<'a> {
    key: &'a str,
    x: i64,
    y: i64,
    w: i64,
    h: i64,
    visible: bool,
}

#[derive(Serialize, Deserialize)]
struct Counts {
    total: usize,
    visible: usize,
}

#[derive(Serialize, Deserialize)]
struct State {
    elements: Counts,
    viewport: Value,
    event_count: usize,
    test_state: Value,
    latest_events: Value,
}

impl<'a> Element<'a> {
    fn new(key: &'a str, entry: &Entry, Placement { origin, scale }: Placement) -> Self {
        let [x, y, w, h] = [
            origin[0] + entry.x * scale[0],
            origin[1] + entry.y * scale[1],
            entry.w * scale[0],
            entry.h * scale[1],
        ]
        .map(|pixels| pixels.round() as i64);
        Self {
            key,
            x,
            y,
            w,
            h,
            visible: entry.visible,
        }
    }
}

fn not_found(key: &str, available: &[String]) -> String {
    if available.is_empty() {
        return format!(
            "element \"{key}\" not found — no element is registered; check with `list`"
        );
    }
    let mut list = available.join(", ");
    if let Some((end, _)) = list.char_indices().nth(AVAILABLE_CHARACTERS) {
        list.replace_range(end.., "...");
    }
    format!("element \"{key}\" not found — available: {list}")
}

pub fn get(arguments: &Arguments, out: &mut Output) -> Result<()> {
    let (keys, force) = (&arguments.operands, arguments.is_set("force"));
    let (mut game, _) = connect(arguments)?;
    let mut located: Located = game.ask("locate", keys)?;
    located.available.sort();
    let placement = game.placement(located.frame)?;
    let (mut elements, mut errors) = (Vec::new(), Vec::new());
    for (key, found) in keys.iter().zip(&located.found) {
        let Some(Found { entry, obstacle }) = found else {
            errors.push(not_found(key, &located.available));
            continue;
        };
        if force || (entry.visible && obstacle.is_empty()) {
            elements.push(Element::new(key, entry, placement));
            continue;
        }
        let reason = if entry.visible {
            obstacle
        } else {
            "not visible"
        };
        let message =
            format!("element \"{key}\" is {reason} (use --force to get coordinates anyway)");
        if keys.len() == 1 {
            errors.push(message)
        } else {
            notice(message)
        }
    }
    match (out.is_json, &elements[..], keys.len()) {
        (true, [element], 1) => out.line(serde_json::to_string(element)?)?,
        (true, ..) => {
            out.line(json!({ "ok": errors.is_empty(), "elements": elements, "errors": errors }))?
        }
        (false, [Element { x, y, .. }], 1) => out.line(format_args!("{x} {y}"))?,
        (false, ..) => elements
            .iter()
            .try_for_each(|Element { key, x, y, .. }| out.line(format_args!("{key} {x} {y}")))?,
    }
    if errors.is_empty() {
        Ok(())
    } else {
        Err(Error::Failed(errors.join("; ")))
    }
}

pub fn list(arguments: &Arguments, out: &mut Output) -> Result<()> {
    let mut entries: BTreeMap<String, Entry> = connect(arguments)?.0.ask("elements", ())?;
    let prefix = arguments.text("filter").unwrap_or_default();
    entries.retain(|key, entry| {
        key.starts_with(prefix) && (entry.visible || !arguments.is_set("visible"))
    });
    if out.is_json {
        return out.indented(&entries);
    }
    entries.keys().try_for_each(|key| out.line(key))
}

pub fn state(arguments: &Arguments, out: &mut Output) -> Result<()> {
    out.indented(&connect(arguments)?.0.ask::<State>("state", ())?)
}

fn state_if_ready(mut game: Game, presence: Presence) -> Result<State> {
    if presence != Presence::Game {
        return Err(Error::Failed(NO_GAME.to_owned()));
    }
    game.ask("state", ())
}

pub fn status(arguments: &Arguments, out: &mut Output) -> Result<()> {
    let state = match connect(arguments) {
        Ok((game, presence)) => state_if_ready(game, presence),
        Err(error @ Error::Usage(_)) => return Err(error),
        Err(error) => {
            let text = format!("connected: false\nerror: {error}\n\nhint: {HINT}");
            out.either(
                &json!({ "connected": false, "error": error.to_string() }),
                &text,
            )?;
            return Err(error);
        }
    };
    let State {
        elements: Counts { total, visible },
        viewport,
        event_count,
        ..
    } = state.or_else(|error| {
        out.either(
            &json!({ "connected": true, "ready": false }),
            "connected: true\ngd-playwright: not ready",
        )?;
        Err(error)
    })?;
    let size = if viewport.is_null() {
        "not set".to_owned()
    } else {
        format!("{}x{}", viewport["width"], viewport["height"])
    };
    let summary = json!({
        "connected": true,
        "ready": true,
        "element_count": total,
        "visible_count": visible,
        "event_count": event_count,
        "has_viewport": !viewport.is_null(),
        "viewport": viewport,
    });
    let text = format!(
        "connected: true\nelements: {total} ({visible} visible)\nevents: {event_count}\nviewport: {size}"
    );
    out.either(&summary, &text)
}
