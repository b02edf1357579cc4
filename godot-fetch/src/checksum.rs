//! SHA-256 and SHA-512 sums, and hashing of streams.

use std::fmt;
use std::io::{self, BufReader, Write};
use std::path::Path;

use ring::digest;
use serde::{Deserialize, Serialize};

/// How much is read or written at a time.
pub(crate) const CHUNK: usize = 256 * 1024;

/// A well-formed sum. It displays as `sha512:<hex>` and serializes as `sha512 = "<hex>"`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Fields", into = "Fields")]
pub struct Checksum {
    algorithm: Algorithm,
    hex: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Algorithm {
    Sha256,
    Sha512,
}

impl Algorithm {
    fn name(self) -> &'static str {
        match self {
            Self::Sha256 => "sha256",
            Self::Sha512 => "sha512",
        }
    }

    fn digest(self) -> &'static digest::Algorithm {
        match self {
            Self::Sha256 => &digest::SHA256,
            Self::Sha512 => &digest::SHA512,
        }
    }
}

impl Checksum {
    pub fn sha256(hex: &str) -> Result<Self, BadChecksum> {
        Self::parse(Algorithm::Sha256, hex)
    }

    pub fn sha512(hex: &str) -> Result<Self, BadChecksum> {
        Self::parse(Algorithm::Sha512, hex)
    }

    /// `sha256` or `sha512`.
    pub fn algorithm(&self) -> &'static str {
        self.algorithm.name()
    }

    /// The digits, in lower case.
    pub fn hex(&self) -> &str {
        &self.hex
    }

    fn parse(algorithm: Algorithm, text: &str) -> Result<Self, BadChecksum> {
        let length = algorithm.digest().output_len();
        match hex::decode(text.trim()) {
            Ok(bytes) if bytes.len() == length => Ok(Self {
                algorithm,
                hex: hex::encode(bytes),
            }),
            _ => Err(BadChecksum {
                algorithm: algorithm.name(),
                digits: length * 2,
                text: text.into(),
            }),
        }
    }

    /// Hashes the file with the algorithm of this sum.
    pub(crate) fn hash_file(&self, path: &Path) -> io::Result<Hasher> {
        let mut hasher = self.hasher();
        let mut file = BufReader::with_capacity(CHUNK, fs_err::File::open(path)?);
        io::copy(&mut file, &mut hasher)?;
        Ok(hasher)
    }

    pub(crate) fn hasher(&self) -> Hasher {
        Hasher::new(self.algorithm)
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.algorithm(), self.hex)
    }
}

#[derive(Serialize, Deserialize)]
struct Fields {
    #[serde(skip_serializing_if = "Option::is_none")]
    sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sha512: Option<String>,
}

impl TryFrom<Fields> for Checksum {
    type Error = String;

    fn try_from(fields: Fields) -> Result<Self, String> {
        match (fields.sha256, fields.sha512) {
            (Some(hex), None) => Self::sha256(&hex),
            (None, Some(hex)) => Self::sha512(&hex),
            _ => return Err("expected exactly one of `sha256` and `sha512`".into()),
        }
        .map_err(|error| error.to_string())
    }
}

impl From<Checksum> for Fields {
    fn from(Checksum { algorithm, hex }: Checksum) -> Self {
        match algorithm {
            Algorithm::Sha256 => Self {
                sha256: Some(hex),
                sha512: None,
            },
            Algorithm::Sha512 => Self {
                sha256: None,
                sha512: Some(hex),
            },
        }
    }
}

/// A running sum and byte count.
pub(crate) struct Hasher {
    algorithm: Algorithm,
    context: digest::Context,
    length: u64,
}

impl Hasher {
    fn new(algorithm: Algorithm) -> Self {
        Self {
            algorithm,
            context: digest::Context::new(algorithm.digest()),
            length: 0,
        }
    }

    pub fn sha512() -> Self {
        Self::new(Algorithm::Sha512)
    }

    pub fn update(&mut self, bytes: &[u8]) {
        self.context.update(bytes);
        self.length += bytes.len() as u64;
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn checksum(&self) -> Checksum {
        Checksum {
            algorithm: self.algorithm,
            hex: hex::encode(self.context.clone().finish()),
        }
    }
}

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{text}` is not a {algorithm} sum: expected {digits} hexadecimal digits")]
pub struct BadChecksum {
    pub(crate) algorithm: &'static str,
    digits: usize,
    text: String,
}
