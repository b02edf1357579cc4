//! One attempt at one test, from its first line to the last check, a frame at a time.

use std::rc::Rc;
use std::time::{Duration, Instant};

use gdextest_abi::{Step, Suite};
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::settings::{Level, Settings};
use gdextest_protocol::test::Test;
use gdextest_protocol::text::format_ms;
use gdextest_protocol::wire::Finish;
use godot::classes::{Engine, Node};
use godot::obj::Singleton;

use crate::baseline::Baseline;
use crate::test_state::{self, TestState};
use crate::waits::Pending;
use crate::{census, error_printing, objects, record, scene};

/// What an attempt works with, besides its own state.
pub struct AttemptContext<'a> {
    pub suite: &'static Suite,
    pub test: &'a Test,
    pub settings: &'a Settings,
    pub baseline: &'a mut Baseline,
}

enum Phase {
    Body,
    /// A frame passes after the teardowns, so that what the test deferred or queued is still its own.
    Settling,
    /// One more passes when nodes had to be freed after that.
    Swept,
}

pub struct Attempt {
    pub index: usize,
    state: Rc<TestState>,
    phase: Phase,
    started: Instant,
    last_progress: Instant,
    /// The engine's count of physics steps, less its count of frames. It stays put while each frame has one step.
    step_offset: u64,
    /// Frames still to pass before the time step is as every test finds it.
    unsteady_frames: u32,
    has_silenced_errors: bool,
}

/// The engine smooths its time step over the last 12 frames, so a changed tick rate lingers.
const FRAMES_TO_STEADY: u32 = 30;
const STEADY_LIMIT: Duration = Duration::from_millis(200);

fn step_offset() -> u64 {
    let engine = Engine::singleton();
    engine
        .get_physics_frames()
        .wrapping_sub(engine.get_process_frames())
}

pub enum Frame {
    Continue { real_time: bool },
    Finished(Finish),
}

impl Attempt {
    pub fn begin(index: usize, context: &AttemptContext) -> Self {
        let state = test_state::begin();
        context.baseline.renew_worlds();
        godot::global::seed(context.test.seed(context.settings.seed));
        census::begin_attempt();
        if !godot::init::is_editor_hint() {
            scene::load_blank();
        }
        (context.suite.select)(index);
        let now = Instant::now();
        Self {
            index,
            state,
            phase: Phase::Body,
            started: now,
            last_progress: now,
            step_offset: step_offset(),
            unsteady_frames: 0,
            has_silenced_errors: false,
        }
    }

    pub fn frame(&mut self, context: &mut AttemptContext) -> Frame {
        self.state.waits.advance();
        self.unsteady_frames = self.unsteady_frames.saturating_sub(1);
        if context.settings.fixed_step
            && std::mem::replace(&mut self.step_offset, step_offset()) != self.step_offset
        {
            self.unsteady_frames = FRAMES_TO_STEADY;
        }
        match self.phase {
            Phase::Body => {
                if let Some(real_time) = self.resume(context) {
                    return Frame::Continue { real_time };
                }
                self.tear_down(context);
                (self.phase, self.last_progress) = (Phase::Settling, Instant::now());
            }
            Phase::Settling if sweep(&self.state, context) => self.phase = Phase::Swept,
            // Bounded, since an autoload may change the rate again at every frame.
            Phase::Settling | Phase::Swept
                if self.unsteady_frames > 0 && self.last_progress.elapsed() < STEADY_LIMIT => {}
            Phase::Settling | Phase::Swept => {
                self.restore(context);
                let finish = test_state::end();
                return Frame::Finished(Finish {
                    micros: u64::try_from(self.started.elapsed().as_micros()).unwrap_or(u64::MAX),
                    left_objects: census::end_attempt(),
                    ids: census::id_limits(),
                    ..finish
                });
            }
        }
        Frame::Continue { real_time: false }
    }

