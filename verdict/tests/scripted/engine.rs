//! One scripted process. It says and prints what the real runtime and engine would.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::ids::IdLimits;
use gdextest_protocol::settings::HostKind;
use gdextest_protocol::test::{Isolate, Runner};
use gdextest_protocol::wire::{AliveAtExit, Finish, Job, Message, ObjectSort};
use gdextest_verdict::{Ending, Observation, Output, Task};

use crate::script::{Fault, Memory, Moment, Script, Scripted, When};

/// What really happened in a run, as against what the verdict made of it.
#[derive(Debug, Default)]
pub struct History {
    /// For each test, the fault of each attempt.
    pub attempts: Vec<Vec<Option<Fault>>>,
    pub outside: Vec<(Moment, Fault)>,
    pub lost_stderr: bool,
    pub processes: usize,
}

#[derive(Default)]
pub struct Engine {
    id: usize,
    pub jobs: VecDeque<Job>,
    pub said: VecDeque<Observation>,
    /// The test that it was last given, until its next job.
    pub running: Option<usize>,
    is_dead: bool,
    /// The test of each attempt.
    attempts: Vec<usize>,
    printed: Output,
    frees_startup_node: bool,
    leaked: Vec<(Option<usize>, &'static str)>,
    rids: usize,
    cache_made_by: Option<usize>,
    is_cache_held: bool,
    in_autoload: Vec<usize>,
}

impl Engine {
    pub fn start(id: usize, task: Task, script: &Script, history: &mut History) -> Self {
        let mut engine = Self {
            id,
            ..Self::default()
        };
        history.processes += 1;
        engine.say(Message::Hello {
            token: String::new(),
        });
        engine.pass(Moment::Startup, script, history);
        let listed = match task {
            Task::List(host) if host.kind == HostKind::Gut => Some(Runner::Gut),
            Task::List(host) if host.kind == HostKind::GdUnit4 => Some(Runner::GdUnit4),
            Task::Run(host) if host.is_framework() => None,
            _ => Some(Runner::Sdk),
        };
        let tests = script.tests.iter().map(|one| one.test.clone());
        engine.say(Message::Listed {
            engine_version: "4.5".to_owned(),
            tests: tests.filter(|test| Some(test.runner) == listed).collect(),
            ids: IdLimits::default(),
        });
        engine
    }

    pub fn kill(&mut self) {
        self.end(Ending::Crashed("SIGKILL".to_owned()));
    }

    fn say(&mut self, message: Message) {
        if !self.is_dead {
            if message.ends_output() {
                self.hand_over_output();
            }
            self.said.push_back(Observation::Message(message));
        }
    }

    fn hand_over_output(&mut self) {
        let printed = std::mem::take(&mut self.printed);
        self.said.push_back(Observation::Output(printed));
    }

    fn end(&mut self, ending: Ending) {
        if !std::mem::replace(&mut self.is_dead, true) {
            self.hand_over_output();
            self.said.push_back(Observation::Ended {
                ending,
                elapsed: Duration::ZERO,
                lifetime: Duration::from_millis(200),
            });
        }
    }

    fn commit(&mut self, fault: Fault, wrap: fn(Failure) -> Message) {
        let finding = |kind| Failure::nowhere(kind, format!("{fault:?}"));
        let printed = &mut self.printed.findings;
        match fault {
            Fault::Check => self.say(wrap(finding(Kind::Check))),
            Fault::Error => self.say(wrap(finding(Kind::Error))),
            Fault::Panic => self.say(wrap(finding(Kind::Panic))),
            Fault::PrintedError => printed.errors.push(finding(Kind::Error)),
            Fault::Sanitizer => printed.sanitizer_reports.push(finding(Kind::Sanitizer)),
            Fault::Crash => self.end(Ending::Crashed("SIGSEGV".to_owned())),
            Fault::Hang => self.end(Ending::Hung(Duration::from_secs(1))),
            Fault::Quit => {
                self.say(Message::Unloaded(Vec::new()));
                self.end(Ending::Exited(0));
            }
            Fault::Exit => {
                self.say(Message::ExitCalled);
                self.end(Ending::Exited(0));
            }
            Fault::RuntimePanic => {
                self.say(Message::RuntimePanicked(finding(Kind::Internal)));
                self.end(Ending::Exited(2));
            }
        }
    }

    fn pass(&mut self, now: Moment, script: &Script, history: &mut History) {
        for &(moment, fault, only) in &script.outside {
            if moment == now && only.is_none_or(|id| id == self.id) && !self.is_dead {
                // The verdict puts what goes wrong after we free objects down to that.
                if !(self.frees_startup_node && now == Moment::Shutdown) {
                    history.outside.push((moment, fault));
                }
                match now {
                    Moment::BeforeRun | Moment::AfterRun => self.commit(fault, in_job),
                    _ => self.commit(fault, Message::Outside),
                }
            }
        }
    }

