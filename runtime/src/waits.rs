//! What a test is waiting for, and for how long it may.
//!
//! Tests resume at the start of a process frame, so a wait counts only frames that have ended.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use gdextest_abi::WaitKind;
use gdextest_protocol::failure::Failure;
use godot::classes::{Engine, Object};
use godot::obj::Singleton;

use crate::engine_abi::variants::Arguments;
use crate::objects::{self, Refused};
use crate::scene;
use crate::signals::{Recorder, SignalKey};

enum Goal {
    Frame(u64),
    PhysicsFrame(u64),
    /// Counted down as a Timer does, so that a Timer of the same length has fired by the end.
    GameTime {
        left: f64,
        running_frame: f64,
    },
    WallTime(Duration),
    Condition,
    Signal(Recorder),
}

struct Wait {
    goal: Goal,
    /// Its place, and its text as the message.
    origin: Failure,
    begun: Instant,
    first_polled: Option<Instant>,
}

/// A wait that was asked about in this frame and has not resolved.
pub struct Pending {
    pub origin: Failure,
    pub waited: Duration,
    pub timeout_ms: Option<u64>,
    /// A sleep ends by itself, and needs frames to pass in real time.
    pub is_sleep: bool,
    pub emitter_freed: bool,
}

#[derive(Default)]
pub struct Waits {
    open: RefCell<BTreeMap<u64, Wait>>,
    pending: RefCell<Vec<Pending>>,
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
            WaitKind::GameSeconds if !length.is_zero() => Goal::GameTime {
                left: amount,
                running_frame: scene::root().get_process_delta_time(),
            },
            WaitKind::GameSeconds | WaitKind::WallSeconds => Goal::WallTime(length),
            WaitKind::Condition => Goal::Condition,
            WaitKind::Signal => Goal::Signal(Recorder::connect(signal.clone())?),
        };
        let wait = Wait {
            goal,
            origin,
            begun: Instant::now(),
            first_polled: None,
        };
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        self.open.borrow_mut().insert(id, wait);
        Ok(id)
    }

    /// Called at the start of each frame of a test, after its first.
    pub fn advance(&self) {
        let delta = scene::root().get_process_delta_time();
        self.pending.take();
        for wait in self.open.borrow_mut().values_mut() {
            if let Goal::GameTime {
                left,
                running_frame,
            } = &mut wait.goal
            {
                *left -= std::mem::replace(running_frame, delta);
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
        let resolved = match &wait.goal {
            Goal::Frame(frame) => engine.get_process_frames() >= *frame,
            Goal::PhysicsFrame(frame) => engine.get_physics_frames() >= *frame,
            Goal::GameTime { left, .. } => *left < 0.0,
            Goal::WallTime(length) => wait.begun.elapsed() >= *length,
            Goal::Condition => false,
            Goal::Signal(recorder) => recorder.count() > 0,
        };
        if !resolved {
            self.pending.borrow_mut().push(Pending {
                origin: wait.origin.clone(),
                waited: wait.first_polled.get_or_insert_with(Instant::now).elapsed(),
                timeout_ms,
                is_sleep: matches!(wait.goal, Goal::WallTime(_)),
                emitter_freed: matches!(&wait.goal, Goal::Signal(recorder)
                    if objects::find::<Object>(recorder.emitter()).is_err()),
            });
        }
        resolved
    }

    pub fn take_pending(&self) -> Vec<Pending> {
        self.pending.take()
    }

    /// Gives a signal's arguments, if it came.
    pub fn end(&self, id: u64) -> Option<Arguments> {
        let wait = self.open.borrow_mut().remove(&id)?;
        match wait.goal {
            Goal::Signal(recorder) => recorder.emission(0),
            _ => None,
        }
    }

    pub fn end_all(&self) {
        self.pending.take();
        self.open.take();
    }
}
