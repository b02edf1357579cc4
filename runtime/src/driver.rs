//! The runtime's main loop: waits until the host is ready, lists the tests, then takes jobs.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::settings::Settings;
use gdextest_protocol::wire::{Job, Message, Tests, Unusable};
use gdextest_verdict::Exit;
use godot::classes::{EditorInterface, Engine};
use godot::init::is_editor_hint;
use godot::prelude::*;

use crate::attempt::{Attempt, AttemptContext, Frame};
use crate::baseline::Baseline;
use crate::engine_abi::{exit, output};
use crate::listing::{self, Listing};
use crate::pending::PendingWork;
use crate::sdk::Sdk;
use crate::watch::Connection;
use crate::{
    census, error_printing, input, link, quit_notice, record, render, scene, shutdown, suites_file,
    test_state,
};

/// Frames for what autoloads and plugins deferred, which belongs to the start-up and not to a test.
const STARTUP_FRAMES: u32 = 2;

struct Driver {
    settings: &'static Settings,
    state: State,
    _connections: Vec<Connection>,
}

enum State {
    Starting { frames_left: u32, since: Instant },
    Running(Box<Run>),
    Quitting,
}

struct Run {
    listing: Listing,
    /// Taken before the first test.
    kept: Option<(Baseline, PendingWork)>,
    attempt: Option<Attempt>,
    frame_length: Duration,
    /// When the latest frame in real time was due.
    paced: Option<Instant>,
}

thread_local! {
    static DRIVER: RefCell<Option<Driver>> = const { RefCell::new(None) };
}

pub fn start() {
    let Some(settings) = link::settings() else {
        return;
    };
    if !render::begin() {
        exit::now(Exit::Error as i32);
    }
    suites_file::check_extensions();
    match link::tests() {
        // These have a main loop of their own, which runs the tests.
        Some(Tests::Program) => return shutdown::inspect(Vec::new()),
        Some(Tests::Framework { .. }) => return census::begin_start_up(),
        _ => {}
    }
    let Some(tree) = scene::find_tree() else {
        let message = "the project's main loop is not a SceneTree";
        record::report(Failure::nowhere(Kind::Environment, message));
        exit::now(Exit::Error as i32);
    };
    error_printing::check_setting();
    input::take_over_pointer();
    census::begin_start_up();
    let connections = vec![
        // The window takes its size from the display as it enters the tree, just before the autoloads do.
        Connection::new(
            Signal::from_object_signal(&scene::root(), "tree_entered"),
            |_| scene::size_window(),
        ),
        Connection::new(Signal::from_object_signal(&tree, "process_frame"), |_| {
            frame()
        }),
        Connection::new(
            Signal::from_object_signal(&scene::root(), "window_input"),
            |arguments| {
                if let Ok(test) = test_state::current() {
                    let events = arguments.iter().flat_map(|event| event.try_to());
                    events.for_each(|event| test.input.observe(event));
                }
            },
        ),
    ];
    let state = State::Starting {
        frames_left: STARTUP_FRAMES,
        since: Instant::now(),
    };
    DRIVER.set(Some(Driver {
        settings,
        state,
        _connections: connections,
    }));
}

pub fn stop() {
    DRIVER.take();
    // Only a test that made the engine quit leaves anything here.
    test_state::end();
}

pub fn frame_ended() {
    if let Ok(test) = test_state::current() {
        test.waits.take_screenshots();
    }
    if test_state::current().is_ok_and(|test| test.expected_quit.get().is_some()) {
        quit_notice::frame_ended(|| turn_of_run(Moment::Quit));
    }
}

/// When, in the engine's frame, the run gets a turn.
#[derive(Clone, Copy)]
enum Moment {
    ProcessFrame,
    AfterProcessFrame,
    Quit,
}

fn turn_of_run(moment: Moment) {
    let Some(mut driver) = DRIVER.take() else {
        return;
    };
    if let State::Running(run) = &mut driver.state
        && !run.turn(driver.settings, moment)
    {
        driver.state = driver.state.quit();
    }
    DRIVER.set(Some(driver));
}

