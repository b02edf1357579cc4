//! The connection to the CLI.

use std::collections::VecDeque;
use std::io::{self, BufReader, BufWriter, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::sync::{Mutex, PoisonError};

use gdextest_protocol::wire::{self, Job, LAUNCH_VARIABLE, Launch, Message};
use gdextest_verdict::Exit;
use godot::classes::Os;
use godot::obj::Singleton;

use crate::engine_abi::{exit, output};

/// The two directions have a lock each, so that a thread can report while the main one waits for a job.
pub struct Supervised {
    pub launch: Launch,
    writer: Mutex<BufWriter<TcpStream>>,
    reader: Mutex<(BufReader<TcpStream>, VecDeque<Job>)>,
}

/// With no supervisor, nobody would hear a result or keep a deadline.
fn or_exit<T>(outcome: io::Result<T>) -> T {
    outcome.unwrap_or_else(|error| {
        let _ = writeln!(
            io::stderr(),
            "gdextest: lost the connection to the runner: {error}"
        );
        exit::now(Exit::Error as i32)
    })
}

impl Supervised {
    pub fn connect() -> Option<Self> {
        let launch = std::env::var(LAUNCH_VARIABLE).ok()?;
        // An engine that a test starts must not take itself for this one.
        Os::singleton().unset_environment(LAUNCH_VARIABLE);
        Some(or_exit(Self::open(&launch)))
    }

    #[cfg(unix)]
    pub fn take_output() -> Option<()> {
        let launch: Launch = serde_json::from_str(&std::env::var(LAUNCH_VARIABLE).ok()?).ok()?;
        launch.marks.map(output::take_hold)
    }

    fn open(launch: &str) -> io::Result<Self> {
        let launch: Launch = serde_json::from_str(launch)?;
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, launch.port))?;
        stream.set_nodelay(true)?;
        if let Some(marks) = &launch.marks {
            output::take_hold(marks.clone());
        }
        let link = Self {
            reader: Mutex::new((BufReader::new(stream.try_clone()?), VecDeque::new())),
            writer: Mutex::new(BufWriter::with_capacity(64 * 1024, stream)),
            launch,
        };
        link.send(&Message::Hello {
            token: link.launch.token.clone(),
        });
        link.flush();
        Ok(link)
    }

    pub fn send(&self, message: &Message) {
        if message.ends_output() {
            output::mark_end_of_job();
        }
        let mut writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        or_exit(wire::write(&mut *writer, message));
    }

    pub fn flush(&self) {
        let mut writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        or_exit(writer.flush());
    }

    pub fn drop_jobs(&self) {
        let (_, jobs) = &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        jobs.clear();
    }

    pub fn wait_until_needed(&self) {
        if self.launch.is_spare {
            self.receive(&mut self.reader.lock().unwrap_or_else(PoisonError::into_inner).0);
        }
    }

    fn receive(&self, reader: &mut BufReader<TcpStream>) -> VecDeque<Job> {
        self.flush();
        let sent = or_exit(wire::read(reader));
        or_exit(sent.ok_or(io::ErrorKind::UnexpectedEof.into()))
    }

    pub fn next_job(&self) -> Job {
        let (reader, jobs) = &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            if let Some(job) = jobs.pop_front() {
                return job;
            }
            *jobs = self.receive(reader);
        }
    }
}