    /// Gives `None` when the body is over, and otherwise whether the next frame must keep real time.
    fn resume(&mut self, context: &AttemptContext) -> Option<bool> {
        let step = (context.suite.resume)();
        self.notice_silence(context.test);
        let pending = self.state.waits.take_pending();
        if step == Step::Woken || !pending.is_empty() {
            self.last_progress = Instant::now();
        }
        let waiting = (step != Step::Done).then_some(pending.as_slice());
        if let Some(failure) = self.expiry(context, waiting) {
            record::report(failure);
            return None;
        }
        let sleeping = waiting?.iter().any(|wait| wait.is_sleep);
        Some(sleeping || context.test.real_time || context.settings.real_time)
    }

    fn expiry(&self, context: &AttemptContext, waiting: Option<&[Pending]>) -> Option<Failure> {
        let AttemptContext { test, settings, .. } = context;
        let over = |spent: Duration, limit_ms| {
            settings.deadlines && spent > Duration::from_millis(limit_ms)
        };
        for wait in waiting.unwrap_or_default() {
            let label = &wait.origin.message;
            if wait.emitter_freed {
                return Some(
                    wait.origin
                        .saying(format!("{label} cannot resolve: its emitter was freed")),
                );
            }
            let limit = wait
                .timeout_ms
                .or((!wait.is_sleep).then_some(settings.wait_timeout_ms));
            if let Some(limit) = limit.filter(|&limit| over(wait.waited, limit)) {
                let message = format!(
                    "timed out: {label} did not resolve within {}",
                    format_ms(limit)
                );
                return Some(wait.origin.saying(message));
            }
        }
        let limit = settings.timeout_ms(test);
        if over(self.started.elapsed(), limit) {
            let message = format!("timed out: the test ran for more than {}", format_ms(limit));
            return Some(match waiting.and_then(<[Pending]>::first) {
                Some(wait) => wait.origin.saying(format!(
                    "{message}, and was waiting for {}",
                    wait.origin.message
                )),
                None => Failure::of_test(Kind::Timeout, test, message),
            });
        }
        (waiting.is_some() && over(self.last_progress.elapsed(), settings.wait_timeout_ms)).then(
            || {
                let limit = format_ms(settings.wait_timeout_ms);
                Failure::of_test(
                    Kind::Timeout,
                    test,
                    format!("timed out: an awaited future did not resolve within {limit}"),
                )
            },
        )
    }

    fn tear_down(&mut self, context: &mut AttemptContext) {
        (context.suite.stop)();
        self.state.cleanup.run_teardowns();
        scene::unload_current();
        scene::kill_tweens();
        self.state.input.release_all();
        self.state.drop_recordings();
        // Now as well as at the end, because the next frame's time step is fixed before that.
        self.restore(context);
    }

    fn restore(&mut self, context: &mut AttemptContext) {
        self.notice_silence(context.test);
        context.baseline.restore();
    }

    fn notice_silence(&mut self, test: &Test) {
        if !self.has_silenced_errors && error_printing::is_off() {
            self.has_silenced_errors = true;
            let message = error_printing::warning("the test");
            record::report(Failure::of_test(Kind::Unchecked, test, message));
        }
    }
}

/// Checks what the teardowns left, and says whether any of it had to be freed.
fn sweep(state: &TestState, context: &AttemptContext) -> bool {
    // A change of scene that the test asked for last has only now taken place.
    let mut swept = scene::unload_current();
    // Deferred calls may have used the context since.
    state.cleanup.run_teardowns();
    state.input.release_all();
    state.drop_recordings();
    state.cleanup.check_tracked();
    // With no check for leaks, a node in the tree may be there on purpose.
    if context.settings.checks.for_test(context.test).leaks == Level::Ignore {
        return swept;
    }
    for node in scene::left_behind()
        .into_iter()
        .flat_map(objects::find::<Node>)
    {
        let message = format!("leak: a {} was left in the scene tree", node.get_class());
        record::report(Failure::of_test(Kind::Leak, context.test, message));
        node.free();
        swept = true;
    }
    swept
}
