//! One attempt at one test, from its first line to the last check, a frame at a time.

use std::time::{Duration, Instant};

use gdextest_abi::{Step, Suite};
use gdextest_protocol::results::Failure;
use gdextest_protocol::settings::{Level, Settings, format_ms};
use gdextest_protocol::test::Test;
use gdextest_protocol::wire::Finish;
use godot::classes::{Engine, Node};
use godot::obj::Singleton;

use crate::baseline::Baseline;
use crate::waits::Pending;
use crate::{cleanup, input, objects, record, scene, signals, survivors, waits};

/// What every attempt in this process shares.
pub struct Stage<'a> {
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
    phase: Phase,
    started: Instant,
    last_progress: Instant,
    /// The engine's count of physics steps, less its count of frames. It stays put while each frame has one step.
    step_offset: u64,
    /// Frames still to pass before the time step is as every test finds it.
    unsteady_frames: u32,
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
    pub fn begin(index: usize, stage: &Stage) -> Self {
        stage.baseline.renew_worlds();
        godot::global::seed(stage.test.seed(stage.settings.seed));
        survivors::begin_attempt();
        if !godot::init::is_editor_hint() {
            scene::load_blank();
        }
        (stage.suite.select)(index);
        let now = Instant::now();
        Self {
            index,
            phase: Phase::Body,
            started: now,
            last_progress: now,
            step_offset: step_offset(),
            unsteady_frames: 0,
        }
    }

    pub fn frame(&mut self, stage: &mut Stage) -> Frame {
        self.unsteady_frames = self.unsteady_frames.saturating_sub(1);
        if stage.settings.fixed_step
            && std::mem::replace(&mut self.step_offset, step_offset()) != self.step_offset
        {
            self.unsteady_frames = FRAMES_TO_STEADY;
        }
        match self.phase {
            Phase::Body => {
                if let Some(real_time) = self.resume(stage) {
                    return Frame::Continue { real_time };
                }
                tear_down(stage);
                (self.phase, self.last_progress) = (Phase::Settling, Instant::now());
            }
            Phase::Settling if sweep(stage) => self.phase = Phase::Swept,
            // Bounded, since an autoload may change the rate again at every frame.
            Phase::Settling | Phase::Swept
                if self.unsteady_frames > 0 && self.last_progress.elapsed() < STEADY_LIMIT => {}
            Phase::Settling | Phase::Swept => {
                stage.baseline.restore();
                record::judge_faults(stage.settings.checks.for_test(stage.test));
                return Frame::Finished(Finish {
                    micros: u64::try_from(self.started.elapsed().as_micros()).unwrap_or(u64::MAX),
                    survivors: survivors::end_attempt(),
                    skipped: record::close(),
                });
            }
        }
        Frame::Continue { real_time: false }
    }

    /// Gives `None` when the body is over, and otherwise whether the next frame must keep real time.
    fn resume(&mut self, stage: &Stage) -> Option<bool> {
        let step = (stage.suite.resume)();
        let pending = waits::take_pending();
        if step == Step::Woken || !pending.is_empty() {
            self.last_progress = Instant::now();
        }
        let waiting = (step != Step::Done).then_some(pending.as_slice());
        if let Some(failure) = self.expiry(stage, waiting) {
            record::fail(failure);
            return None;
        }
        let sleeping = waiting?.iter().any(|wait| wait.is_sleep);
        Some(sleeping || stage.test.real_time || stage.settings.real_time)
    }

    fn expiry(&self, stage: &Stage, waiting: Option<&[Pending]>) -> Option<Failure> {
        let Stage { test, settings, .. } = stage;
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
                None => Failure::of_test(test, message),
            });
        }
        (waiting.is_some() && over(self.last_progress.elapsed(), settings.wait_timeout_ms)).then(
            || {
                let limit = format_ms(settings.wait_timeout_ms);
                Failure::of_test(
                    test,
                    format!("timed out: an awaited future did not resolve within {limit}"),
                )
            },
        )
    }
}

fn tear_down(stage: &mut Stage) {
    (stage.suite.stop)();
    cleanup::run_teardowns();
    scene::unload_current();
    scene::kill_tweens();
    input::release_all();
    release_records();
    // Now as well as at the end, because the next frame's time step is fixed before that.
    stage.baseline.restore();
}

/// Recorded arguments hold references that the leak checks must not see.
fn release_records() {
    waits::end_all();
    signals::unwatch_all();
}

/// Checks what the teardowns left, and says whether any of it had to be freed.
fn sweep(stage: &Stage) -> bool {
    // A change of scene that the test asked for last has only now taken place.
    let mut swept = scene::unload_current();
    // Deferred calls may have used the context since.
    cleanup::run_teardowns();
    release_records();
    cleanup::check_tracked();
    let level = stage.settings.checks.for_test(stage.test).leaks;
    if level == Level::Ignore {
        return swept;
    }
    // A test that failed seldom got as far as cleaning up, which is no news.
    let report_as = if record::has_failed() {
        Level::Ignore
    } else {
        level
    };
    for node in scene::left_behind()
        .into_iter()
        .flat_map(objects::find::<Node>)
    {
        let message = format!("leak: a {} was left in the scene tree", node.get_class());
        record::report(report_as, Failure::of_test(stage.test, message));
        node.free();
        swept = true;
    }
    swept
}
