//! The bounds on what a server or an archive can make us do.

use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The largest archive, and the most that one may unpack to.
    pub bytes: u64,
    /// The most files, folders and links in one archive.
    pub members: usize,
    /// A connection that is silent for this long is dropped and tried again.
    pub stall: Duration,
    /// The most requests for one download.
    pub requests: u32,
    /// The most failed requests in a row that bring no new byte.
    pub fruitless_requests: u32,
    /// The pause before a retry. It doubles with each fruitless request.
    pub pause: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            bytes: 8 << 30,
            members: 100_000,
            stall: Duration::from_secs(30),
            requests: 50,
            fruitless_requests: 4,
            pause: Duration::from_millis(250),
        }
    }
}
