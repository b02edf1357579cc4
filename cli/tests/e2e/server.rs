//! A loopback server of engine archives, and the real engine packed as one.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::sandbox::GODOT;

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn start(files: HashMap<String, Vec<u8>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = Arc::clone(&server.requests);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head: Vec<String> = BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                let path = head[0].split(' ').nth(1).unwrap();
                requests.lock().unwrap().push(path.to_owned());
                let (status, body) = files
                    .get(path)
                    .map_or(("404 Not Found", &[][..]), |body| ("200 OK", body));
                let head = format!(
                    "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                    body.len()
                );
                let _ = stream
                    .write_all(head.as_bytes())
                    .and_then(|()| stream.write_all(body));
            }
        });
        server
    }

    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

/// A tar.gz in which the program is `engine/godot`.
pub fn real_engine_archive() -> Vec<u8> {
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(
        Vec::new(),
        flate2::Compression::none(),
    ));
    archive
        .append_path_with_name(&*GODOT, "engine/godot")
        .unwrap();
    let libraries = Path::new(&*GODOT).with_file_name("lib");
    if libraries.join("godot.bin").exists() {
        archive.append_dir_all("engine/lib", libraries).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

/// A zip laid out as an official Linux build is. Its program hands over to the real engine.
pub fn official_zip(name: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file(name, options.unix_permissions(0o755))
        .unwrap();
    write!(
        zip,
        "#!/bin/sh\nexec {} \"$@\"\n",
        shlex::try_quote(&GODOT).unwrap()
    )
    .unwrap();
    zip.finish().unwrap().into_inner()
}
