//! One attempt at one test, from its first line to the last check, a frame at a time.

use std::rc::Rc;
use std::time::Duration;

use gdextest_abi::Step;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::headless::Remedy;
use gdextest_protocol::settings::{Level, Settings};
use gdextest_protocol::test::Test;
use gdextest_protocol::wire::Finish;
use godot::classes::{Engine, Node};
use godot::obj::Singleton;

use crate::baseline::{Baseline, Change};
use crate::deadlines::Deadlines;
use crate::pending::{self, PendingWork};
use crate::render::{self, failed_scene};
use crate::sdk::Sdk;
use crate::stack::throws;
use crate::test_state::{self, TestState};
use crate::waits::Since;
use crate::{census, error_printing, link, objects, record, scene};

/// What an attempt works with, besides its own state.
pub struct AttemptContext<'a> {
    pub sdk: &'a dyn Sdk,
    /// The test's index among those of its SDK.
    pub index_in_sdk: usize,
    pub test: &'a Test,
    pub settings: &'a Settings,
    pub baseline: &'a mut Baseline,
    pub work: &'a mut PendingWork,
    /// In real time.
    pub frame_length: Duration,
}

enum Phase {
    Body,
    /// The body has returned, and the quit that it expects may still be on its way.
    AwaitingQuit(Since),
    /// The body has been dropped, and the teardowns are due.
    Stopped,
    /// A frame passes after the teardowns, so that what the test deferred or queued is still its own.
    /// One more passes for as long as something had to be undone in the last.
    Settling(Since),
    /// Frames pass until the time step is steady.
    Settled(Since),
}

pub struct Attempt {
    pub index: usize,
    state: Rc<TestState>,
    phase: Phase,
    deadlines: Deadlines,
    needs_new_process: bool,
    /// The engine's count of physics steps, less its count of frames. It stays put while each frame has one step.
    step_offset: u64,
    /// Frames still to pass before the time step is as every test finds it.
    unsteady_frames: u32,
    has_silenced_errors: bool,
}

/// The engine smooths its time step over the last 12 frames, so a changed tick rate lingers.
const FRAMES_TO_STEADY: u32 = 30;
const STEADY_LIMIT: Duration = Duration::from_millis(200);
/// For a quit or a change of scene that is deferred a few times over.
const LATE_FRAMES: u32 = 5;

fn step_offset() -> u64 {
    let engine = Engine::singleton();
    engine
        .get_physics_frames()
        .wrapping_sub(engine.get_process_frames())
}

pub enum Frame {
    Continue {
        real_time: bool,
    },
    Finished(Finish),
    /// `clean_up` is to be called once `process_frame` has reached every script that awaits it. The
    /// engine raises an error for one that is freed before its turn.
    CleanUpLater,
}

impl Attempt {
    pub fn begin(index: usize, context: &AttemptContext) -> Self {
        let state = test_state::begin();
        (state.test).get_or_init(|| (context.test.id(), context.test.file.clone()));
        render::reset_shader_time();
        context.baseline.renew_worlds();
        godot::global::seed(context.test.seed(context.settings.seed));
        census::begin_attempt();
        throws::forget();
        context.sdk.select(context.index_in_sdk);
        Self {
            index,
            state,
            phase: Phase::Body,
            deadlines: Deadlines::new(),
            needs_new_process: false,
            step_offset: step_offset(),
            unsteady_frames: 0,
            has_silenced_errors: false,
        }
    }

    pub fn frame(&mut self, context: &mut AttemptContext) -> Frame {
        self.state.waits.advance();
        self.state.input.advance();
        self.unsteady_frames = self.unsteady_frames.saturating_sub(1);
        if context.settings.fixed_step
            && std::mem::replace(&mut self.step_offset, step_offset()) != self.step_offset
        {
            self.unsteady_frames = FRAMES_TO_STEADY;
        }
        match self.phase {
            Phase::Body => match self.resume(context) {
                Some(real_time) => return Frame::Continue { real_time },
                None if self.state.expected_quit.get().is_some() => {
                    self.phase = Phase::AwaitingQuit(Since::now());
                }
                None => self.stop(context),
            },
            Phase::AwaitingQuit(since) if since.frames() < LATE_FRAMES => {}
            Phase::AwaitingQuit(_) => {
                if let Some(place) = self.state.expected_quit.get() {
                    record::report(place.saying("expected the game to quit, and it did not"));
                }
                self.stop(context);
            }
            Phase::Stopped | Phase::Settling(_) => {}
            Phase::Settled(_) => drop(context.baseline.restore_clock()),
        }
        if matches!(self.phase, Phase::Stopped | Phase::Settling(_)) {
            context.work.pause();
            if !context.work.scripts().is_empty() {
                return Frame::CleanUpLater;
            }
            self.clean_up(context);
        }
        match self.phase {
            // Bounded, since an autoload may change the rate again at every frame.
            Phase::Settled(since)
                if self.unsteady_frames == 0 || since.elapsed() > STEADY_LIMIT =>
            {
                Frame::Finished(self.finish(context))
            }
            _ => Frame::Continue { real_time: false },
        }
    }

