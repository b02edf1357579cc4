//! A loopback HTTP server that misbehaves on demand.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone, Debug)]
pub struct Request {
    /// How many requests came before this one.
    pub index: usize,
    pub target: String,
    headers: Vec<(String, String)>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self
            .headers
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    pub fn offset(&self) -> Option<usize> {
        self.header("range")?
            .strip_prefix("bytes=")?
            .strip_suffix('-')?
            .parse()
            .ok()
    }
}

pub struct Reply {
    status: u16,
    headers: String,
    body: Vec<u8>,
    sent: usize,
    stalls: bool,
}

impl Reply {
    pub fn new(status: u16, body: &[u8]) -> Self {
        Self {
            status,
            headers: String::new(),
            body: body.into(),
            sent: body.len(),
            stalls: false,
        }
    }

    /// The file, or the range of it that was asked for.
    pub fn file(request: &Request, bytes: &[u8]) -> Self {
        let total = bytes.len();
        match request.offset() {
            None => Self::new(200, bytes),
            Some(offset) if offset >= total => Self::new(416, b""),
            Some(offset) => Self::new(206, &bytes[offset..]).header(
                "Content-Range",
                &format!("bytes {offset}-{}/{total}", total - 1),
            ),
        }
    }

    pub fn redirect(location: &str) -> Self {
        Self::new(302, b"").header("Location", location)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn cut_after(self, bytes: usize) -> Self {
        Self {
            sent: self.sent.min(bytes),
            ..self
        }
    }

    /// Goes silent, until the client hangs up.
    pub fn stall_after(self, bytes: usize) -> Self {
        Self {
            stalls: true,
            ..self.cut_after(bytes)
        }
    }
}

pub trait Handler: Fn(&Request) -> Reply + Send + Sync + 'static {}
impl<F: Fn(&Request) -> Reply + Send + Sync + 'static> Handler for F {}

pub struct Server {
    base: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn new(handler: impl Handler) -> Self {
        Self::start(None, handler)
    }

    pub fn serving(bytes: &[u8]) -> Self {
        let bytes = bytes.to_vec();
        Self::new(move |request| Reply::file(request, &bytes))
    }

    pub fn start(tls: Option<Arc<rustls::ServerConfig>>, handler: impl Handler) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let base = format!("{scheme}://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::new((requests.clone(), handler, tls));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || match &*shared {
                    (log, handler, None) => answer(stream, log, handler),
                    (log, handler, Some(tls)) => {
                        let session = rustls::ServerConnection::new(tls.clone()).unwrap();
                        answer(rustls::StreamOwned::new(session, stream), log, handler)
                    }
                });
            }
        });
        Self { base, requests }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// Where each request asked to start.
    pub fn offsets(&self) -> Vec<usize> {
        self.requests()
            .iter()
            .map(|request| request.offset().unwrap_or(0))
            .collect()
    }

    pub fn targets(&self) -> Vec<String> {
        self.requests()
            .into_iter()
            .map(|request| request.target)
            .collect()
    }
}

fn answer(
    mut stream: impl Read + Write,
    log: &Mutex<Vec<Request>>,
    handler: &impl Handler,
) -> io::Result<()> {
    let head: Vec<String> = BufReader::new(&mut stream)
        .lines()
        .take_while(|line| !line.as_ref().is_ok_and(String::is_empty))
        .collect::<io::Result<_>>()?;
    let target = head.first().and_then(|line| line.split(' ').nth(1));
    let target = target.ok_or(io::ErrorKind::UnexpectedEof)?.into();
    let headers = head.iter().filter_map(|line| line.split_once(": "));
    let headers = headers
        .map(|(name, value)| (name.into(), value.into()))
        .collect();
    let mut log = log.lock().unwrap();
    let request = Request {
        index: log.len(),
        target,
        headers,
    };
    log.push(request.clone());
    drop(log);

    let Reply {
        status,
        headers,
        body,
        sent,
        stalls,
    } = handler(&request);
    let length = body.len();
    write!(stream, "HTTP/1.1 {status} Reply\r\n{headers}")?;
    write!(
        stream,
        "Connection: close\r\nContent-Length: {length}\r\n\r\n"
    )?;
    stream.write_all(&body[..sent])?;
    stream.flush()?;
    if stalls {
        io::copy(&mut stream, &mut io::sink())?;
    }
    Ok(())
}
