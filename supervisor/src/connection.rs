//! The supervisor's end of the runtime's channel.

use std::io::{self, BufReader, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use gdextest_protocol::wire::{self, Message};

use crate::batched::Batched;
use crate::token;

/// Anything on this machine can connect. A stranger gets this long, and this much, before it is dropped.
const HELLO_LIMIT: Duration = Duration::from_secs(2);
const HELLO_BYTES: u64 = 256;

pub enum Heard {
    /// With the way back, and the first message.
    Connected(TcpStream, Message),
    Message(Message),
    /// Always the last.
    Closed,
}

pub struct Connection {
    pub token: String,
    address: SocketAddr,
    waiting: Arc<AtomicBool>,
}

impl Connection {
    pub fn listen(hear: impl Fn(Heard) + Send + 'static) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("cannot listen on 127.0.0.1 for the engine: {error}"),
            )
        })?;
        let connection = Self {
            token: token::random()?,
            address: listener.local_addr()?,
            waiting: Arc::new(true.into()),
        };
        let (token, waiting) = (connection.token.clone(), Arc::clone(&connection.waiting));
        thread::spawn(move || {
            let runtime = accept(&listener, &token, &waiting);
            waiting.store(false, SeqCst);
            drop(listener);
            if let Some((mut reader, writer)) = runtime {
                hear(Heard::Connected(writer, Message::Hello { token }));
                while let Ok(Some(message)) = wire::read(&mut reader) {
                    hear(Heard::Message(message));
                }
            }
            hear(Heard::Closed);
        });
        Ok(connection)
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    /// The engine is gone. One that did connect is ahead of our own connection, and is still heard out.
    pub fn stop_waiting(&self) {
        if self.waiting.swap(false, SeqCst) {
            let _ = TcpStream::connect(self.address);
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.stop_waiting();
    }
}

fn accept(
    listener: &TcpListener,
    token: &str,
    waiting: &AtomicBool,
) -> Option<(BufReader<Batched<TcpStream>>, TcpStream)> {
    loop {
        let (stream, _) = listener.accept().ok()?;
        let mut reader =
            BufReader::with_capacity(64 * 1024, Batched::new(stream.try_clone().ok()?));
        let _ = stream.set_read_timeout(Some(HELLO_LIMIT));
        let hello = wire::read(&mut reader.by_ref().take(HELLO_BYTES));
        if matches!(hello, Ok(Some(Message::Hello { token: given })) if given == token) {
            let _ = (stream.set_read_timeout(None), stream.set_nodelay(true));
            return Some((reader, stream));
        }
        if !waiting.load(SeqCst) {
            return None;
        }
    }
}
