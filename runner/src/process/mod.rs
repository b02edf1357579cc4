//! Child processes that cannot outlive us, with their output read as it comes.

pub mod batched;
pub mod environment;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
pub mod output;

use std::fmt;
use std::io::{self, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use gdextest_protocol::settings::format_ms;
use output::{Marks, Segment, Tee};

use crate::{Error, Result};

/// How a process ended. It reads as the rest of a sentence about the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    /// The runtime heard the call, and ended the process itself.
    ExitCalled,
    /// We killed it after this long.
    Hung(Duration),
    Interrupted,
    /// The system could not say.
    Unknown,
}

impl Ending {
    pub fn code(self) -> Option<i32> {
        match self {
            Self::Exited(status) if os::crash_name(status).is_none() => status.code(),
            _ => None,
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Exited(status) => match os::crash_name(status) {
                Some(name) => write!(out, "crashed ({name})"),
                None => write!(out, "exited with code {}", status.code().unwrap_or(-1)),
            },
            Self::Hung(limit) => {
                write!(
                    out,
                    "hung, and was killed after {}",
                    format_ms(limit.as_millis().try_into().unwrap_or(u64::MAX))
                )
            }
            Self::ExitCalled => out.write_str("was ended by a call of `exit`"),
            Self::Interrupted => out.write_str("was interrupted"),
            Self::Unknown => out.write_str("ended"),
        }
    }
}

pub enum Report {
    /// The output up to a mark.
    Output(Segment),
    /// Always the last, and only once the process and its group are gone.
    Ended(Ending, Segment),
}

/// Dropping it kills the process and all that it started.
pub struct Process(Arc<Mutex<Option<os::Group>>>);

fn cannot_start(command: &Command, error: &io::Error) -> Error {
    Error::CannotStart {
        program: command.get_program().into(),
        reason: error.to_string(),
    }
}

impl Process {
    /// Stdout and stderr share one pipe, which keeps their order. Stdin is null, so no prompt can wait.
    pub fn spawn(
        mut command: Command,
        marks: Marks,
        tee: Tee,
        report: impl Fn(Report) + Send + 'static,
    ) -> Result<Self> {
        let (reader, mut writer) = io::pipe()?;
        command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer.try_clone()?);
        let (group, mut child) =
            os::Group::spawn(&mut command).map_err(|error| cannot_start(&command, &error))?;
        let group = Arc::new(Mutex::new(Some(group)));
        let (waiters_handle, end_mark) = (Self(Arc::clone(&group)), format!("\n{}\n", marks.end));
        let waiter = thread::spawn(move || {
            let ending = child.wait().map_or(Ending::Unknown, Ending::Exited);
            drop(waiters_handle);
            // A daemon that left the group may hold the pipe open, so its end cannot be waited for.
            let _ = writer.write_all(end_mark.as_bytes());
            ending
        });
        thread::spawn(move || {
            let last = output::read(reader, &marks, tee, |segment| {
                report(Report::Output(segment))
            });
            report(Report::Ended(
                waiter.join().unwrap_or(Ending::Unknown),
                last,
            ));
        });
        Ok(Self(group))
    }

    /// Leaves the terminal to the process, as a debugger needs.
    pub fn spawn_attached(
        mut command: Command,
        report: impl Fn(Report) + Send + 'static,
    ) -> Result<Self> {
        let mut child = command
            .spawn()
            .map_err(|error| cannot_start(&command, &error))?;
        thread::spawn(move || {
            report(Report::Ended(
                child.wait().map_or(Ending::Unknown, Ending::Exited),
                Segment::default(),
            ))
        });
        Ok(Self(Arc::default()))
    }

    pub fn kill(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

pub fn run_to_end(command: Command, limit: Duration) -> Result<(Ending, String)> {
    let (sender, receiver) = mpsc::channel();
    let process = Process::spawn(command, Marks::new()?, Tee::default(), move |report| {
        if let Report::Ended(ending, output) = report {
            let _ = sender.send((ending, output.text));
        }
    })?;
    Ok(receiver.recv_timeout(limit).unwrap_or_else(|_| {
        process.kill();
        (
            Ending::Hung(limit),
            receiver
                .recv()
                .map(|(_, output)| output)
                .unwrap_or_default(),
        )
    }))
}

/// Text that no test can guess or print by chance.
pub fn random_token() -> io::Result<String> {
    let mut bytes = [0; 12];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hex::encode(bytes))
}
