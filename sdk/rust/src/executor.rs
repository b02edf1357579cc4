//! Drives the current test: its hooks and its body, polled once a frame.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::task::{Context, Poll, Wake, Waker};

use gdextest_abi::{Place, Step, Text};

use crate::TestContext;
use crate::abi::{host, tasks};
use crate::panics::{self, Stopped};
use crate::registry::{Body, Entry, Kind, Options, REGISTRY, Running};

struct Current {
    test: &'static Entry,
    should_panic: Option<&'static str>,
    /// The `before_each` hooks, then the test. The first is the one under way.
    parts: VecDeque<&'static Entry>,
    future: Option<Running>,
}

struct WakeFlag;

impl Wake for WakeFlag {
    fn wake(self: Arc<Self>) {
        WOKEN.store(true, Ordering::Relaxed);
    }
}

static WOKEN: AtomicBool = AtomicBool::new(false);
static WAKER: LazyLock<Waker> = LazyLock::new(|| Arc::new(WakeFlag).into());

thread_local! {
    static CURRENT: RefCell<Option<Current>> = const { RefCell::new(None) };
    /// Of other executors, such as gdext's tasks, that await one of our waits.
    static WAKE_NEXT_FRAME: RefCell<Vec<Waker>> = const { RefCell::new(Vec::new()) };
}

pub fn wake_next_frame(waker: &Waker) {
    if !waker.will_wake(&WAKER) {
        WAKE_NEXT_FRAME.with_borrow_mut(|wakers| wakers.push(waker.clone()));
    }
}

pub fn select(test: &'static Entry, options: &'static Options) {
    panics::watch();
    tasks::begin();
    // It runs after every other teardown, for the tasks that those start.
    host::add_teardown(|| end_tasks(test));
    let hooks = REGISTRY
        .hooks
        .iter()
        .filter(|hook| matches!(hook.kind, Kind::BeforeEach) && hook.applies_to(test));
    let parts = hooks.copied().chain([test]).collect();
    CURRENT.set(Some(Current {
        test,
        should_panic: options.should_panic,
        parts,
        future: None,
    }));
}

pub fn resume() -> Step {
    let Some(mut current) = CURRENT.take() else {
        return Step::Done;
    };
    WAKE_NEXT_FRAME.take().into_iter().for_each(Waker::wake);
    let step = match current.advance() {
        Poll::Ready(()) => Step::Done,
        Poll::Pending if WOKEN.swap(false, Ordering::Relaxed) => Step::Woken,
        Poll::Pending => Step::Waiting,
    };
    CURRENT.set(Some(current));
    step
}

impl Current {
    fn advance(&mut self) -> Poll<()> {
        while let Some(&part) = self.parts.front() {
            let should_panic = self.should_panic.filter(|_| self.parts.len() == 1);
            let outcome = panics::catch(should_panic.is_some(), || match part.body {
                Body::Sync(run) => Poll::Ready(run(TestContext::get())),
                Body::Async(start) => {
                    let future = self.future.get_or_insert_with(|| start(TestContext::get()));
                    future.as_mut().poll(&mut Context::from_waker(&WAKER))
                }
            });
            let outcome = match outcome {
                Ok(Poll::Pending) => return Poll::Pending,
                Ok(Poll::Ready(error)) => Ok(error),
                Err(stopped) => Err(stopped),
            };
            if !judge(part.place(), outcome, should_panic) {
                break;
            }
            self.future = None;
            self.parts.pop_front();
        }
        Poll::Ready(())
    }
}

/// Records what went wrong, and says whether the next part may run.
fn judge(
    place: Place,
    outcome: Result<Option<String>, Stopped>,
    should_panic: Option<&str>,
) -> bool {
    let fail = |place, message: &str| (host::get().fail)(place, Text::new(message));
    match (&outcome, should_panic) {
        (Ok(None), None) => return true,
        (Ok(None), Some(_)) => fail(place, "expected the test to panic, but it did not"),
        (Ok(Some(error)), _) => fail(place, &format!("returned an error: {error}")),
        (Err(Stopped::Skipped), _) => {}
        (Err(Stopped::Panicked(panic)), None) => fail(panic.place_or(place), &panic.message),
        (Err(Stopped::Panicked(panic)), Some(text)) if panic.message.contains(text) => {}
        (Err(Stopped::Panicked(panic)), Some(text)) => fail(
            panic.place_or(place),
            &format!(
                "expected a panic containing {text:?}, but got: {}",
                panic.message
            ),
        ),
    }
    false
}

/// Runs code that must not unwind into the runtime, and records its panic or error.
pub fn guard(place: Place, code: impl FnOnce() -> Option<String>) {
    judge(place, panics::catch(false, code), None);
    // An unfinished line would otherwise come out in the next test's output.
    let _ = std::io::stdout().flush();
}

pub fn stop() {
    let Some(Current { test, future, .. }) = CURRENT.take() else {
        return;
    };
    WAKE_NEXT_FRAME.take();
    guard(test.place(), || {
        drop(future);
        None
    });
    let hooks = REGISTRY.hooks.iter().rev();
    hooks
        .filter(|hook| matches!(hook.kind, Kind::AfterEach) && hook.applies_to(test))
        .for_each(run_hook);
    // Before the teardowns free the objects that they wait on or use.
    end_tasks(test);
}

fn end_tasks(test: &Entry) {
    guard(test.place(), || {
        tasks::end_pending();
        None
    });
}

pub fn run_hooks<'a>(hooks: impl Iterator<Item = &'a &'static Entry>) {
    panics::watch();
    hooks.for_each(run_hook);
}

fn run_hook(hook: &&'static Entry) {
    if let Body::Sync(run) = hook.body {
        guard(hook.place(), || run(TestContext::get()));
    }
}
