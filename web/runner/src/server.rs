//! Serves one export on loopback, with the headers that threaded builds need.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use gdextest_runner::files::{relative, slashes};
use percent_encoding::percent_decode_str;
use walkdir::WalkDir;

use crate::error::{Error, Result};
use crate::export::PAGE;

const HEAD_BYTES: u64 = 64 * 1024;
const IDLE_LIMIT: Duration = Duration::from_secs(60);
const HEADERS: &str = "Cross-Origin-Opener-Policy: same-origin\r\n\
                       Cross-Origin-Embedder-Policy: require-corp\r\n\
                       Cache-Control: no-store\r\n\
                       Connection: close\r\n";

/// By the path of their address. A request only ever picks from these, and never names a file itself.
type Files = HashMap<String, PathBuf>;

/// Stops when it is dropped.
pub struct Server {
    address: SocketAddr,
    files: Option<Arc<Files>>,
}

impl Server {
    /// Links and hidden files are left out.
    pub fn start(folder: &Path, port: u16) -> Result<Self> {
        let walk = WalkDir::new(folder).into_iter();
        let shown = walk.filter_entry(|entry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        });
        let mut files: Files = (shown.flatten().filter(|entry| entry.file_type().is_file()))
            .map(|entry| {
                (
                    format!("/{}", slashes(&relative(entry.path(), folder))),
                    entry.into_path(),
                )
            })
            .collect();
        let page = files
            .get(&format!("/{PAGE}"))
            .ok_or_else(|| Error::NotAnExport(folder.to_owned()))?;
        files.insert("/".to_owned(), page.clone());
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| Error::Listen {
                port,
                reason: error.to_string(),
            })?;
        let (address, files) = (listener.local_addr()?, Arc::new(files));
        let held = Arc::downgrade(&files);
        thread::spawn(move || accept(&listener, &held));
        Ok(Self {
            address,
            files: Some(files),
        })
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.files = None;
        // Wakes the listener, which then finds the files gone.
        let _ = TcpStream::connect(self.address);
    }
}

fn accept(listener: &TcpListener, files: &Weak<Files>) {
    for stream in listener.incoming().flatten() {
        if files.strong_count() == 0 {
            return;
        }
        let files = files.clone();
        // A browser opens connections that it may never use, so each gets a thread.
        thread::spawn(move || answer(stream, &files));
    }
}

fn answer(mut stream: TcpStream, files: &Weak<Files>) -> io::Result<()> {
    stream.set_read_timeout(Some(IDLE_LIMIT))?;
    let (mut head, mut reader) = (Vec::new(), BufReader::new((&stream).take(HEAD_BYTES)));
    while reader.read_until(b'\n', &mut head)? > 2 {}
    let files = files.upgrade().unwrap_or_default();
    let opened = route(&head, &files).and_then(|(path, has_body)| {
        Ok((
            std::fs::File::open(path).or(Err("404 Not Found"))?,
            media_type(path),
            has_body,
        ))
    });
    match opened {
        Ok((mut file, kind, has_body)) => {
            let length = file.metadata()?.len();
            let head = format!(
                "HTTP/1.1 200 OK\r\n{HEADERS}Content-Type: {kind}\r\nContent-Length: {length}\r\n\r\n"
            );
            stream.write_all(head.as_bytes())?;
            if has_body {
                io::copy(&mut file, &mut stream).map(drop)
            } else {
                Ok(())
            }
        }
        Err(status) => stream.write_all(
            format!("HTTP/1.1 {status}\r\n{HEADERS}Content-Length: 0\r\n\r\n").as_bytes(),
        ),
    }
}

/// The file, and whether its bytes are wanted; or else the status to refuse with.
fn route<'a>(head: &[u8], files: &'a Files) -> Result<(&'a Path, bool), &'static str> {
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut request = httparse::Request::new(&mut headers);
    if !request.parse(head).is_ok_and(|status| status.is_complete()) {
        return Err("400 Bad Request");
    }
    // A web page could otherwise read the game through a name of its own that resolves to loopback.
    let host = request
        .headers
        .iter()
        .find(|header| header.name.eq_ignore_ascii_case("host"));
    let name = host.and_then(|host| host.value.split(|&byte| byte == b':').next());
    if !matches!(name, Some(b"127.0.0.1" | b"localhost")) {
        return Err("403 Forbidden");
    }
    let has_body = match request.method {
        Some("GET") => true,
        Some("HEAD") => false,
        _ => return Err("405 Method Not Allowed"),
    };
    let path = request
        .path
        .and_then(|path| path.split('?').next())
        .unwrap_or_default();
    let file = files
        .get(&*percent_decode_str(path).decode_utf8_lossy())
        .ok_or("404 Not Found")?;
    Ok((file, has_body))
}

fn media_type(path: &Path) -> &'static str {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("js" | "mjs") => "text/javascript",
        Some("wasm") => "application/wasm",
        Some("json") => "application/json",
        Some("css") => "text/css",
        Some("png") => "image/png",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}
