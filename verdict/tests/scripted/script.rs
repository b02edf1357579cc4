//! What a scripted project does wrong, and the strategies that draw one.

use gdextest_protocol::settings::{Checks, HostKind, Level, Settings};
use gdextest_protocol::test::{Allow, Isolate, Runner, Test};
use gdextest_verdict::{Mode, Options};
use proptest::prelude::*;
use proptest::sample::select;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Check,
    Error,
    /// In the output alone, as before the Logger exists.
    PrintedError,
    Panic,
    Sanitizer,
    Crash,
    Hang,
    Quit,
    Exit,
    RuntimePanic,
}

/// What a test does with objects. Only the last four leak.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Nothing,
    /// Makes the process's one cached resource, unless it is there.
    UsesCache,
    /// Puts an object into an autoload's node, which may have leaked at start-up.
    FillsAutoload,
    Node,
    Cycle,
    Rid,
    /// Uses the cached resource, and never lets go of it.
    HoldsCache,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Always,
    /// At the test's first attempts in the whole run.
    First(u32),
    /// At every attempt but the first.
    Later,
    /// When the test with this index has run before it in the process.
    After(usize),
}

#[derive(Clone, Debug)]
pub struct Scripted {
    pub test: Test,
    pub fault: Option<(Fault, When)>,
    /// An attempt that fails leaves a node behind, which holds the cache and a RID.
    pub fails_untidily: bool,
    pub memory: Memory,
    pub skips: bool,
    /// It changes something that cannot be put back.
    pub spoils_process: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Startup,
    BeforeRun,
    /// Just before the process's attempt with this number.
    BeforeTest(usize),
    AfterRun,
    Shutdown,
}

#[derive(Clone, Debug)]
pub struct Script {
    pub tests: Vec<Scripted>,
    /// Each in the process with this id, or in every process.
    pub outside: Vec<(Moment, Fault, Option<usize>)>,
    pub startup_leaks_node: bool,
    pub startup_leaks_rid: bool,
    pub cannot_start: Option<usize>,
    pub loses_stderr: Option<usize>,
    pub ctrl_c_at_step: Option<usize>,
    pub options: Options,
    /// Chooses which engine speaks next.
    pub interleaving: u64,
}

impl Scripted {
    pub fn leaks(&self) -> bool {
        use Memory::*;
        matches!(self.memory, Node | Cycle | Rid | HoldsCache)
    }
}

fn rarely<T: Clone + std::fmt::Debug>(
    one_in: u32,
    strategy: impl Strategy<Value = T>,
) -> impl Strategy<Value = Option<T>> {
    proptest::option::weighted(1.0 / f64::from(one_in), strategy)
}

fn one_in(count: u32) -> impl Strategy<Value = bool> {
    proptest::bool::weighted(1.0 / f64::from(count))
}

fn scripted() -> impl Strategy<Value = Scripted> {
    use {Fault::*, Memory::*};
    let fault = select(&[Check, Error, Panic, Sanitizer, Crash, Hang, Quit, Exit][..]);
    let when = prop_oneof![
        4 => select(&[When::Always, When::First(1), When::First(2), When::Later][..]),
        1 => (0..4_usize).prop_map(When::After),
    ];
    let memory = prop_oneof![
        6 => select(&[Nothing, UsesCache, FillsAutoload][..]),
        1 => select(&[Node, Cycle, Rid, HoldsCache][..]),
    ];
    let marks = (
        one_in(12),
        one_in(12),
        one_in(12),
        one_in(2),
        one_in(3),
        one_in(8),
    );
    let faults = (rarely(6, (fault, when)), one_in(2), memory, one_in(12));
    let apart = (
        rarely(16, select(&[Isolate::Test, Isolate::Suite][..])),
        one_in(16),
    );
    (0..3, marks, faults, apart).prop_map(|(suite, marks, faults, (isolate, spoils_process))| {
        let (ignored, alone, editor, flaky, may_leak, may_err) = marks;
        let (fault, fails_untidily, memory, skips) = faults;
        let tags = [("editor", editor), ("flaky", flaky)].into_iter();
        let test = Test {
            suite: format!("suite{suite}"),
            tags: tags.filter(|tag| tag.1).map(|tag| tag.0.into()).collect(),
            ignored: ignored.then(String::new),
            alone,
            isolate,
            allow: Allow {
                leaks: may_leak,
                errors: may_err,
                panics: may_err,
            },
            ..Test::default()
        };
        Scripted {
            test,
            fault,
            fails_untidily,
            memory,
            skips,
            spoils_process,
        }
    })
}

