//! Drives the current GDScript test through its hooks and its body.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use gdextest_abi::Step;
use godot::prelude::*;

use super::calls::as_suspended;
use super::suites::{Case, Suite};
use super::waits;
use crate::record::{self, ScriptCall};
use crate::watch::Connection;
use crate::{census, error_printing, objects, pending, test_state};

const AFTER_EACH: &str = "after_each";
const MUTED: &str = "the test or a hook returned with error printing off, which hides a script error that may \
                     have cut it short: switch printing on again before the function ends";

struct Current {
    suite: Rc<Suite>,
    instance: u64,
    /// The methods still to call, with their arguments. The last is `after_each`.
    calls: VecDeque<(String, VarArray)>,
    suspended: Option<Suspended>,
    last_serial: u64,
    /// With the test's method. It is dropped if one of the calls is cut short.
    finished: Option<(String, Finished)>,
}

/// Has the test's suite and method once all its calls have returned.
type Finished = Rc<Cell<Option<(Rc<Suite>, String)>>>;

/// A method that has awaited.
struct Suspended {
    has_returned: Rc<Cell<bool>>,
    _connection: Connection,
    /// The engine's state of the call, which ends the connection if it is dropped first.
    _state: Gd<Object>,
}

thread_local!(static CURRENT: RefCell<Option<Current>> = const { RefCell::new(None) });

fn begin_call(suite: &Suite, method: &str) {
    record::begin_script_call(ScriptCall {
        files: Arc::clone(&suite.files),
        function: method.to_owned(),
        has_ended: false,
    });
}

fn call(suite: &Suite, instance: u64, method: &str, arguments: &VarArray) -> Option<Gd<Object>> {
    begin_call(suite, method);
    let arguments: Vec<Variant> = arguments.iter_shared().collect();
    let returned = objects::find::<Object>(instance).and_then(|mut instance| {
        instance
            .try_call(method, &arguments)
            .map_err(|_| match arguments.len() {
                0 => "it takes arguments, and `configure` gives it no cases".to_owned(),
                _ => "the case's arguments do not fit its parameters, in number or type".to_owned(),
            })
    });
    let refuse = |reason| {
        record::report(suite.failure(method, format!("`{method}` cannot be called: {reason}")));
        record::end_script_call();
    };
    as_suspended(&returned.map_err(refuse).ok()?)
}

fn instantiate(suite: &Suite) -> Option<u64> {
    begin_call(suite, "_init");
    let instance = suite.instantiate().map(|instance| objects::id(&instance));
    if instance.is_none() {
        record::report(suite.failure("_init", "the suite could not be instanced"));
    }
    instance
}

pub fn run_hook(suite: &Suite, hook: &str) {
    if !suite.overrides(hook) {
        return;
    }
    let Some(instance) = instantiate(suite) else {
        return;
    };
    if call(suite, instance, hook, &VarArray::new()).is_some() {
        record::report(suite.failure(hook, format!("`{hook}` cannot await")));
    }
    objects::find::<Object>(instance)
        .into_iter()
        .for_each(Gd::free);
    waits::drop_all();
}

pub fn select(case: &Case) {
    let Some(instance) = instantiate(&case.suite) else {
        return;
    };
    let context = objects::find::<Object>(instance)
        .ok()
        .and_then(|suite| suite.get("ctx").object_id());
    census::discount(instance);
    context
        .into_iter()
        .for_each(|id| census::discount(id.to_i64().cast_unsigned()));
    let finished = Finished::default();
    if let Ok(test) = test_state::current() {
        let finished = Rc::clone(&finished);
        // As the first teardown it runs last.
        test.cleanup
            .add_teardown(move || retire(instance, finished));
    }
    let hook = |name: &str| (name.to_owned(), VarArray::new());
    // A test may change its arguments, and may run again.
    let body = (case.method.clone(), case.arguments.duplicate_deep());
    CURRENT.set(Some(Current {
        suite: Rc::clone(&case.suite),
        instance,
        calls: [hook("before_each"), body, hook(AFTER_EACH)].into(),
        suspended: None,
        last_serial: 0,
        finished: Some((case.method.clone(), finished)),
    }));
}

/// Frees the suite's instance, after the calls that the test has deferred.
fn retire(instance: u64, finished: Finished) {
    let Ok(test) = test_state::current() else {
        return;
    };
    let scripts = test.suspended_scripts.take();
    let free = move || {
        // A suspended method ends with its instance, and its remaining checks with it.
        let count = || scripts.iter().filter(|&&id| pending::can_go_on(id)).count();
        let before = count();
        objects::find::<Object>(instance)
            .into_iter()
            .for_each(Gd::free);
        if let Some((suite, method)) = finished.take().filter(|_| count() < before) {
            let message = "the test ended while a function of its suite was still at an `await`: \
                           write `await` before the call of that function";
            record::report(suite.failure(&method, message));
        }
    };
    if test.waits.has_quit.get() {
        free();
    } else {
        Callable::from_fn("gdextest", move |_| free()).call_deferred(&[]);
    }
}

pub fn resume() -> Step {
    let Some(mut current) = CURRENT.take() else {
        return Step::Done;
    };
    let step = current.advance();
    CURRENT.set(Some(current));
    step
}

impl Current {
    fn advance(&mut self) -> Step {
        loop {
            if let Some(suspended) = &self.suspended {
                let is_over = || suspended.has_returned.get() || record::script_call_has_ended();
                while !is_over() && waits::resolve_next() {}
                if !is_over() {
                    // Each await makes an object, so with no new one the test has not moved.
                    let last = std::mem::replace(&mut self.last_serial, census::serial_now());
                    return if self.last_serial > last + 1 {
                        Step::Woken
                    } else {
                        Step::Waiting
                    };
                }
                self.suspended = None;
            }
            if let Some((method, _)) = self.finished.as_ref().filter(|_| error_printing::is_off()) {
                record::report(self.suite.failure(method, MUTED));
                record::end_script_call();
            }
            if record::script_call_has_ended() {
                waits::drop_all();
                self.finished = None;
                self.calls.retain(|(method, _)| method == AFTER_EACH);
            }
            let Some((method, arguments)) = self.calls.pop_front() else {
                if !waits::report_unawaited()
                    && let Some((method, finished)) = self.finished.take()
                {
                    finished.set(Some((Rc::clone(&self.suite), method)));
                }
                return Step::Done;
            };
            self.suspended =
                call(&self.suite, self.instance, &method, &arguments).map(Suspended::new);
        }
    }
}

impl Suspended {
    fn new(state: Gd<Object>) -> Self {
        let has_returned = Rc::new(Cell::new(false));
        let flag = Rc::clone(&has_returned);
        let completed = Signal::from_object_signal(&state, "completed");
        Self {
            has_returned,
            _connection: Connection::new(completed, move |_| flag.set(true)),
            _state: state,
        }
    }
}

/// After a timeout, `after_each` still runs, up to its first await.
pub fn stop() {
    waits::drop_all();
    if let Some(mut current) = CURRENT.take()
        && let Some((method, arguments)) = current.calls.pop_back()
    {
        call(&current.suite, current.instance, &method, &arguments);
        waits::drop_all();
    }
}

pub fn abandon() {
    waits::drop_all();
    let instance = CURRENT
        .take()
        .and_then(|current| objects::find::<Object>(current.instance).ok());
    instance.into_iter().for_each(Gd::free);
}
