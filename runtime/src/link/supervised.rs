//! The connection to the CLI.

use std::collections::VecDeque;
use std::io::{self, BufReader, BufWriter, Write};
use std::net::{Ipv4Addr, TcpStream};

use gdextest_protocol::settings::Settings;
use gdextest_protocol::wire::{self, Job, LAUNCH_VARIABLE, Launch, Message};
use godot::classes::Os;
use godot::obj::Singleton;

use super::Link;
use crate::abi::output::Marks;

struct Supervised {
    launch: Launch,
    reader: BufReader<TcpStream>,
    writer: BufWriter<TcpStream>,
    marks: Option<Marks>,
    jobs: VecDeque<Job>,
}

pub fn connect() -> Option<Box<dyn Link>> {
    let launch = std::env::var(LAUNCH_VARIABLE).ok()?;
    // An engine that a test starts must not take itself for this one.
    Os::singleton().unset_environment(LAUNCH_VARIABLE);
    Some(Box::new(or_exit(open(&launch))))
}

fn open(launch: &str) -> io::Result<Supervised> {
    let launch: Launch = serde_json::from_str(launch)?;
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, launch.port))?;
    stream.set_nodelay(true)?;
    let mut link = Supervised {
        reader: BufReader::new(stream.try_clone()?),
        writer: BufWriter::with_capacity(64 * 1024, stream),
        marks: launch.output_mark.as_deref().map(Marks::new),
        jobs: VecDeque::new(),
        launch,
    };
    link.send(Message::Hello {
        token: link.launch.token.clone(),
    });
    link.flush();
    Ok(link)
}

/// With no supervisor, nobody would hear a result or keep a deadline.
fn or_exit<T>(outcome: io::Result<T>) -> T {
    outcome.unwrap_or_else(|error| {
        let _ = writeln!(
            io::stderr(),
            "gdextest: lost the connection to the runner: {error}"
        );
        std::process::exit(2)
    })
}

impl Link for Supervised {
    fn settings(&self) -> Settings {
        self.launch.settings.clone()
    }

    fn manifest(&self) -> Option<String> {
        Some(self.launch.manifest.clone())
    }

    fn send(&mut self, message: Message) {
        if let (Some(marks), Message::Listed { .. } | Message::Finished(_)) =
            (&self.marks, &message)
        {
            marks.write();
        }
        or_exit(wire::write(&mut self.writer, &message));
    }

    fn flush(&mut self) {
        or_exit(self.writer.flush());
    }

    fn next_job(&mut self) -> Job {
        loop {
            if let Some(job) = self.jobs.pop_front() {
                return job;
            }
            self.flush();
            let jobs = or_exit(wire::read(&mut self.reader));
            self.jobs = or_exit(jobs.ok_or(io::ErrorKind::UnexpectedEof.into()));
        }
    }

    fn exit_code(&self) -> i32 {
        0
    }
}
