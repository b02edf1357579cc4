//! The class that the adapters for GUT and gdUnit4 call. An adapter is the engine's main loop. It asks
//! for tests, has its framework run them, and says where each begins and ends.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::Instant;

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::headless::Remedy;
use gdextest_protocol::suites::is_within;
use gdextest_protocol::test::{RENDER_TAG, Runner, Test};
use gdextest_protocol::wire::{Finish, Job, Message, Tests, Unusable};
use godot::classes::Script;
use godot::prelude::*;

use crate::engine_abi::output;
use crate::render::failed_scene;
use crate::{census, error_printing, link, listing, record, script_loading, shutdown, suites_file};

#[derive(GodotClass)]
#[class(no_init, tool, base = Object)]
struct GdextestAdapter {}

#[derive(Default)]
struct State {
    listed: Vec<Test>,
    /// Those that the adapter has been given and has not finished.
    given: VecDeque<Test>,
    /// When the first of those began.
    began: Option<Instant>,
    /// What the supervisor has asked for in place of more tests.
    last_job: Option<Job>,
}

thread_local!(static STATE: RefCell<State> = RefCell::default());

fn runner() -> (Runner, bool) {
    match link::tests() {
        Some(&Tests::Framework { runner, lists }) => (runner, lists),
        _ => Default::default(),
    }
}

fn add_to_list(file: &str, test: Test) {
    thread_local!(static RENDER: Vec<String> = suites_file::read().render);
    let script = script_loading::suite_name(file, "");
    let renders = RENDER.with(|named| named.iter().any(|named| is_within(&script, named)));
    let test = Test {
        runner: runner().0,
        tags: Vec::from_iter(renders.then(|| RENDER_TAG.to_owned())),
        script,
        awaits: script_loading::awaits(file),
        ..test
    };
    STATE.with_borrow_mut(|state| state.listed.push(test));
}

/// How GUT and gdUnit4 begin a failure that is about an error of the engine's.
const QUOTES_ERROR: [&str; 2] = ["Unexpected Errors", "Godot Runtime Error"];

/// A line that is not above 0 stands for the running test's own.
fn report(kind: Kind, line: i64, message: String) {
    let place = STATE.with_borrow(|state| {
        let test = state.given.front().filter(|_| state.began.is_some())?;
        let line = u32::try_from(line).ok().filter(|&line| line > 0);
        Some((test.file.clone(), line.unwrap_or(test.line)))
    });
    let (file, line) = place.unwrap_or_default();
    let source = message
        .is_empty()
        .then(|| script_loading::line_text(&file, line));
    let message =
        (source.flatten()).map_or(message, |source| format!("`{}` failed", source.trim()));
    let quotes_error = QUOTES_ERROR
        .iter()
        .any(|start| message.trim_start().starts_with(start));
    let trace = quotes_error
        .then(|| record::trace_of_quoted(&message))
        .flatten();
    record::report(Failure::at(kind, file, line, message).with(trace.unwrap_or_default()));
}

fn inner_class(test: &Test) -> &str {
    let class = test.suite.strip_prefix(&test.script).unwrap_or_default();
    class.trim_start_matches('.')
}

fn find_hook(hook: &str, base: &str) -> Option<(String, u32)> {
    let test = STATE.with_borrow(|state| state.given.front().cloned())?;
    let file = format!("res://{}", test.script);
    let mut bases = script_loading::files_of(&try_load(&file).ok()?);
    bases.retain(|file| file != base);
    script_loading::find_function(&file, inner_class(&test), hook, &bases)
}

fn begin_job() {
    link::send_now(Message::Started);
    record::open();
}

/// Runs the jobs that are no tests on the way. It gives none once the run is to end.
fn next_tests() -> Vec<Test> {
    while STATE.with_borrow(|state| state.last_job.is_none()) {
        match link::next_job() {
            Job::Scripts(tests) => return tests,
            Job::BeforeRun => {
                begin_job();
                link::send(Message::Finished(record::close()));
            }
            Job::Inspect { free } => shutdown::inspect(free),
            job => {
                if job == Job::AfterRun {
                    begin_job();
                }
                STATE.with_borrow_mut(|state| state.last_job = Some(job));
            }
        }
    }
    Vec::new()
}

#[godot_api]
impl GdextestAdapter {
    /// Whether this process is to find the tests. Others load only the scripts that they are given.
    #[func]
    fn wants_list() -> bool {
        runner().1
    }

    /// Calls `load`, and gives the script. One that is broken is listed as that.
    #[func]
    fn load_script(file: String, load: Callable) -> Option<Gd<Script>> {
        let loaded = script_loading::load(&file, || drop(load.call(&[])));
        loaded.map_err(|entry| add_to_list(&file, *entry)).ok()
    }

    /// For a script that every test counts on. If it is broken, the run fails whatever is selected.
    #[func]
    fn require_script(file: String) {
        let broken = script_loading::load(&file, || {})
            .err()
            .and_then(|entry| entry.broken);
        let failures = broken.into_iter().flat_map(|broken| broken.failures);
        failures.for_each(record::report);
    }

