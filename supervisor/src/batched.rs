//! Reads a stream of small writes in batches.

use std::io::{self, Read};
use std::time::{Duration, Instant};

/// Waking a blocked reader costs the writer more than an empty test takes. So while small writes
/// come faster than this, the reader naps between reads, and nobody has to wake it.
const NAP: Duration = Duration::from_micros(300);
const SMALL: usize = 4096;

/// After a nap that gathered nothing more, as when the writer waits for our answer.
const READS_WITHOUT_NAP: u32 = 100;

pub struct Batched<R> {
    inner: R,
    /// The length of the latest read that had no nap before it.
    single: usize,
    reads_until_nap: u32,
}

impl<R> Batched<R> {
    pub fn new(inner: R) -> Self {
        Self {
            inner,
            single: 0,
            reads_until_nap: 1,
        }
    }
}

impl<R: Read> Read for Batched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let naps = self.reads_until_nap == 0;
        if naps {
            std::thread::sleep(NAP);
        }
        let began = Instant::now();
        let length = self.inner.read(buffer)?;
        let is_busy = length < SMALL && began.elapsed() < NAP;
        if !naps {
            self.single = length;
        }
        self.reads_until_nap = match self.reads_until_nap {
            0 if length < SMALL && length < 4 * self.single => READS_WITHOUT_NAP,
            0 | 1 => u32::from(!is_busy),
            left => left - 1,
        };
        Ok(length)
    }
}
