//! The frame of a page that holds the game, and the questions that can be put to it.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::cdp::{Connection, Session};
use crate::script::{READER, function_source};
use crate::{Error, Result};

const QUERIES: &str = include_str!("queries.js");

/// What a page holds, from the least promising.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Presence {
    Other,
    Frames,
    Loading,
    /// It did not answer, so it may hold anything.
    Busy,
    Game,
}

#[derive(Clone, Default)]
struct Frame {
    session: Session,
    /// None is the session's own top frame.
    context: Option<u64>,
    /// The frames whose places add up to this one's, outermost first, each with the session that shows it.
    holders: Vec<(Session, String)>,
}

pub struct Game {
    pub connection: Connection,
    frame: Frame,
}

/// From a frame's pixels to the page's.
#[derive(Clone, Copy)]
pub struct Placement {
    pub origin: [f64; 2],
    pub scale: [f64; 2],
}

impl Game {
    pub fn new(connection: Connection) -> Self {
        Self {
            connection,
            frame: Frame::default(),
        }
    }

    /// Turns to the frame with the game or, failing that, to the top one.
    pub fn find(&mut self) -> Result<Presence> {
        self.frame = Frame::default();
        let top: Presence = self.ask("presence", ())?;
        if matches!(top, Presence::Game | Presence::Other) {
            return Ok(top);
        }
        let inner = self.search(&Frame::default())?;
        if inner != Presence::Game {
            self.frame = Frame::default();
        }
        Ok(inner.max(top))
    }

    /// Looks through the frames of one session, and the sessions below it.
    fn search(&mut self, root: &Frame) -> Result<Presence> {
        let tree = self
            .connection
            .call(&root.session, "Page.getFrameTree", json!({}))?;
        let root_id = tree["frameTree"]["frame"]["id"].as_str();
        let attach = |on: bool| json!({ "autoAttach": on, "waitForDebuggerOnStart": false, "flatten": true });
        // Turning either on announces what exists, but only if it was off.
        self.connection
            .call(&root.session, "Target.setAutoAttach", attach(false))?;
        self.connection.notifications.clear();
        self.connection
            .call(&root.session, "Runtime.enable", json!({}))?;
        self.connection
            .call(&root.session, "Target.setAutoAttach", attach(true))?;
        self.connection
            .call(&root.session, "Runtime.disable", json!({}))?;
        let mut best = Presence::Other;
        for notification in std::mem::take(&mut self.connection.notifications) {
            let (params, mut frame) = (&notification["params"], root.clone());
            let (context, target) = (&params["context"], &params["targetInfo"]);
            let presence = if let Some(id) = context["auxData"]["frameId"]
                .as_str()
                .filter(|_| context["auxData"]["isDefault"] == true)
            {
                frame.context = context["id"].as_u64();
                frame
                    .holders
                    .extend((Some(id) != root_id).then(|| (root.session.clone(), id.to_owned())));
                self.frame = frame;
                self.ask("presence", ())
            } else if let Some(id) = target["targetId"]
                .as_str()
                .filter(|_| target["type"] == "iframe")
            {
                frame.session = params["sessionId"].as_str().map(str::to_owned);
                frame.holders.push((root.session.clone(), id.to_owned()));
                self.search(&frame)
            } else {
                continue;
            };
            match presence {
                Ok(Presence::Game) => return Ok(Presence::Game),
                Ok(presence) => best = best.max(presence),
                // The frame went away while we looked.
                Err(Error::Refused(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(best)
    }

    fn evaluate(&mut self, expression: &str, by_value: bool) -> Result<Value> {
        let mut params = json!({ "expression": expression, "returnByValue": by_value });
        if let Some(context) = self.frame.context {
            params["contextId"] = json!(context);
        }
        self.connection
            .run(&self.frame.session, "Runtime.evaluate", params)
    }

    /// Calls a function of `queries.js`.
    pub fn ask<T: DeserializeOwned>(&mut self, name: &str, argument: impl Serialize) -> Result<T> {
        let mut answer = self.evaluate(&call(name, argument)?, true)?;
        Ok(serde_json::from_value(answer["value"].take())?)
    }

    /// Gives the handle that `receive` takes.
    pub fn subscribe(&mut self, request: impl Serialize) -> Result<Value> {
        Ok(self.evaluate(&call("subscribe", request)?, false)?["objectId"].take())
    }

    /// Returns as soon as there is an event, or with none after `patience`.
    pub fn receive<T: DeserializeOwned>(
        &mut self,
        subscription: &Value,
        patience: Duration,
    ) -> Result<T> {
        let params = json!({
            "objectId": subscription,
            "functionDeclaration": format!("function () {{ return this({}) }}", patience.as_millis()),
            "awaitPromise": true,
            "returnByValue": true,
        });
        let mut answer =
            self.connection
                .run(&self.frame.session, "Runtime.callFunctionOn", params)?;
        Ok(serde_json::from_value(answer["value"].take())?)
    }

    /// `size` is the frame's own idea of its size, which a CSS transform makes differ from the page's.
    pub fn placement(&mut self, size: [f64; 2]) -> Result<Placement> {
        let mut placement = Placement {
            origin: [0.0; 2],
            scale: [1.0; 2],
        };
        let holders = self.frame.holders.clone();
        for (index, (session, id)) in holders.iter().enumerate() {
            let owner =
                self.connection
                    .call(session, "DOM.getFrameOwner", json!({ "frameId": id }))?;
            let node = json!({ "backendNodeId": owner["backendNodeId"] });
            let mut model = self.connection.call(session, "DOM.getBoxModel", node)?;
            let corners: [f64; 8] = serde_json::from_value(model["model"]["content"].take())?;
            let inner: [f64; 2] = match holders.get(index + 1) {
                Some((next, _)) => {
                    let params =
                        json!({ "expression": "[innerWidth, innerHeight]", "returnByValue": true });
                    serde_json::from_value(
                        self.connection.run(next, "Runtime.evaluate", params)?["value"].take(),
                    )?
                }
                None => size,
            };
            for axis in 0..2 {
                placement.origin[axis] += corners[axis] * placement.scale[axis];
                placement.scale[axis] *= (corners[4 + axis] - corners[axis]) / inner[axis].max(1.0);
            }
        }
        Ok(placement)
    }
}

fn call(name: &str, argument: impl Serialize) -> Result<String> {
    let (queries, reader) = (function_source(QUERIES), function_source(READER));
    Ok(format!(
        "({queries})(({reader})()).{name}({})",
        serde_json::to_string(&argument)?
    ))
}
