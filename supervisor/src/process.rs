//! Child processes that cannot outlive us, with their output read as it comes.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gdextest_protocol::program::OutputCheck;
use gdextest_verdict::{Ending, Output};

use crate::os;
use crate::output::{self, Marks, Tee};

#[derive(Debug, thiserror::Error)]
#[error("cannot start {}: {reason}", program.display())]
pub struct CannotStart {
    pub program: PathBuf,
    pub reason: String,
}

impl CannotStart {
    pub fn new(command: &Command, reason: &io::Error) -> Self {
        Self {
            program: command.get_program().into(),
            reason: reason.to_string(),
        }
    }
}

pub enum Report {
    /// The output up to a mark.
    Output(Output),
    /// Always the last, and only once the process and its group are gone. It has the rest of the
    /// output, if that was read.
    Ended(Ending, Option<Output>),
}

type SharedGroup = Arc<Mutex<Option<os::Group>>>;

/// Dropping it kills the process and all that it started, and waits until they are gone.
#[derive(Default)]
pub struct Process {
    group: SharedGroup,
    reader: Option<JoinHandle<()>>,
}

fn kill(group: &SharedGroup) {
    group.lock().unwrap_or_else(PoisonError::into_inner).take();
}

fn wait(child: &mut Child) -> Ending {
    let Ok(status) = child.wait() else {
        return Ending::Unknown;
    };
    os::crash_name(status)
        .map(Ending::Crashed)
        .or(status.code().map(Ending::Exited))
        .unwrap_or(Ending::Unknown)
}

impl Process {
    /// Stdout and stderr share one pipe, which keeps their order. Stdin is null, so no prompt can wait.
    pub fn spawn(
        command: &mut Command,
        marks: Marks,
        tee: Tee,
        check: Option<OutputCheck>,
        report: impl Fn(Report) + Send + 'static,
    ) -> io::Result<Self> {
        let (pipe, mut writer) = io::pipe()?;
        command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer.try_clone()?);
        let (group, mut child) = os::Group::spawn(command)?;
        let group = Arc::new(Mutex::new(Some(group)));
        let (waiters_group, end_mark) = (Arc::clone(&group), format!("\n{}\n", marks.end));
        let waiter = thread::spawn(move || {
            let ending = wait(&mut child);
            kill(&waiters_group);
            // A daemon that left the group may hold the pipe open, so its end cannot be waited for.
            // The process may also have made the pipe non-blocking, for us too.
            while writer
                .write_all(end_mark.as_bytes())
                .is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
            {
                thread::sleep(Duration::from_millis(1));
            }
            ending
        });
        let reader = thread::spawn(move || {
            let last = output::read(pipe, &marks, tee, check, |output| {
                report(Report::Output(output))
            });
            let ending = waiter.join().unwrap_or(Ending::Unknown);
            report(Report::Ended(ending, Some(last)));
        });
        Ok(Self {
            group,
            reader: Some(reader),
        })
    }

    /// Leaves the terminal to the process, as a debugger needs. It cannot be killed.
    pub fn spawn_attached(
        command: &mut Command,
        report: impl Fn(Report) + Send + 'static,
    ) -> io::Result<Self> {
        let mut child = command.spawn()?;
        thread::spawn(move || report(Report::Ended(wait(&mut child), None)));
        Ok(Self::default())
    }

    /// Has the runtime print where its main thread stands, and end the process. It may not manage to.
    pub fn ask_for_stack(&self) -> bool {
        let group = self.group.lock().unwrap_or_else(PoisonError::into_inner);
        group.as_ref().is_some_and(os::Group::ask_for_stack)
    }

    pub fn kill(&self) {
        kill(&self.group);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        self.reader.take().map(JoinHandle::join);
    }
}

/// Runs a program that has no runtime to talk to, and kills it past the limit.
pub fn run_to_end(mut command: Command, limit: Duration) -> Result<(Ending, Output), CannotStart> {
    let (sender, receiver) = mpsc::channel();
    let report = move |report| {
        if let Report::Ended(ending, output) = report {
            let _ = sender.send((ending, output.unwrap_or_default()));
        }
    };
    let process = Marks::new()
        .and_then(|marks| Process::spawn(&mut command, marks, Tee::default(), None, report))
        .map_err(|error| CannotStart::new(&command, &error))?;
    Ok(receiver.recv_timeout(limit).unwrap_or_else(|_| {
        process.kill();
        let output = receiver.recv().map(|(_, output)| output);
        (Ending::Hung(limit), output.unwrap_or_default())
    }))
}
