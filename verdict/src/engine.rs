//! Gathers one engine process's observations into its steps: start-up, each job, and the end.

use std::collections::{BTreeMap, HashSet};
use std::mem::take;
use std::time::Duration;

use gdextest_protocol::attachment::Attachment;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::ids::IdLimits;
use gdextest_protocol::picture::Picture;
use gdextest_protocol::suites::is_frameworks;
use gdextest_protocol::test::Test;
use gdextest_protocol::trace::Trace;
use gdextest_protocol::wire::{AliveAtExit, Finish, Message, Serial, Unusable};

use crate::observation::{Ending, EngineId, Observation, Output};

/// What the engine reported during one job, or during its start-up or shutdown.
#[derive(Default)]
pub struct JobOutput {
    /// The runtime said that it had begun the job.
    pub started: bool,
    pub findings: Vec<Failure>,
    /// Findings from just before the job, when none was running.
    pub outside: Vec<Failure>,
    pub attachments: Vec<Attachment>,
    pub printed: Output,
    /// Somebody read the output. Otherwise `printed` is empty.
    pub was_read: bool,
}

pub enum Step {
    Listed {
        engine_version: String,
        tests: Vec<Test>,
        output: JobOutput,
    },
    /// It will list no tests. `Engine::unusable` says why.
    GaveUp,
    Draws(String),
    Slow(Duration),
    /// The next step with output has the finding too.
    FoundOutside(Failure),
    FoundInHook(Failure),
    Finished(Finish, JobOutput),
    Ended(End),
    NotStarted(Failure),
}

pub struct End {
    pub ending: Ending,
    pub elapsed: Duration,
    pub lifetime: Duration,
    pub output: JobOutput,
}

#[derive(Default)]
pub struct Engine {
    pub id: EngineId,
    pub has_runtime: bool,
    pub ids: IdLimits,
    pub unusable: Option<Unusable>,
    pub runtime_panic: Option<Failure>,
    /// There once the engine has shut its extensions down.
    pub alive_at_exit: Option<Vec<AliveAtExit>>,
    /// Set when we know why it ended, such as after Ctrl-C. Overrides the exit status.
    pub ended_by: Option<Ending>,
    /// The hook that is running after a script's tests.
    pub hook: Option<Failure>,
    reflection_atlases: usize,
    current: JobOutput,
    /// The running job's findings, with the errors and panics that it has not settled yet.
    found: BTreeMap<Serial, Failure>,
    unsettled: BTreeMap<Serial, Failure>,
}

impl Engine {
    pub fn new(id: EngineId) -> Self {
        Self {
            id,
            ..Self::default()
        }
    }

    pub fn observe(&mut self, observation: Observation) -> Option<Step> {
        match observation {
            Observation::Message(message) => self.hear(message),
            Observation::Output(mut output) => {
                output.findings.forgive_atlases(self.reflection_atlases);
                let current = &mut self.current;
                let findings = if current.started {
                    &mut current.findings
                } else {
                    &mut current.outside
                };
                let reports = &mut output.findings.sanitizer_reports;
                // A sanitizer aborts from within the faulty call.
                if let Some(report) = reports.last_mut() {
                    let raw = report.trace.raw.get_or_insert_default();
                    (raw.frames, raw.is_vague) =
                        (output.dump.frames.clone(), report.file.is_empty());
                }
                findings.append(reports);
                (current.printed, current.was_read) = (output, true);
                None
            }
            Observation::Slow(elapsed) => Some(Step::Slow(elapsed)),
            Observation::Ended {
                ending,
                elapsed,
                lifetime,
            } => {
                // The engine says this as `exit` destroys its statics, and on another thread it then hangs.
                let is_exiting = self
                    .current
                    .printed
                    .text
                    .contains("BUG: Unreferenced static string");
                if matches!(ending, Ending::Hung(_)) && is_exiting {
                    self.ended_by.get_or_insert(Ending::ExitCalled);
                    self.current.printed.dump.frames.clear();
                }
                // What went wrong before a death is often its cause.
                for (serial, fault) in take(&mut self.unsettled) {
                    self.found.entry(serial).or_insert(fault);
                }
                Some(Step::Ended(End {
                    ending: self.ended_by.take().unwrap_or(ending),
                    elapsed,
                    lifetime,
                    output: self.take_output(),
                }))
            }
            Observation::NotStarted(reason) => Some(Step::NotStarted(reason)),
        }
    }

