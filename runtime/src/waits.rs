//! What a test is waiting for, and for how long it may.
//!
//! Tests resume at the start of a process frame, so a wait counts only frames that have ended.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use gdextest_abi::WaitKind;
use gdextest_protocol::failure::Failure;
use godot::classes::{Engine, Object, RenderingServer};
use godot::meta::ToGodot;
use godot::obj::Singleton;

use crate::engine_abi::variants::Arguments;
use crate::objects::{self, Refused};
use crate::render::screenshot::Screenshot;
use crate::scene;
use crate::signals::{Recorder, SignalKey};

/// Counted down as a Timer does, so that a Timer of the same length has fired by the end.
struct Countdown {
    seconds: f64,
    left: f64,
    running_frame: f64,
}

impl Countdown {
    fn new(seconds: f64) -> Self {
        Self {
            seconds,
            left: seconds,
            running_frame: scene::root().get_process_delta_time(),
        }
    }

    fn is_over(&self) -> bool {
        self.left < 0.0
    }
}

/// A moment, on the wall clock and in frames.
#[derive(Clone, Copy)]
pub struct Since(Instant, u64);

impl Since {
    pub fn now() -> Self {
        Self(Instant::now(), Engine::singleton().get_process_frames())
    }

    pub fn elapsed(self) -> Duration {
        self.0.elapsed()
    }

    pub fn frames(self) -> u32 {
        u32::try_from(Engine::singleton().get_process_frames() - self.1).unwrap_or(u32::MAX)
    }
}

enum Goal {
    Frame(u64),
    PhysicsFrame(u64),
    GameTime(Countdown),
    WallTime(Duration),
    Condition,
    Signal(Recorder),
    Screenshot(Screenshot),
}

struct Wait {
    goal: Goal,
    /// Its place, and its text as the message.
    origin: Failure,
    /// Why it can never resolve.
    refusal: Option<Refused>,
    begun: Instant,
    first_polled: Option<Since>,
    within: Option<Countdown>,
}

/// A wait that was asked about in this frame and has not resolved.
pub struct Pending {
    pub origin: Failure,
    pub since: Since,
    pub timeout_ms: Option<u64>,
    /// A sleep ends by itself, and needs frames to pass in real time.
    pub is_sleep: bool,
    /// Nothing says how many frames it should take.
    pub is_open_ended: bool,
    /// Its limit in game time, once that has passed.
    pub missed_seconds: Option<f64>,
    /// Why it can never resolve.
    pub refusal: Option<Refused>,
}

#[derive(Default)]
pub struct Waits {
    open: RefCell<BTreeMap<u64, Wait>>,
    pending: RefCell<Vec<Pending>>,
    /// After a quit no frame passes, so waits for time are over.
    pub has_quit: Cell<bool>,
}

/// Ids are never used again, so a wait that outlived its test cannot be taken for another.
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

impl Waits {
    pub fn begin(
        &self,
        kind: WaitKind,
        amount: f64,
        signal: &SignalKey,
        origin: Failure,
    ) -> Result<u64, Refused> {
        let length = Duration::try_from_secs_f64(amount.clamp(0.0, f64::from(u32::MAX)))
            .map_err(|_| format!("cannot wait for {amount} seconds"))?;
        let engine = Engine::singleton();
        let goal = match kind {
            WaitKind::Frames => Goal::Frame(engine.get_process_frames() + length.as_secs()),
            WaitKind::PhysicsFrames => {
                Goal::PhysicsFrame(engine.get_physics_frames() + length.as_secs())
            }
            WaitKind::GameSeconds if !length.is_zero() => Goal::GameTime(Countdown::new(amount)),
            WaitKind::GameSeconds | WaitKind::WallSeconds => Goal::WallTime(length),
            WaitKind::Condition => Goal::Condition,
            WaitKind::Signal => Goal::Signal(Recorder::connect(signal.clone())?),
        };
        Ok(self.add(goal, origin))
    }

    /// Gives the wait's id, and that of the image. The image is blank until the wait resolves, and held until it ends.
    pub fn begin_screenshot(&self, viewport: u64, origin: Failure) -> Result<(u64, u64), Refused> {
        let screenshot = Screenshot::ask(viewport)?;
        let image = objects::id(&screenshot.image);
        Ok((self.add(Goal::Screenshot(screenshot), origin), image))
    }