fn frame() {
    quit_notice::frame_began();
    // Missing while a frame is under way: the editor's progress dialog runs frames within frames.
    let Some(mut driver) = DRIVER.take() else {
        return;
    };
    if let State::Starting { frames_left, since } = &mut driver.state {
        let Settings {
            deadlines,
            scan_timeout_ms,
            ..
        } = *driver.settings;
        error_printing::switch_on();
        let is_scanning = editor_is_scanning();
        render::pause_editor(is_scanning);
        if is_scanning {
            std::thread::sleep(Duration::from_millis(1));
            if deadlines && since.elapsed() > Duration::from_millis(scan_timeout_ms) {
                driver.state = give_up(Unusable::ScanTimedOut);
            }
        } else if *frames_left > 0 {
            *frames_left -= 1;
        } else {
            driver.state = Run::list().map_or_else(give_up, |run| State::Running(Box::new(run)));
        }
    }
    DRIVER.set(Some(driver));
    turn_of_run(Moment::ProcessFrame);
}

fn editor_is_scanning() -> bool {
    is_editor_hint()
        && EditorInterface::singleton()
            .get_resource_filesystem()
            .is_none_or(|files| files.is_scanning())
}

fn give_up(reason: Unusable) -> State {
    link::send_now(Message::Unusable(reason));
    State::Quitting.quit()
}

impl State {
    fn quit(self) -> Self {
        let kept = match self {
            Self::Running(run) => run.kept,
            _ => None,
        };
        shutdown::quit(kept.map(|(_, work)| work));
        Self::Quitting
    }
}

impl Run {
    fn list() -> Result<Self, Unusable> {
        let listing = Listing::make()?;
        shutdown::note_sound_at_start();
        scene::leave_first_scene();
        listing::send(listing.tests.clone());
        let engine = Engine::singleton();
        let ticks = u32::try_from(engine.get_physics_ticks_per_second())
            .unwrap_or(1)
            .max(1);
        let frame_length = Duration::from_secs(1) / ticks;
        Ok(Self {
            listing,
            kept: None,
            attempt: None,
            frame_length,
            paced: None,
        })
    }

    /// Gives false when it is time to quit.
    fn turn(&mut self, settings: &Settings, moment: Moment) -> bool {
        loop {
            let index = match &self.attempt {
                Some(attempt) => attempt.index,
                None => match self.next_test() {
                    Some(index) => index,
                    None => return false,
                },
            };
            let take = || {
                let work = PendingWork::of_start_up();
                (Baseline::take(), work)
            };
            let (baseline, work) = self.kept.get_or_insert_with(take);
            let (sdk, index_in_sdk) = self.listing.sdk_of(index);
            let mut context = AttemptContext {
                sdk,
                index_in_sdk,
                test: &self.listing.tests[index],
                settings,
                baseline,
                work,
                frame_length: self.frame_length,
            };
            let attempt = self
                .attempt
                .get_or_insert_with(|| Attempt::begin(index, &context));
            let frame = match moment {
                Moment::ProcessFrame => attempt.frame(&mut context),
                Moment::AfterProcessFrame => {
                    context.work.pause();
                    attempt.clean_up(&mut context);
                    Frame::Continue { real_time: false }
                }
                Moment::Quit => Frame::Finished(attempt.finish_after_quit(&mut context)),
            };
            match frame {
                Frame::Finished(finish) => {
                    if finish.needs_new_process {
                        link::drop_jobs();
                    }
                    link::send(Message::Finished(finish));
                    self.attempt = None;
                }
                Frame::CleanUpLater => {
                    let later = |_: &[&Variant]| turn_of_run(Moment::AfterProcessFrame);
                    Callable::from_fn("gdextest", later).call_deferred(&[]);
                    return true;
                }
                Frame::Continue { real_time } => {
                    self.paced = real_time.then(|| self.wait_out_frame());
                    return true;
                }
            }
        }
    }

    /// Runs the jobs that are no tests on the way.
    fn next_test(&self) -> Option<usize> {
        loop {
            let is_before = match link::next_job() {
                Job::Quit | Job::Scripts(_) => return None,
                Job::Inspect { free } => {
                    shutdown::inspect(free);
                    continue;
                }
                Job::Test(index) => {
                    output::keep_for_tests();
                    link::send_now(Message::Started);
                    return Some(index);
                }
                job => job == Job::BeforeRun,
            };
            link::send_now(Message::Started);
            test_state::begin();
            if is_before {
                self.listing.sdks().for_each(Sdk::before_run);
            } else {
                self.listing.sdks().rev().for_each(Sdk::after_run);
            }
            error_printing::switch_on();
            link::send(Message::Finished(test_state::end()));
        }
    }

    /// `--fixed-fps` never sleeps, so real time is kept here. Late frames are not made up for.
    fn wait_out_frame(&self) -> Instant {
        let now = Instant::now();
        let due = (self.paced.unwrap_or(now) + self.frame_length).max(now);
        std::thread::sleep(due - now);
        due
    }
}
