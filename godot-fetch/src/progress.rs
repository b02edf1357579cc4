//! What a caller hears during an install. A warm cache says nothing.

#[expect(unused_variables)]
pub trait Progress {
    /// Another process is installing `name`, and this one blocks until it ends.
    fn waiting(&mut self, name: &str) {}

    /// The download of `name` begins. `total` is its size in bytes, if the server says.
    fn start(&mut self, name: &str, total: Option<u64>) {}

    /// The bytes so far. This starts above zero on a resume, and falls if a server cannot resume.
    fn position(&mut self, bytes: u64) {}

    /// Comes once after `start`, whether the download worked or not.
    fn finish(&mut self) {}
}

impl Progress for () {}