    /// Called at the end of each frame, when it has been drawn.
    pub fn take_screenshots(&self) {
        let lacks_frame = |wait: &Wait| matches!(&wait.goal, Goal::Screenshot(shot) if shot.lacks_frame() && wait.refusal.is_none());
        let must_draw = self.open.borrow().values().any(lacks_frame);
        if must_draw {
            RenderingServer::singleton().force_draw();
        }
        for wait in self.open.borrow_mut().values_mut() {
            if let Goal::Screenshot(shot) = &mut wait.goal
                && !shot.is_taken()
            {
                wait.refusal = shot.take().err();
            }
        }
    }

    fn add(&self, goal: Goal, origin: Failure) -> u64 {
        let wait = Wait {
            goal,
            refusal: None,
            origin,
            begun: Instant::now(),
            first_polled: None,
            within: None,
        };
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        self.open.borrow_mut().insert(id, wait);
        id
    }

    pub fn limit(&self, id: u64, seconds: f64) -> Result<(), Refused> {
        if seconds.is_nan() || seconds < 0.0 {
            return Err(format!("cannot wait within {seconds} seconds"));
        }
        if let Some(wait) = self.open.borrow_mut().get_mut(&id) {
            wait.within = Some(Countdown::new(seconds));
        }
        Ok(())
    }

    /// Called at the start of each frame of a test, after its first.
    pub fn advance(&self) {
        let delta = scene::root().get_process_delta_time();
        self.pending.take();
        for wait in self.open.borrow_mut().values_mut() {
            let goal = match &mut wait.goal {
                Goal::GameTime(countdown) => Some(countdown),
                _ => None,
            };
            for countdown in goal.into_iter().chain(&mut wait.within) {
                countdown.left -= std::mem::replace(&mut countdown.running_frame, delta);
            }
        }
    }

    /// A wait that outlived its test never resolves.
    pub fn poll(&self, id: u64, timeout_ms: Option<u64>) -> bool {
        let engine = Engine::singleton();
        let mut open = self.open.borrow_mut();
        let Some(wait) = open.get_mut(&id) else {
            return false;
        };
        let is_for_time = !matches!(wait.goal, Goal::Condition | Goal::Signal(_));
        let resolved = match &wait.goal {
            Goal::Screenshot(shot) => shot.is_taken(),
            _ if is_for_time && self.has_quit.get() => true,
            Goal::Frame(frame) => engine.get_process_frames() >= *frame,
            Goal::PhysicsFrame(frame) => engine.get_physics_frames() >= *frame,
            Goal::GameTime(countdown) => countdown.is_over(),
            Goal::WallTime(length) => wait.begun.elapsed() >= *length,
            Goal::Condition => false,
            Goal::Signal(recorder) => recorder.count() > 0,
        };
        if !resolved {
            self.pending.borrow_mut().push(Pending {
                origin: wait.origin.clone(),
                since: *wait.first_polled.get_or_insert_with(Since::now),
                is_open_ended: !is_for_time && wait.within.is_none(),
                missed_seconds: (wait.within.as_ref().filter(|limit| limit.is_over()))
                    .map(|limit| limit.seconds),
                timeout_ms,
                is_sleep: matches!(wait.goal, Goal::WallTime(_)),
                refusal: match &wait.goal {
                    Goal::Signal(recorder)
                        if objects::find::<Object>(recorder.emitter()).is_err() =>
                    {
                        Some("its emitter was freed".to_owned())
                    }
                    _ => wait.refusal.clone(),
                },
            });
        }
        resolved
    }

    pub fn take_pending(&self) -> Vec<Pending> {
        self.pending.take()
    }

    /// Gives a signal's arguments, if it came, or a screenshot's image.
    pub fn end(&self, id: u64) -> Option<Arguments> {
        let wait = self.open.borrow_mut().remove(&id)?;
        match wait.goal {
            Goal::Signal(recorder) => recorder.emission(0),
            Goal::Screenshot(shot) => Some(Arguments(vec![shot.image.to_variant()])),
            _ => None,
        }
    }

    pub fn end_all(&self) {
        self.pending.take();
        self.open.take();
    }
}
