//! One engine process, watched from outside. It puts what the process says and what it prints into
//! one order, and keeps its deadline.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use gdextest_protocol::picture::{Picture, RawImage};
use gdextest_protocol::program::{OutputCheck, WantedOutput};
use gdextest_protocol::settings::Settings;
use gdextest_protocol::wire::{self, Job, LAUNCH_VARIABLE, Launch, Message, Tests};
use gdextest_verdict::{Ending, Observation, Output};

use crate::connection::{Connection, Heard};
use crate::crash::explain_crash;
use crate::output::{Marks, Tee};
use crate::process::{CannotStart, Process, Report};

/// After the process is gone, only something that it forked can keep its socket open.
const CLOSE_LIMIT: Duration = Duration::from_secs(2);
/// After a pause of our own, as under Ctrl-Z, an answer that is already on its way gets this long.
const LAST_CHANCE: Duration = Duration::from_millis(50);

/// A process that hangs gets this long to say where.
const STACK_LIMIT: Duration = Duration::from_secs(1);

/// What all engine processes of a run have in common.
pub struct EngineSetup {
    pub settings: Settings,
    pub tee: Tee,
}

type OnEnd = Box<dyn FnOnce(&Ending) + Send>;
type LastFrame = Box<dyn FnOnce() -> Option<RawImage> + Send>;

pub struct EngineCommand {
    pub command: Command,
    pub tests: Tests,
    /// The process's own folder.
    pub home: PathBuf,
    /// `None` is for a headless process.
    pub rendering_method: Option<String>,
    /// Reads the screen after the process has ended in a test, when the runtime can no longer.
    pub last_frame: Option<LastFrame>,
    /// For a program: what it must print, and must not.
    pub wanted_output: WantedOutput,
    /// It runs under a debugger, which gets the terminal. Such a process has no deadlines.
    pub is_debugged: bool,
    /// Called if the process ends by itself, and otherwise only dropped. Either way the process is gone.
    pub on_end: OnEnd,
}

/// From the threads that read the socket and the pipe. Either may be ahead of the other.
pub enum Input {
    Heard(Heard),
    Process(Report),
}

struct Deadline {
    since: Instant,
    limit: Duration,
    slow_after: Option<Duration>,
    missed_at: Option<Instant>,
}

pub struct Engine {
    // First, so that the process is gone before `on_end` is dropped.
    process: Process,
    on_end: Option<OnEnd>,
    last_frame: Option<LastFrame>,
    /// It is a program, or a job is under way.
    is_testing: bool,
    connection: Connection,
    writer: Option<TcpStream>,
    /// It was a spare, and is to be told to go on as soon as it connects.
    is_needed: bool,
    is_debugged: bool,
    messages: VecDeque<Message>,
    outputs: VecDeque<Output>,
    /// The first of `messages` ends a job, and that job's output has been handed on.
    output_given: bool,
    closed: bool,
    ended: Option<(Ending, Instant)>,
    started: Instant,
    deadline: Deadline,
    /// When it was found to hang.
    hung: Option<Instant>,
}

impl Engine {
    pub fn start(
        mut launch: EngineCommand,
        setup: &EngineSetup,
        is_spare: bool,
        input: impl Fn(Input) + Clone + Send + 'static,
    ) -> Result<Self, CannotStart> {
        let (process, connection) = spawn(&mut launch, setup, is_spare, input)
            .map_err(|error| CannotStart::new(&launch.command, &error))?;
        Ok(Self {
            process,
            on_end: Some(launch.on_end),
            last_frame: launch.last_frame,
            is_testing: matches!(launch.tests, Tests::Program),
            connection,
            writer: None,
            is_needed: false,
            is_debugged: launch.is_debugged,
            messages: VecDeque::new(),
            outputs: VecDeque::new(),
            output_given: false,
            closed: false,
            ended: None,
            started: Instant::now(),
            deadline: Deadline::new(Duration::MAX, None),
            hung: None,
        })
    }

    /// The runtime is reading whenever it has no job left. If it died instead, its end says so.
    pub fn send(&mut self, jobs: &[Job]) {
        let mut line = Vec::new();
        if let (Some(writer), Ok(())) = (&mut self.writer, wire::write(&mut line, &jobs)) {
            let _ = writer.write_all(&line);
        }
    }

    /// Lets a spare go on with its start-up.
    pub fn release(&mut self) {
        (self.is_needed, self.started) = (true, Instant::now());
        self.send(&[]);
    }

    pub fn watch(&mut self, limit: Duration, slow_after: Option<Duration>) {
        self.deadline = Deadline::new(limit, slow_after);
    }

    pub fn kill(&self) {
        self.process.kill();
    }

