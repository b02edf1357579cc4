//! One request to an HTTP server or a local file, and the rule for trying again.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, OnceLock};
use std::thread;

use reqwest::StatusCode;
use reqwest::blocking::Client;
use reqwest::header::{CONTENT_RANGE, RANGE};

use crate::address::Address;
use crate::{Error, Limits, Result};

/// No list of checksums comes near this size.
const TEXT_LIMIT: u64 = 1 << 20;

#[derive(Debug)]
pub(crate) struct Transport {
    offline: bool,
    pub limits: Limits,
    /// Made at the first request: it starts a thread and reads every system certificate.
    client: OnceLock<Client>,
}

pub(crate) struct Body {
    pub reader: Box<dyn Read>,
    /// The offset that was asked for, or zero if the source sends the whole file.
    pub start: u64,
    pub total: Option<u64>,
}

impl Transport {
    pub fn new(offline: bool) -> Self {
        Self {
            offline,
            limits: Limits::default(),
            client: OnceLock::new(),
        }
    }

    pub fn open(&self, url: &Address, offset: u64) -> Result<Body> {
        let full = url.with_credentials();
        if full.scheme() == "file"
            && let Ok(path) = full.to_file_path()
        {
            let mut file = fs_err::File::open(path)?;
            let total = file.metadata()?.len();
            let start = file.seek(SeekFrom::Start(if offset < total { offset } else { 0 }))?;
            return Ok(Body {
                reader: Box::new(file),
                start,
                total: Some(total),
            });
        }
        if self.offline {
            return Err(Error::Offline {
                url: url.to_string(),
            });
        }

        let mut request = self.client(url)?.get(full.clone());
        if offset > 0 {
            request = request.header(RANGE, format!("bytes={offset}-"));
        }
        let response = request
            .send()
            .map_err(|error| connection(url, error.without_url()))?;
        let range = response
            .headers()
            .get(CONTENT_RANGE)
            .map(|range| range.as_bytes());
        let resumes = range.is_some_and(|r| r.starts_with(format!("bytes {offset}-").as_bytes()));
        let start = match response.status() {
            StatusCode::OK => 0,
            StatusCode::PARTIAL_CONTENT if resumes => offset,
            StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE if offset > 0 => {
                return self.open(url, 0);
            }
            status => {
                return Err(Error::Status {
                    url: url.to_string(),
                    status: status.as_u16(),
                });
            }
        };
        let total = response
            .content_length()
            .map(|length| length.saturating_add(start));
        Ok(Body {
            reader: Box::new(response),
            start,
            total,
        })
    }

    pub fn text(&self, url: &Address) -> Result<String> {
        self.retry(|_| {
            let mut bytes = Vec::new();
            let mut reader = self.open(url, 0)?.reader.take(TEXT_LIMIT);
            reader
                .read_to_end(&mut bytes)
                .map_err(|error| interrupted(url, error))?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        })
    }

    /// Repeats `request` while it fails in a way that may pass. It stores how many bytes it has reached.
    pub fn retry<T>(&self, mut request: impl FnMut(&mut u64) -> Result<T>) -> Result<T> {
        let (mut requests, mut fruitless, mut furthest) = (0, 0, 0);
        loop {
            let mut reached = 0;
            let error = match request(&mut reached) {
                Err(error) if error.is_transient() => error,
                outcome => return outcome,
            };
            requests += 1;
            fruitless = if reached > furthest { 0 } else { fruitless + 1 };
            furthest = furthest.max(reached);
            if requests >= self.limits.requests || fruitless >= self.limits.fruitless_requests {
                return Err(error);
            }
            thread::sleep(self.limits.pause * 2u32.saturating_pow(fruitless));
        }
    }

    fn client(&self, url: &Address) -> Result<&Client> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        // reqwest's own set-up fails on a machine with no certificates, even for plain HTTP.
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum keys; aws-lc is slow to compile"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = rustls::ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|error| connection(url, error))?
            .with_root_certificates(roots)
            .with_no_client_auth();
        let client = Client::builder()
            .tls_backend_preconfigured(tls)
            .user_agent(concat!("gdextest/", env!("CARGO_PKG_VERSION")))
            // It would hand a token in the query to the target of a redirect.
            .referer(false)
            // The blocking client applies this to each read, not to the whole body.
            .timeout(self.limits.stall)
            .build()
            .map_err(|error| connection(url, error))?;
        Ok(self.client.get_or_init(|| client))
    }
}

/// The error for a failed read of a [`Body`].
pub(crate) fn interrupted(url: &Address, error: io::Error) -> Error {
    match error.downcast::<reqwest::Error>() {
        Ok(error) => connection(url, error.without_url()),
        Err(error) => Error::Io(error),
    }
}

fn connection(url: &Address, source: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::Connection {
        url: url.to_string(),
        source: Box::new(source),
    }
}