    /// For after the attempt's pending work has been paused.
    pub fn clean_up(&mut self, context: &mut AttemptContext) {
        let Phase::Settling(since) = self.phase else {
            return self.tear_down(context);
        };
        let is_clean = self.settle(context);
        if is_clean || since.frames() >= LATE_FRAMES {
            self.needs_new_process |= !is_clean;
            self.phase = Phase::Settled(since);
        }
    }

    /// The quit that the test expects has come, and no frame will.
    pub fn finish_after_quit(&mut self, context: &mut AttemptContext) -> Finish {
        self.state.waits.has_quit.set(true);
        if matches!(self.phase, Phase::Body) && context.sdk.resume() != Step::Done {
            let pending = self.state.waits.take_pending();
            let unresolved = |what: &str| format!("the game quit, so {what} cannot resolve");
            record::report(match pending.last() {
                Some(wait) => wait.origin.saying(unresolved(&wait.origin.message)),
                None => {
                    Failure::of_test(Kind::Timeout, context.test, unresolved("an awaited future"))
                }
            });
        }
        if matches!(self.phase, Phase::Body | Phase::AwaitingQuit(_)) {
            self.stop(context);
            context.work.pause();
            self.tear_down(context);
        }
        context.work.pause();
        self.settle(context);
        Finish {
            needs_new_process: true,
            ..self.finish(context)
        }
    }

    /// Gives `None` when the body is over, and otherwise whether the next frame must keep real time.
    fn resume(&mut self, context: &AttemptContext) -> Option<bool> {
        let step = context.sdk.resume();
        self.notice_silence(context.test);
        let pending = self.state.waits.take_pending();
        if step == Step::Woken || !pending.is_empty() {
            self.deadlines.idle = Since::now();
        }
        let waiting = (step != Step::Done).then_some(pending.as_slice());
        if let Some(failure) = self
            .deadlines
            .expiry(context.test, context.settings, waiting)
        {
            record::report(failure);
            return None;
        }
        let is_asked = context.test.real_time || context.settings.real_time;
        Some(
            self.deadlines
                .need_real_time(context.settings, context.frame_length, waiting?)
                || is_asked,
        )
    }

    fn stop(&mut self, context: &AttemptContext) {
        failed_scene::look(record::may_have_failed());
        context.sdk.stop();
        self.phase = Phase::Stopped;
    }

    fn tear_down(&mut self, context: &mut AttemptContext) {
        scene::root().gui_cancel_drag();
        self.state.suspended_scripts.set(context.work.scripts());
        self.state.cleanup.run_teardowns();
        scene::load_blank();
        self.state.input.release_all();
        self.state.drop_recordings();
        // Now as well as at the end, because the next frame's time step is fixed before that.
        self.notice_silence(context.test);
        context.baseline.restore_clock();
        self.phase = Phase::Settling(Since::now());
    }

    /// Says whether all is at rest.
    fn settle(&mut self, context: &mut AttemptContext) -> bool {
        let has_swept = sweep(&self.state, context);
        self.notice_silence(context.test);
        let mut change = context.baseline.restore();
        if !has_swept {
            change = change.max(context.work.end());
        }
        self.needs_new_process |= change == Change::Lasting;
        // What an autoload does at every frame is undone too, so that earns only one more.
        let is_first = matches!(self.phase, Phase::Settling(since) if since.frames() <= 1);
        let has_undone = scene::clear_spawned() || change == Change::Undone;
        !(has_swept || (is_first && has_undone))
    }

    fn finish(&mut self, context: &mut AttemptContext) -> Finish {
        let has_work_left = context.work.end() == Change::Lasting
            || (self.state.has_ended_work.get() && !scene::lasting_nodes().is_empty());
        failed_scene::report(Remedy::Tag);
        let finish = test_state::end();
        let survivors = census::end_attempt();
        let is_spoiled = self.needs_new_process
            || has_work_left
            || throws::has_crossed_engine()
            || survivors.as_deref().is_some_and(pending::has_active_object);
        Finish {
            micros: u64::try_from(self.deadlines.started.elapsed().as_micros()).unwrap_or(u64::MAX),
            left_objects: survivors.is_some(),
            ids: census::id_limits(),
            needs_new_process: is_spoiled && link::is_supervised(),
            ..finish
        }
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
    let mut swept = scene::undo_change();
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
