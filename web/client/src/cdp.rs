//! One WebSocket to one page: requests, their answers, and the notifications between them.

use std::io::ErrorKind;
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tungstenite::http::Uri;
use tungstenite::{Message, WebSocket};

use crate::{Error, Result};

pub const LIMIT: Duration = Duration::from_secs(5);

/// A frame in another process has a session of its own. The page itself has none.
pub type Session = Option<String>;

pub struct Connection {
    socket: WebSocket<TcpStream>,
    last_id: u64,
    /// How long an answer may take.
    pub limit: Duration,
    /// Those that tell of frames. The rest, such as console messages, are dropped.
    pub notifications: Vec<Value>,
}

impl Connection {
    pub fn open(url: &str) -> Result<Self> {
        Self::handshake(url).map_err(|reason| Error::Connect(format!("{url}: {reason}")))
    }

    fn handshake(url: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let uri: Uri = url.parse()?;
        let host = uri
            .host()
            .filter(|_| uri.scheme_str() == Some("ws"))
            .ok_or("it is not a ws:// address")?;
        let mut stream = Err(ErrorKind::AddrNotAvailable.into());
        for address in
            (host.trim_matches(['[', ']']), uri.port_u16().unwrap_or(80)).to_socket_addrs()?
        {
            stream = stream.or_else(|_| TcpStream::connect_timeout(&address, LIMIT));
        }
        let stream = stream?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(LIMIT))?;
        let (socket, _) = tungstenite::client(uri, stream)?;
        Ok(Self {
            socket,
            last_id: 0,
            limit: LIMIT,
            notifications: Vec::new(),
        })
    }

    pub fn call(&mut self, session: &Session, method: &str, params: Value) -> Result<Value> {
        let lost = |error: tungstenite::Error| Error::Disconnected(error.to_string());
        self.last_id += 1;
        let mut request = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(session) = session {
            request["sessionId"] = json!(session);
        }
        self.socket
            .send(Message::text(request.to_string()))
            .map_err(lost)?;
        let sent = Instant::now();
        loop {
            let left = self
                .limit
                .checked_sub(sent.elapsed())
                .filter(|left| !left.is_zero())
                .ok_or(Error::Silent)?;
            self.socket
                .get_ref()
                .set_read_timeout(Some(left))
                .map_err(|error| lost(error.into()))?;
            let text = match self.socket.read() {
                Ok(Message::Text(text)) => text,
                Ok(_) => continue,
                Err(tungstenite::Error::Io(error))
                    if matches!(
                        error.kind(),
                        ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
                    ) =>
                {
                    continue;
                }
                Err(error) => return Err(lost(error)),
            };
            let mut message: Value = serde_json::from_str(&text)?;
            if message["id"] == self.last_id {
                return match message["error"]["message"].as_str() {
                    Some(reason) => Err(Error::Refused(reason.to_owned())),
                    None => Ok(message["result"].take()),
                };
            }
            match message["method"].as_str() {
                Some("Runtime.executionContextCreated" | "Target.attachedToTarget") => {
                    self.notifications.push(message)
                }
                Some("Inspector.targetCrashed") if message["sessionId"].is_null() => {
                    return Err(Error::Disconnected("the page crashed".to_owned()));
                }
                _ => {}
            }
        }
    }

    /// For `Runtime.evaluate` and `Runtime.callFunctionOn`. Gives the remote object.
    pub fn run(&mut self, session: &Session, method: &str, params: Value) -> Result<Value> {
        let mut answer = self.call(session, method, params)?;
        let thrown = &answer["exceptionDetails"];
        if thrown.is_null() {
            return Ok(answer["result"].take());
        }
        let text = thrown["exception"]["description"]
            .as_str()
            .or(thrown["text"].as_str());
        Err(Error::Thrown(
            text.and_then(|text| text.lines().next())
                .unwrap_or_default()
                .to_owned(),
        ))
    }
}
