//! One engine process, watched from outside: what it says, what it prints, and its deadlines.

use std::collections::VecDeque;
use std::io::Write;
use std::net::TcpStream;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use gdextest_protocol::results::Failure;
use gdextest_protocol::test::Test;
use gdextest_protocol::wire::{
    self, Finish, Job, LAUNCH_VARIABLE, Launch, Message, Remains, Unusable,
};
use tempfile::TempDir;

use super::connection::{Connection, Heard};
use super::launch::Launcher;
use crate::config::Host;
use crate::process::output::{Marks, Segment};
use crate::process::{Ending, Process, Report};
use crate::{Result, interrupt};

/// How often a waiting supervisor looks for Ctrl-C and slow tests.
const TICK: Duration = Duration::from_millis(50);
/// After the process is gone, only something that it forked can keep its socket open.
const CLOSE_LIMIT: Duration = Duration::from_secs(2);
const REMEMBERED_PANICS: usize = 3;

enum Input {
    Heard(Heard),
    Process(Report),
}

pub struct Session {
    pub host: Host,
    /// The runtime was loaded.
    pub connected: bool,
    /// There once the engine has shut its extensions down.
    pub remains: Option<Remains>,
    /// Known better than its exit status says.
    ended_by: Option<Ending>,
    process: Process,
    connection: Connection,
    inbox: Receiver<Input>,
    writer: Option<TcpStream>,
    /// The socket and the pipe run side by side, so either may be ahead.
    messages: VecDeque<Message>,
    segments: VecDeque<Segment>,
    closed: bool,
    ended: Option<(Ending, Instant)>,
    has_deadlines: bool,
    captures_output: bool,
    pub home: TempDir,
}

/// What happened from one end to the next.
#[derive(Default)]
pub struct Stretch {
    pub started: bool,
    pub failures: Vec<Failure>,
    pub warnings: Vec<Failure>,
    /// The latest panics, which explain an abort.
    pub panics: VecDeque<Failure>,
    pub output: Segment,
    pub elapsed: Duration,
}

pub enum End {
    Listed {
        engine_version: String,
        tests: Vec<Test>,
    },
    Unusable(Unusable),
    Finished(Finish),
    Dead(Ending),
}

impl Session {
    pub fn launch(launcher: &Launcher, host: Host) -> Result<Self> {
        let (sender, inbox) = mpsc::channel();
        let heard = sender.clone();
        let connection = Connection::listen(move |what| drop(heard.send(Input::Heard(what))))?;
        let report = move |what| drop(sender.send(Input::Process(what)));
        let (marks, captures_output) = (Marks::new()?, launcher.debugger.is_none());
        let launch = Launch {
            port: connection.port(),
            token: connection.token.clone(),
            output_mark: captures_output.then(|| marks.piece.clone()),
            manifest: launcher.manifest.clone(),
            settings: launcher.settings.clone(),
        };
        let mut command = launcher.command(host);
        let home = launcher.environment.apply(&mut command)?;
        if host == Host::Editor {
            launcher.environment.lend_editor_docs(home.path())?;
        }
        command.env(
            LAUNCH_VARIABLE,
            serde_json::to_string(&launch).map_err(std::io::Error::from)?,
        );
        let process = if captures_output {
            Process::spawn(command, marks, launcher.tee.clone(), report)?
        } else {
            // The debugger needs its terminal and the user's own settings. `user://` stays private.
            command.envs(
                ["TERM", "HOME", "XDG_CONFIG_HOME"]
                    .into_iter()
                    .filter_map(|name| Some((name, std::env::var_os(name)?))),
            );
            Process::spawn_attached(command, report)?
        };
        Ok(Self {
            host,
            connected: false,
            remains: None,
            ended_by: None,
            process,
            connection,
            inbox,
            writer: None,
            messages: VecDeque::new(),
            segments: VecDeque::new(),
            closed: false,
            ended: None,
            has_deadlines: launcher.settings.deadlines,
            captures_output,
            home,
        })
    }

    /// The runtime is reading whenever it has no job left. If it died instead, `wait` says so.
    pub fn send(&mut self, jobs: &[Job]) {
        let mut line = Vec::new();
        if let (Some(writer), Ok(())) = (&mut self.writer, wire::write(&mut line, &jobs)) {
            let _ = writer.write_all(&line);
        }
    }