fn options() -> impl Strategy<Value = Options> {
    let level = || rarely(6, select(&[Level::Warn, Level::Ignore][..]));
    let levels = [(); 5].map(|()| level().prop_map(Option::unwrap_or_default));
    let counts = (1..4_usize, rarely(5, 1..3_u32), rarely(8, 2..4_u32));
    let flags = (one_in(8), one_in(10), rarely(3, 1..99_u32), one_in(2));
    (levels, counts, flags).prop_map(
        |(levels, counts, (isolate, fail_fast, shuffle, diagnose))| {
            let [errors, panics, leaks, startup, shutdown] = levels;
            let checks = Checks {
                errors,
                panics,
                leaks,
                startup,
                shutdown,
            };
            let settings = Settings {
                checks,
                ..Settings::default()
            };
            let mut options = Options {
                jobs: counts.0,
                retries: counts.1.unwrap_or(0),
                repeat: counts.2.unwrap_or(1),
                isolate,
                fail_fast,
                diagnose: diagnose.then(Vec::new),
                ..Options::new(Mode::Supervised, HostKind::Runtime.headless(), settings)
            };
            options.selection.shuffle = shuffle;
            options
        },
    )
}

fn outside() -> impl Strategy<Value = (Moment, Fault, Option<usize>)> {
    use {Fault::*, Moment::*};
    let anywhere = [
        Check,
        Error,
        Panic,
        Sanitizer,
        Crash,
        Hang,
        Exit,
        RuntimePanic,
    ];
    let moment = prop_oneof![
        2 => select(&[Startup, BeforeRun, AfterRun, Shutdown][..]),
        1 => (0..4_usize).prop_map(BeforeTest),
    ];
    let fault = prop_oneof![
        8 => (moment, select(anywhere.to_vec())),
        1 => (select(&[Startup, Shutdown][..]), Just(PrintedError)),
    ];
    // A sanitizer's line between two tests is in the output of the second.
    let fault = fault.prop_map(|pair| match pair {
        (BeforeTest(number), Sanitizer) => (BeforeTest(number), Error),
        pair => pair,
    });
    (fault, rarely(2, 0..4_usize)).prop_map(|((moment, fault), only)| (moment, fault, only))
}

/// Two of the three suites become scripts of other frameworks, which know none of our options.
fn give_to_frameworks(tests: &mut [Scripted], options: &mut Options) {
    for (suite, runner, host) in [
        ("suite1", Runner::Gut, HostKind::Gut.headless()),
        ("suite2", Runner::GdUnit4, HostKind::GdUnit4.headless()),
    ] {
        for scripted in tests
            .iter_mut()
            .filter(|scripted| scripted.test.suite == suite)
        {
            scripted.test = Test {
                suite: suite.to_owned(),
                script: suite.to_owned(),
                name: scripted.test.name.clone(),
                runner,
                ..Test::default()
            };
        }
        options.listers.push(host);
    }
    tests.sort_by_key(|scripted| scripted.test.runner != Runner::Sdk);
}

pub fn script() -> impl Strategy<Value = Script> {
    let tests = proptest::collection::vec(scripted(), 1..10);
    let outside = rarely(4, proptest::collection::vec(outside(), 1..3));
    let leaks = (one_in(8), one_in(12));
    let system = (
        rarely(30, 1..5_usize),
        rarely(30, 0..3_usize),
        rarely(10, 0..80_usize),
    );
    (
        tests,
        outside,
        leaks,
        system,
        options(),
        any::<u64>(),
        one_in(3),
    )
        .prop_map(
            |(mut tests, outside, leaks, system, mut options, interleaving, has_frameworks)| {
                for (number, scripted) in tests.iter_mut().enumerate() {
                    scripted.test.name = number.to_string();
                }
                if has_frameworks {
                    give_to_frameworks(&mut tests, &mut options);
                }
                Script {
                    tests,
                    outside: outside.unwrap_or_default(),
                    startup_leaks_node: leaks.0,
                    startup_leaks_rid: leaks.1,
                    cannot_start: system.0,
                    loses_stderr: system.1,
                    ctrl_c_at_step: system.2,
                    options,
                    interleaving,
                }
            },
        )
}
