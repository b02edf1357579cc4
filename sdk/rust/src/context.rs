//! What a test can ask of the runtime.

use std::marker::PhantomData;
use std::time::Duration;

use gdextest_abi::{SignalName, Text, WaitKind};
use godot::classes::Engine;
use godot::prelude::*;

use crate::abi::host;
use crate::{SignalMonitor, TestInput, Wait, executor};

/// A handle on the running test. It stays on the main thread, and can be copied into closures.
#[derive(Clone, Copy)]
pub struct TestContext(PhantomData<*const ()>);

impl TestContext {
    pub(crate) fn get() -> &'static Self {
        &Self(PhantomData)
    }
}

/// Time.
impl TestContext {
    /// Waits until `count` process frames have run.
    #[track_caller]
    pub fn frames(&self, count: u32) -> Wait<'static> {
        Wait::plain(WaitKind::Frames, count.into(), &format!("frames({count})"))
    }

    /// Waits until `count` physics steps have run.
    #[track_caller]
    pub fn physics_frames(&self, count: u32) -> Wait<'static> {
        Wait::plain(
            WaitKind::PhysicsFrames,
            count.into(),
            &format!("physics_frames({count})"),
        )
    }

    /// Waits in game time, until a `Timer` of this length would have fired.
    #[track_caller]
    pub fn seconds(&self, seconds: f64) -> Wait<'static> {
        Wait::plain(
            WaitKind::GameSeconds,
            seconds,
            &format!("seconds({seconds:?})"),
        )
    }

    /// Waits on the wall clock, while frames pass in real time.
    #[track_caller]
    pub fn sleep(&self, length: Duration) -> Wait<'static> {
        Wait::plain(
            WaitKind::WallSeconds,
            length.as_secs_f64(),
            &format!("sleep({length:?})"),
        )
    }

    /// Waits until the condition holds, trying it now and at each frame.
    #[track_caller]
    pub fn until<'a>(&self, condition: impl FnMut() -> bool + 'a) -> Wait<'a> {
        Wait::plain(WaitKind::Condition, 0.0, "until(..)").until(condition)
    }

    /// Waits for the signal's next emission after this call, and gives its arguments.
    #[track_caller]
    pub fn signal<T: Inherits<Object>>(
        &self,
        emitter: &Gd<T>,
        name: &str,
    ) -> Wait<'static, Vec<Variant>> {
        let signal = SignalName {
            object: host::id(emitter),
            name: Text::new(name),
        };
        Wait::begin(
            WaitKind::Signal,
            0.0,
            signal,
            &format!("signal({name:?})"),
            std::convert::identity,
        )
    }

    /// Waits until a call of a script's function has returned, and gives its value. Pass what the call
    /// gave, as in `ctx.coroutine(node.call("load_level", &[])).await`.
    #[track_caller]
    pub fn coroutine(&self, call: Variant) -> Wait<'static, Variant> {
        let state = call.try_to::<Gd<Object>>().ok();
        let Some(state) = state.filter(|state| state.is_class("GDScriptFunctionState")) else {
            return Wait::over(call);
        };
        let signal = SignalName {
            object: host::id(&state),
            name: Text::new("completed"),
        };
        let value = |mut arguments: Vec<Variant>| arguments.pop().unwrap_or_default();
        Wait::begin(WaitKind::Signal, 0.0, signal, "coroutine(..)", value)
    }
}

/// Scenes, signals and input.
impl TestContext {
    pub fn tree(&self) -> Gd<SceneTree> {
        Engine::singleton()
            .get_main_loop()
            .expect("tests run inside the main loop")
            .cast()
    }

    /// Adds the node under the root, and frees it at teardown.
    #[track_caller]
    pub fn add_child<T: Inherits<Node>>(&self, node: Gd<T>) -> Gd<T> {
        host::accept((host::get().add_child)(host::id(&node)));
        node
    }

    /// Instances a scene outside the tree, and frees it at teardown.
    #[track_caller]
    pub fn instantiate<T: Inherits<Node>>(&self, path: &str) -> Gd<T> {
        let mut id = 0;
        host::accept((host::get().instantiate)(Text::new(path), &mut id));
        match Gd::<Node>::from_instance_id(InstanceId::from_i64(id.cast_signed())).try_cast() {
            Ok(node) => node,
            Err(node) => panic!(
                "the root of {path} is a {}, not a {}",
                node.get_class(),
                T::class_id()
            ),
        }
    }

    /// Instances a scene and makes it the tree's `current_scene`, under its own name.
    #[track_caller]
    pub fn mount_scene<T: Inherits<Node>>(&self, path: &str) -> Gd<T> {
        let node = self.instantiate(path);
        host::accept((host::get().mount)(host::id(&node)));
        node
    }

    pub fn signals(&self) -> SignalMonitor {
        SignalMonitor(*self)
    }

    pub fn input(&self) -> TestInput {
        TestInput(*self)
    }
}

/// Clean-up and errors.
impl TestContext {
    /// Runs after the body, however that ended. Teardowns run last in, first out.
    #[track_caller]
    pub fn add_teardown(&self, teardown: impl FnOnce() + 'static) {
        let place = host::caller();
        host::add_teardown(move || {
            executor::guard(place, || {
                teardown();
                None
            });
        });
    }

    /// Frees the object at teardown, unless it is gone by then.
    #[track_caller]
    pub fn autofree<T: Inherits<Object>>(&self, object: Gd<T>) -> Gd<T> {
        host::accept((host::get().free_at_teardown)(host::id(&object)));
        object
    }

    /// Fails the test if the object is still alive after the teardowns.
    #[track_caller]
    pub fn track_object<T: Inherits<Object>>(&self, object: &Gd<T>) {
        host::accept((host::get().track_object)(host::caller(), host::id(object)));
    }

    /// Fails the test if the object has more references after the teardowns than it has now.
    /// For an object that this test made, the handle given here is expected to be gone too.
    #[track_caller]
    pub fn track_ref<T: Inherits<RefCounted>>(&self, object: &Gd<T>) {
        host::accept((host::get().track_ref)(host::caller(), host::id(object), 1));
    }

    /// Lets the game call `SceneTree::quit` during this test, and fails if it does not. No frame passes
    /// after a quit, so waits for frames or time then end at once.
    #[track_caller]
    pub fn expect_quit(&self) {
        host::accept((host::get().expect_quit)(host::caller()));
    }

    /// Allows one engine error or swallowed panic that contains `text`, and fails if none comes.
    #[track_caller]
    pub fn expect_error(&self, text: &str) {
        (host::get().expect_error)(host::caller(), Text::new(text));
    }
}