    pub fn receive(&mut self, input: Input) {
        match input {
            Input::Heard(Heard::Connected(writer, hello)) => {
                self.writer = Some(writer);
                self.messages.push_back(hello);
                if self.is_needed {
                    self.send(&[]);
                }
            }
            Input::Heard(Heard::Message(message)) => self.messages.push_back(message),
            Input::Heard(Heard::Closed) => self.closed = true,
            Input::Process(Report::Output(output)) => self.outputs.push_back(output),
            Input::Process(Report::Ended(mut ending, last)) => {
                if let (Ending::Crashed(name), Some(last), Some(_)) =
                    (&mut ending, &last, &self.writer)
                {
                    explain_crash(name, &last.dump);
                }
                self.outputs.extend(last);
                self.ended = Some((ending, Instant::now()));
                self.connection.stop_waiting();
            }
        }
    }

    /// `now` is the time up to which all inputs have been received. Gives a notice that a job is slow.
    pub fn check_deadline(&mut self, now: Instant) -> Option<Observation> {
        if self.hung.is_some_and(|since| now > since + STACK_LIMIT) {
            self.process.kill();
        }
        if self.is_debugged || self.hung.is_some() || self.ended.is_some() {
            return None;
        }
        let deadline = &mut self.deadline;
        let elapsed = now.saturating_duration_since(deadline.since);
        if elapsed > deadline.limit {
            let missed_at = *deadline.missed_at.get_or_insert_with(Instant::now);
            if now > missed_at + LAST_CHANCE {
                self.hung = Some(Instant::now());
                if !self.process.ask_for_stack() {
                    self.process.kill();
                }
            }
        }
        let due = deadline.slow_after.filter(|&due| elapsed >= due)?;
        deadline.slow_after = due.checked_mul(2);
        Some(Observation::Slow(due))
    }

    /// After `Observation::Ended` there is no more.
    pub fn next_observation(&mut self) -> Option<Observation> {
        if let Some(message) = self.messages.front() {
            if message.ends_output() && !self.is_debugged && !self.output_given {
                let lost = || self.ended.as_ref().map(|_| Output::default());
                let output = self.outputs.pop_front().or_else(lost)?;
                self.output_given = true;
                return Some(Observation::Output(output));
            }
            self.output_given = false;
            match message {
                Message::Started => self.is_testing = true,
                Message::Finished(_) => self.is_testing = false,
                _ => {}
            }
            return self.messages.pop_front().map(Observation::Message);
        }
        let (ending, since) = self.ended.as_ref()?;
        if !self.closed && since.elapsed() < CLOSE_LIMIT {
            return None;
        }
        // A process that dies between a mark and its message leaves more than one part.
        if let Some(output) = self.outputs.drain(..).reduce(Output::followed_by) {
            return Some(Observation::Output(output));
        }
        let read_screen = self.last_frame.take().filter(|_| self.is_testing);
        if let Some(frame) = read_screen.and_then(|read| read()) {
            return Some(Observation::Message(Message::Picture(Picture::LastFrame(
                frame,
            ))));
        }
        self.on_end.take()?(ending);
        Some(Observation::Ended {
            ending: if self.hung.is_some() {
                Ending::Hung(self.deadline.limit)
            } else {
                ending.clone()
            },
            elapsed: self.deadline.since.elapsed(),
            lifetime: self.started.elapsed(),
        })
    }
}

impl Deadline {
    fn new(limit: Duration, slow_after: Option<Duration>) -> Self {
        Self {
            since: Instant::now(),
            limit,
            slow_after,
            missed_at: None,
        }
    }
}

fn spawn(
    launch: &mut EngineCommand,
    setup: &EngineSetup,
    is_spare: bool,
    input: impl Fn(Input) + Clone + Send + 'static,
) -> io::Result<(Process, Connection)> {
    let heard = input.clone();
    let connection = Connection::listen(move |what| heard(Input::Heard(what)))?;
    let marks = Marks::new()?;
    let for_runtime = Launch {
        port: connection.port(),
        token: connection.token.clone(),
        marks: (!launch.is_debugged).then(|| marks.of_runtime.clone()),
        tests: launch.tests.clone(),
        home: launch.home.clone(),
        is_spare,
        rendering_method: launch.rendering_method.clone(),
        settings: Settings {
            deadlines: !launch.is_debugged,
            ..setup.settings.clone()
        },
    };
    let command = &mut launch.command;
    command.env(LAUNCH_VARIABLE, serde_json::to_string(&for_runtime)?);
    let report = move |what| input(Input::Process(what));
    let process = if launch.is_debugged {
        Process::spawn_attached(command, report)?
    } else {
        let wanted =
            Some(&launch.wanted_output).filter(|wanted| **wanted != WantedOutput::default());
        let check = wanted.map(OutputCheck::new);
        Process::spawn(command, marks, setup.tee.clone(), check, report)?
    };
    Ok((process, connection))
}