    /// `script` is the file's own, or its inner class of the name `class`. The limit is the framework's own.
    #[func]
    fn add_test(
        file: String,
        class: String,
        script: Gd<Script>,
        function: String,
        name: String,
        limit_ms: i64,
    ) {
        let bases = script_loading::files_of(&script);
        let (declared_in, line) = script_loading::declaration(&file, &class, &function, &bases);
        let ours = link::settings().map_or(0, |settings| settings.test_timeout_ms);
        let test = Test {
            suite: script_loading::suite_name(&file, &class),
            name,
            file: declared_in,
            line,
            timeout_ms: u64::try_from(limit_ms).ok().filter(|&limit| limit > ours),
            ..Test::default()
        };
        add_to_list(&file, test);
    }

    /// A suite that the config names and that has no tests is a mistake, which `if_empty` describes.
    #[func]
    fn end_start_up(if_empty: String) {
        error_printing::switch_on();
        let listed = STATE.with_borrow_mut(|state| std::mem::take(&mut state.listed));
        if listed.is_empty() && Self::wants_list() {
            return Self::refuse(if_empty);
        }
        listing::send(listed);
        output::keep_for_tests();
    }

    /// In place of `end_start_up`.
    #[func]
    fn refuse(reason: String) {
        link::send_now(Message::Unusable(Unusable::Framework(reason)));
    }

    /// Blocks until there are tests to run, or the run is to end. Each has `file`, `inner` and `name`.
    #[func]
    fn next_tests() -> Array<VarDictionary> {
        let tests = next_tests();
        let describe = |test: &Test| {
            let mut described = VarDictionary::new();
            described.set("file", format!("res://{}", test.script));
            described.set("inner", inner_class(test));
            described.set("name", test.name.as_str());
            described
        };
        let described = tests.iter().map(describe).collect();
        STATE.with_borrow_mut(|state| state.given = tests.into());
        described
    }

    /// Begins the first of the given tests that has not ended, unless it has begun.
    #[func]
    fn begin_test() {
        if STATE.with_borrow(|state| state.began.is_none() && !state.given.is_empty()) {
            STATE.with_borrow_mut(|state| state.began = Some(Instant::now()));
            begin_job();
            census::begin_attempt();
        }
    }

    #[func]
    fn fail(line: i64, message: String) {
        report(Kind::Check, line, message);
        Self::look_at_scene();
    }

    /// For when a check has just failed, and the test's nodes are still there.
    #[func]
    fn look_at_scene() {
        if STATE.with_borrow(|state| state.began.is_some()) {
            failed_scene::look(true);
        }
    }

    /// For a hook around a whole script, which is the fault of none of its tests.
    #[func]
    fn report_hook(file: String, line: i64, message: String, has_failed: bool) {
        let kind = if has_failed { Kind::Hook } else { Kind::Note };
        let line = u32::try_from(line).unwrap_or(0).max(1);
        link::send_now(Message::InHook(Failure::at(kind, file, line, message)));
    }

    /// The errors since the test began came from this hook, which runs before a script's first test.
    #[func]
    fn blame_hook(hook: String) {
        for fault in record::take_faults() {
            let message = format!("in `{hook}`: {}", fault.message);
            link::send_now(Message::InHook(fault.saying(message)));
        }
    }

    /// Whether the running test's script has this hook. `base` is the framework's class, which has an empty one.
    #[func]
    fn has_hook(hook: String, base: String) -> bool {
        find_hook(&hook, &base).is_some()
    }

    /// For a script's last test. If the script has this hook, the test ends here, and what goes wrong
    /// until the next one begins is the hook's.
    #[func]
    fn end_test_before_hook(hook: String, base: String, is_last: bool) {
        if let Some((file, line)) = find_hook(&hook, &base) {
            Self::end_test(is_last);
            let hook = Failure::at(Kind::Hook, file, line, format!("`{hook}`"));
            link::send_now(Message::HookBegan(hook));
        }
    }

    #[func]
    fn warn(line: i64, message: String) {
        report(Kind::Note, line, message);
    }

    #[func]
    fn skip(reason: String) {
        record::skip(reason);
    }

    #[func]
    fn excuse_error(text: String) {
        record::excuse_error(&text);
    }

    /// With `is_last`, the process runs no more tests, whatever it has been given.
    #[func]
    fn end_test(is_last: bool) {
        let began = STATE.with_borrow_mut(|state| {
            state
                .began
                .take()
                .inspect(|_| drop(state.given.pop_front()))
        });
        let Some(began) = began else {
            return;
        };
        error_printing::switch_on();
        if record::may_have_failed() {
            failed_scene::look(true);
        }
        failed_scene::report(Remedy::ListScript);
        let finish = record::close();
        census::end_attempt_unnamed();
        link::send(Message::Finished(Finish {
            micros: u64::try_from(began.elapsed().as_micros()).unwrap_or(u64::MAX),
            ids: census::id_limits(),
            needs_new_process: is_last,
            ..finish
        }));
    }

    /// For when the framework's own run has ended, with its last hooks.
    #[func]
    fn end_run() {
        next_tests();
        if STATE.with_borrow(|state| state.last_job == Some(Job::AfterRun)) {
            link::send(Message::Finished(record::close()));
            STATE.with_borrow_mut(|state| state.last_job = None);
            next_tests();
        }
        shutdown::quit(None);
    }
}
