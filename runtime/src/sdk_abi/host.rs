//! The table that SDKs call. Each entry converts its arguments and hands over to the module in charge.

use std::ffi::c_void;

use gdextest_abi::{Budgets, Host, Place, Refusal, SignalName, Text, Wait};
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::trace::Trace;

use super::answer::answer;
use super::{input, screenshots};
use crate::signals::SignalKey;
use crate::stack::throws;
use crate::{diff, link, record, scene, test_state};

pub static HOST: Host = Host {
    fail,
    fail_unequal,
    skip,
    panicked,
    caught,
    expect_error,
    budgets,
    wait_begin,
    wait_poll,
    wait_end,
    add_teardown,
    track_object,
    track_ref,
    free_at_teardown,
    add_child,
    instantiate,
    mount,
    signal_watch,
    signal_unwatch,
    signal_reset,
    signal_reset_all,
    signal_count,
    signal_arguments,
    input_action: input::action,
    input_key: input::key,
    input_move: input::move_to,
    input_hover: input::hover,
    input_button: input::button,
    wait_within,
    expect_quit,
    ended_pending_work,
    thrown,
    fail_thrown,
    catching,
    input_text: input::text,
    input_click: input::click,
    input_move_by: input::move_by,
    input_scroll: input::scroll,
    input_joy_button: input::joy_button,
    input_joy_axis: input::joy_axis,
    input_touch: input::touch,
    input_drag: input::drag,
    input_lift: input::lift,
    input_tap: input::tap,
    input_swipe: input::swipe,
    input_hold_action: input::hold_action,
    input_hold_key: input::hold_key,
    input_hold_button: input::hold_button,
    input_hold_joy_button: input::hold_joy_button,
    screenshot: screenshots::take,
    expect_screenshot: screenshots::expect,
};

fn at(kind: Kind, place: Place, message: String) -> Failure {
    Failure::at(kind, place.file.read(), place.line, message)
}

fn key(signal: SignalName) -> SignalKey {
    SignalKey {
        object: signal.object,
        name: signal.name.read(),
    }
}

extern "C" fn fail(place: Place, message: Text) {
    record::report_check(at(Kind::Check, place, message.read()));
}

extern "C" fn fail_unequal(place: Place, headline: Text, left: Text, right: Text) {
    let values = diff::describe(&left.read(), &right.read());
    record::report_check(at(
        Kind::Check,
        place,
        format!("{}\n{values}", headline.read()),
    ));
}

extern "C" fn skip(reason: Text) {
    record::skip(reason.read());
}

extern "C" fn panicked(place: Place, message: Text) -> u64 {
    record::add_fault(at(Kind::Panic, place, message.read()))
}

extern "C" fn caught(ticket: u64) {
    record::caught(ticket);
}

extern "C" fn expect_error(place: Place, text: Text) {
    record::expect_error(at(Kind::MissingError, place, text.read()));
}

extern "C" fn budgets() -> Budgets {
    let settings = link::settings().cloned().unwrap_or_default();
    Budgets {
        wait_timeout_ms: settings.wait_timeout_ms,
        test_timeout_ms: settings.test_timeout_ms,
        flaky_retries: settings.flaky_retries,
    }
}

extern "C" fn wait_begin(wait: &Wait, id: &mut u64) -> Refusal {
    let origin = at(Kind::Timeout, wait.place, wait.label.read());
    answer(|test| {
        test.waits
            .begin(wait.kind, wait.amount, &key(wait.signal), origin)
            .map(|new| *id = new)
    })
}

extern "C" fn wait_poll(id: u64, timeout_ms: u64) -> bool {
    let timeout_ms = (timeout_ms > 0).then_some(timeout_ms);
    test_state::current().is_ok_and(|test| test.waits.poll(id, timeout_ms))
}

unsafe extern "C" fn wait_end(id: u64, arguments: *mut c_void) {
    let emitted = test_state::current().map(|test| test.waits.end(id));
    if let Some(emitted) = emitted.ok().flatten().filter(|_| !arguments.is_null()) {
        // SAFETY: the ABI asks for an initialised Variant.
        unsafe { emitted.assign_to(arguments) };
    }
}

extern "C" fn add_teardown(run: unsafe extern "C" fn(*mut c_void), data: *mut c_void) {
    // SAFETY: the SDK gave these two together, to be called once.
    let teardown = move || unsafe { run(data) };
    if let Ok(test) = test_state::current() {
        test.cleanup.add_teardown(teardown);
    }
}

extern "C" fn track_object(place: Place, object: u64) -> Refusal {
    answer(|test| {
        test.cleanup
            .track_object(at(Kind::TrackedLeak, place, String::new()), object)
    })
}

extern "C" fn track_ref(place: Place, object: u64, handles: u32) -> Refusal {
    answer(|test| {
        test.cleanup
            .track_ref(at(Kind::TrackedLeak, place, String::new()), object, handles)
    })
}

extern "C" fn free_at_teardown(object: u64) -> Refusal {
    answer(|test| test.cleanup.free_at_teardown(object))
}

extern "C" fn add_child(node: u64) -> Refusal {
    answer(|test| scene::add_child(node, &test.cleanup))
}

extern "C" fn instantiate(path: Text, node: &mut u64) -> Refusal {
    answer(|test| scene::instantiate(&path.read(), &test.cleanup).map(|new| *node = new))
}

extern "C" fn mount(node: u64) -> Refusal {
    answer(|test| scene::mount(node, &test.cleanup))
}

extern "C" fn signal_watch(signal: SignalName) -> Refusal {
    answer(|test| test.signals.watch(key(signal)))
}

extern "C" fn signal_unwatch(signal: SignalName) -> Refusal {
    answer(|test| test.signals.unwatch(&key(signal)))
}

extern "C" fn signal_reset(signal: SignalName) -> Refusal {
    answer(|test| test.signals.reset(&key(signal)))
}

extern "C" fn signal_reset_all() {
    if let Ok(test) = test_state::current() {
        test.signals.reset_all();
    }
}

extern "C" fn signal_count(signal: SignalName, count: &mut usize) -> Refusal {
    answer(|test| {
        test.signals
            .count(&key(signal))
            .map(|emissions| *count = emissions)
    })
}

unsafe extern "C" fn signal_arguments(
    signal: SignalName,
    emission: usize,
    arguments: *mut c_void,
) -> Refusal {
    answer(|test| {
        let emitted = test.signals.arguments(&key(signal), emission)?;
        // SAFETY: the ABI asks for an initialised Variant.
        unsafe { emitted.assign_to(arguments) };
        Ok(())
    })
}

extern "C" fn wait_within(id: u64, seconds: f64) -> Refusal {
    answer(|test| test.waits.limit(id, seconds))
}

extern "C" fn expect_quit(place: Place) -> Refusal {
    answer(|test| {
        (test.expected_quit).get_or_init(|| at(Kind::Check, place, String::new()));
        Ok(())
    })
}

extern "C" fn ended_pending_work() {
    if let Ok(test) = test_state::current() {
        test.has_ended_work.set(true);
    }
}

extern "C" fn thrown(exception: usize) {
    throws::remember(exception);
}

extern "C" fn catching() {
    throws::catching();
}

extern "C" fn fail_thrown(place: Place, message: Text, exception: usize) {
    let trace = Trace::of(throws::take(exception), true);
    record::report(at(Kind::Check, place, message.read()).with(trace));
}
