//! URLs that cannot show their credentials by accident.

use std::fmt;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Error, Result};

const OFFICIAL_BASE: &str = "https://github.com/godotengine/godot-builds/releases/download";

/// A query parameter whose name contains one of these is a credential. Others may select the file,
/// so the lock has to keep them.
const SECRET_WORDS: [&str; 9] = [
    "auth",
    "credential",
    "jwt",
    "key",
    "pass",
    "secret",
    "sig",
    "token",
    "x-amz-",
];

/// An `http`, `https` or `file` URL. Printing, comparing and serializing all leave credentials out.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Address(Url);

impl Address {
    /// Where official releases are published.
    pub(crate) fn official() -> Result<Self> {
        Self::parse(OFFICIAL_BASE, "the official base URL")
    }

    /// `what` names the setting in an error, since a URL that does not parse cannot be redacted.
    pub fn parse(text: &str, what: &'static str) -> Result<Self> {
        let invalid = |reason: String| Error::InvalidUrl { what, reason };
        let url = Url::parse(text).map_err(|error| invalid(error.to_string()))?;
        match url.scheme() {
            "http" | "https" => Ok(Self(url)),
            "file" if url.to_file_path().is_ok() => Ok(Self(url)),
            "file" => Err(invalid("it names no absolute path on this machine".into())),
            _ => Err(invalid("its scheme is not supported".into())),
        }
    }

    /// For making the request, and nothing else.
    pub fn with_credentials(&self) -> &Url {
        &self.0
    }

    pub fn join(&self, folder: &str, file: &str) -> Self {
        let mut url = self.0.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend([folder, file]);
        }
        Self(url)
    }

    pub fn file_name(&self) -> &str {
        self.0.path().rsplit('/').next().unwrap_or_default()
    }

    fn public(&self) -> Url {
        let mut url = self.0.clone();
        // These fail only for `file` URLs, which have no user.
        let _ = url.set_password(None);
        let _ = url.set_username("");
        url.set_fragment(None);
        let parameters = self.0.query().unwrap_or_default().split('&');
        let query = parameters
            .filter(|pair| !is_secret(pair))
            .collect::<Vec<_>>()
            .join("&");
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        url
    }
}

fn is_secret(parameter: &str) -> bool {
    let name = parameter
        .split('=')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.public().fmt(f)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.public() == other.public()
    }
}

impl Eq for Address {}

impl TryFrom<String> for Address {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text, "`url`")
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.to_string()
    }
}