    pub fn do_next_job(&mut self, script: &Script, history: &mut History) {
        let Some(job) = self.jobs.pop_front() else {
            return;
        };
        self.running = None;
        let moment = match job {
            Job::Test(index) => return self.attempt(index, script, history),
            Job::Scripts(tests) => {
                for test in tests.iter().rev() {
                    let index = script.tests.iter().position(|one| one.test == *test);
                    self.jobs.push_front(Job::Test(index.unwrap()));
                }
                return;
            }
            Job::Inspect { free } => return self.frees_startup_node = !free.is_empty(),
            Job::Quit => return self.quit(script, history),
            Job::BeforeRun => Moment::BeforeRun,
            Job::AfterRun => Moment::AfterRun,
        };
        self.say(Message::Started);
        self.pass(moment, script, history);
        self.say(Message::Finished(Finish::default()));
    }

    fn attempt(&mut self, index: usize, script: &Script, history: &mut History) {
        let (scripted, me) = (&script.tests[index], self.attempts.len());
        self.pass(Moment::BeforeTest(me), script, history);
        if self.is_dead {
            return;
        }
        self.running = Some(index);
        for &other in &self.attempts {
            let pair = [&script.tests[other], scripted];
            let is_apart = |one: &&Scripted| one.test.isolate == Some(Isolate::Test);
            let isolates_suite = |one: &Scripted| {
                one.test.isolate == Some(Isolate::Suite)
                    && pair
                        .iter()
                        .filter(|of| of.test.suite == one.test.suite)
                        .count()
                        == 1
            };
            assert_eq!(pair[0].test.runner, scripted.test.runner);
            assert!(!pair[0].spoils_process && !pair.iter().any(is_apart));
            assert!(!script.tests.iter().any(isolates_suite));
        }
        self.say(Message::Started);
        let earlier = history.attempts[index].len() as u32;
        let fault = scripted.fault.filter(|(_, when)| match when {
            When::Always => true,
            When::First(count) => earlier < *count,
            When::Later => earlier > 0,
            When::After(other) => *other != index && self.attempts.contains(other),
        });
        self.attempts.push(index);
        let fault = fault.map(|(fault, _)| fault);
        history.attempts[index].push(fault);
        let mut made = self.leaked.len() + self.in_autoload.len();
        made += usize::from(self.cache_made_by.is_some());
        if fault == Some(Fault::Check) && scripted.fails_untidily {
            for memory in [Memory::Node, Memory::Rid, Memory::HoldsCache] {
                self.act(memory, me);
            }
        } else {
            self.act(scripted.memory, me);
        }
        if let Some(fault) = fault {
            self.commit(fault, in_job);
        }
        let alive = self.leaked.len() + self.in_autoload.len();
        if scripted.spoils_process {
            self.jobs.clear();
        }
        self.say(Message::Finished(Finish {
            needs_new_process: scripted.spoils_process,
            skipped: scripted.skips.then(String::new),
            left_objects: alive + usize::from(self.cache_made_by.is_some()) > made,
            ..Finish::default()
        }));
    }

    fn act(&mut self, memory: Memory, attempt: usize) {
        match memory {
            Memory::Nothing => {}
            Memory::FillsAutoload => self.in_autoload.push(attempt),
            Memory::Node => self.leaked.push((Some(attempt), "Node")),
            Memory::Cycle => self.leaked.push((Some(attempt), "RefCounted")),
            Memory::Rid => self.rids += 1,
            Memory::UsesCache | Memory::HoldsCache => {
                self.cache_made_by.get_or_insert(attempt);
                self.is_cache_held |= memory == Memory::HoldsCache;
            }
        }
    }

    fn quit(&mut self, script: &Script, history: &mut History) {
        self.pass(Moment::Shutdown, script, history);
        if self.is_dead {
            return;
        }
        if script.startup_leaks_node && !self.frees_startup_node {
            let held = self.in_autoload.iter().map(|&at| (Some(at), "Resource"));
            self.leaked.extend(held.chain([(None, "Node")]));
        }
        if self.is_cache_held {
            self.leaked.push((self.cache_made_by, "Resource"));
        }
        self.rids += usize::from(script.startup_leaks_rid);
        let alive = |&(made_by, class): &(_, &str)| AliveAtExit {
            sort: ObjectSort {
                made_by,
                is_held: class != "Node",
                class: Some(class.to_owned()),
                ..ObjectSort::default()
            },
            count: 1,
        };
        self.say(Message::Unloaded(self.leaked.iter().map(alive).collect()));
        if script.loses_stderr == Some(self.id) {
            history.lost_stderr = true;
        } else {
            self.printed.has_stderr = true;
            self.printed.findings.objects_leaked = !self.leaked.is_empty();
            let rids = (self.rids > 0).then(|| ("Body".to_owned(), self.rids));
            self.printed.findings.leaked_rids.extend(rids);
        }
        self.end(Ending::Exited(0));
    }
}

fn in_job(finding: Failure) -> Message {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    Message::Finding(SERIAL.fetch_add(1, Ordering::Relaxed), finding)
}