    /// Waits for the list, the end of a job or the end of the process. Past the limit, it kills the process.
    pub fn wait(&mut self, limit: Duration, mut on_tick: impl FnMut(Duration)) -> (Stretch, End) {
        let began = Instant::now();
        let mut stretch = Stretch::default();
        let mut end = None;
        let end = loop {
            while end.is_none()
                && let Some(message) = self.messages.pop_front()
            {
                end = self.absorb(message, &mut stretch);
            }
            let has_output = !self.segments.is_empty() || !self.captures_output;
            match end.take_if(|end| has_output || matches!(end, End::Unusable(_))) {
                Some(End::Unusable(reason)) => {
                    self.kill(&mut stretch);
                    break End::Unusable(reason);
                }
                Some(end) => {
                    stretch.output = self.segments.pop_front().unwrap_or_default();
                    break end;
                }
                None => {}
            }
            if let Some(ending) = self.is_over() {
                self.kill(&mut stretch);
                break End::Dead(self.ended_by.unwrap_or(ending));
            }
            if !self.receive() {
                on_tick(began.elapsed());
            }
            if interrupt::requested() && self.ended.is_none() {
                // What it finished before this is still read.
                self.process.kill();
                self.ended_by = Some(Ending::Interrupted);
            }
            let overdue = self.has_deadlines && self.ended.is_none() && began.elapsed() > limit;
            // After a pause of our own, as under Ctrl-Z, the answer may already be waiting.
            if overdue && !self.catch_up() {
                self.kill(&mut stretch);
                break End::Dead(Ending::Hung(limit));
            }
        };
        stretch.elapsed = began.elapsed();
        (stretch, end)
    }

    fn absorb(&mut self, message: Message, stretch: &mut Stretch) -> Option<End> {
        match message {
            Message::Hello { .. } => {}
            Message::Started(_) => stretch.started = true,
            Message::Failure(failure) => stretch.failures.push(failure),
            Message::Warning(warning) => stretch.warnings.push(warning),
            Message::Panicking(panic) => {
                if stretch.panics.len() == REMEMBERED_PANICS {
                    stretch.panics.pop_front();
                }
                stretch.panics.push_back(panic);
            }
            Message::ExitCalled => self.ended_by = Some(Ending::ExitCalled),
            Message::Unloaded(remains) => self.remains = Some(remains),
            Message::Listed {
                engine_version,
                tests,
            } => {
                return Some(End::Listed {
                    engine_version,
                    tests,
                });
            }
            Message::Unusable(reason) => return Some(End::Unusable(reason)),
            Message::Finished(finish) => return Some(End::Finished(finish)),
        }
        None
    }

    /// Gives false when nothing came within a tick.
    fn receive(&mut self) -> bool {
        let Ok(input) = self.inbox.recv_timeout(TICK) else {
            return false;
        };
        match input {
            Input::Heard(Heard::Connected(writer)) => {
                (self.writer, self.connected) = (Some(writer), true)
            }
            Input::Heard(Heard::Message(message)) => self.messages.push_back(message),
            Input::Heard(Heard::Closed) => self.closed = true,
            Input::Process(Report::Output(segment)) => self.segments.push_back(segment),
            Input::Process(Report::Ended(ending, last)) => {
                self.segments.push_back(last);
                self.ended = Some((ending, Instant::now()));
                self.connection.stop_waiting();
            }
        }
        true
    }

    /// Reads for one more tick, and says whether the stretch has ended after all.
    fn catch_up(&mut self) -> bool {
        let began = Instant::now();
        while began.elapsed() < TICK && self.receive() {}
        let ends =
            |message: &Message| matches!(message, Message::Finished(_) | Message::Listed { .. });
        self.ended.is_some() || (!self.segments.is_empty() && self.messages.iter().any(ends))
    }

    fn is_over(&self) -> Option<Ending> {
        let (ending, since) = self.ended?;
        (self.closed || since.elapsed() > CLOSE_LIMIT).then_some(ending)
    }

    /// Ends the process, and adds what it still had to say of this stretch.
    fn kill(&mut self, stretch: &mut Stretch) {
        self.process.kill();
        let began = Instant::now();
        while self.is_over().is_none() && began.elapsed() < 2 * CLOSE_LIMIT {
            self.receive();
        }
        while let Some(message) = self.messages.pop_front()
            && self.absorb(message, stretch).is_none()
        {}
        self.messages.clear();
        stretch.output = self.segments.pop_front().unwrap_or_default();
    }
}

impl Drop for Session {
    /// Waits for the process, so that its folders can be removed or used again.
    fn drop(&mut self) {
        if self.ended.is_none() {
            self.kill(&mut Stretch::default());
        }
    }
}