    /// With the findings in the order in which they happened.
    fn take_output(&mut self) -> JobOutput {
        let mut output = take(&mut self.current);
        output
            .findings
            .splice(..0, take(&mut self.found).into_values());
        self.unsettled.clear();
        output
    }

    fn hear(&mut self, message: Message) -> Option<Step> {
        let current = &mut self.current;
        match message {
            Message::Hello { .. } => self.has_runtime = true,
            Message::Started => (current.started, self.hook) = (true, None),
            Message::Draws(renderer) => return Some(Step::Draws(renderer)),
            Message::ReflectionAtlas => self.reflection_atlases += 1,
            Message::Attached(attachment) => current.attachments.push(attachment),
            Message::Picture(Picture::LastFrame(_)) => {}
            Message::Picture(Picture::Check(check)) => {
                let unchecked = "nothing has compared this screenshot";
                self.found
                    .insert(check.serial, check.place.saying(unchecked));
            }
            Message::HookBegan(hook) => self.hook = Some(hook),
            Message::InHook(finding) => return Some(Step::FoundInHook(finding)),
            Message::Finding(serial, finding) => drop(self.found.insert(serial, finding)),
            Message::Outside(finding) => {
                if let Some(hook) = &self.hook {
                    let message = format!("in {}: {}", hook.message, finding.message);
                    return Some(Step::FoundInHook(finding.saying(message)));
                }
                current.outside.push(finding.clone());
                return Some(Step::FoundOutside(finding));
            }
            Message::Unsettled(serial, fault) => drop(self.unsettled.insert(serial, fault)),
            Message::Settled(serial) => drop(self.unsettled.remove(&serial)),
            Message::ExitCalled => drop(self.ended_by.get_or_insert(Ending::ExitCalled)),
            Message::RuntimePanicked(panic) => self.runtime_panic = Some(panic),
            Message::Unloaded(alive) | Message::LastLook(alive) => self.alive_at_exit = Some(alive),
            Message::Listed {
                engine_version,
                tests,
                ids,
            } => {
                self.ids = ids;
                return Some(Step::Listed {
                    engine_version,
                    tests,
                    output: self.take_output(),
                });
            }
            Message::Unusable(reason) => {
                self.unusable = Some(reason);
                return Some(Step::GaveUp);
            }
            Message::Finished(finish) => {
                self.ids.include(finish.ids);
                return Some(Step::Finished(finish, self.take_output()));
            }
        }
        None
    }
}

impl JobOutput {
    /// Errors from loading a broken script belong to its entry, and not to the start-up.
    pub fn without_errors_of(mut self, listed: &[Test]) -> Self {
        let broken = listed.iter().filter_map(|test| test.broken.as_ref());
        let logged: HashSet<&String> = broken.flat_map(|broken| &broken.logged).collect();
        let errors = &mut self.printed.findings.errors;
        errors.retain(|error| !logged.contains(&error.message));
        self
    }

    /// A framework that is older than the engine logs errors as it loads, which no user can mend.
    pub fn with_frameworks_errors_as_notes(mut self) -> Self {
        for finding in &mut self.outside {
            // The engine reports a failed load from its own source, and quotes the script.
            let loaded = finding.message.split_once("Failed to load script \"");
            let file = loaded.map_or(&*finding.file, |(_, script)| script);
            if finding.kind == Kind::Error && is_frameworks(file) {
                finding.kind = Kind::Note;
            }
        }
        self
    }

    /// For start-up and shutdown, which begin and end when no Logger can exist. An error that the
    /// Logger did hear keeps the place that it gave.
    pub fn with_printed_errors(mut self) -> Self {
        for error in take(&mut self.printed.findings.errors) {
            let error = error.labelled();
            let mut heard = self.outside.iter();
            if !heard.any(|heard| heard.message == error.message) {
                self.outside.push(error);
            }
        }
        self
    }
}

impl End {
    pub fn kind(&self) -> Kind {
        match self.ending {
            Ending::Exited(_) | Ending::ExitCalled => Kind::Quit,
            Ending::Hung(_) => Kind::Timeout,
            Ending::Interrupted => Kind::Interrupted,
            Ending::Crashed(_) | Ending::Unknown => Kind::Crash,
        }
    }

    /// `when` starts the sentence, as in "during shutdown".
    pub fn failure(&self, when: &str) -> Failure {
        Failure::nowhere(self.kind(), format!("{when}, the engine {}", self.ending))
            .with(self.trace())
    }

    /// Where the process stood as it died, if it could say.
    pub fn trace(&self) -> Trace {
        Trace::of(self.output.printed.dump.frames.clone(), true)
    }
}
