//! The tests and hooks that were linked into this library.

use std::fmt::Debug;
use std::pin::Pin;
use std::sync::{LazyLock, Mutex, PoisonError};

use gdextest_abi::{Case, Place, Text};

use crate::TestContext;

/// What a test or hook may return.
#[diagnostic::on_unimplemented(message = "a test returns `()` or `Result<(), E>`, not `{Self}`")]
pub trait Outcome {
    /// Gives the text of an error.
    fn error(self) -> Option<String>;
}

impl Outcome for () {
    fn error(self) -> Option<String> {
        None
    }
}

impl<E: Debug> Outcome for Result<(), E> {
    fn error(self) -> Option<String> {
        self.err().map(|error| format!("{error:?}"))
    }
}

pub type Running = Pin<Box<dyn Future<Output = Option<String>>>>;

pub enum Body {
    Sync(fn(&'static TestContext) -> Option<String>),
    Async(fn(&'static TestContext) -> Running),
}

pub enum Kind {
    Test(Options),
    BeforeEach,
    AfterEach,
    BeforeRun,
    AfterRun,
}

pub struct Options {
    pub name: &'static str,
    /// The position in `cases(..)`.
    pub case: usize,
    pub tags: &'static str,
    pub timeout_ms: u64,
    pub flags: u32,
    pub ignore_reason: &'static str,
    pub should_panic: Option<&'static str>,
}

pub struct Entry {
    pub kind: Kind,
    pub body: Body,
    pub module: &'static str,
    pub file: &'static str,
    pub line: u32,
    /// The function's, which orders the tests that one macro call made.
    pub name: &'static str,
}

impl Entry {
    pub(crate) fn place(&self) -> Place<'static> {
        Place {
            file: Text::new(self.file),
            line: self.line,
        }
    }

    pub(crate) fn applies_to(&self, test: &Entry) -> bool {
        test.module
            .strip_prefix(self.module)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
    }

    pub(crate) fn describe(&self, options: &Options) -> Case {
        Case {
            suite: Text::new(
                self.module
                    .split_once("::")
                    .map_or(self.module, |(_, inner)| inner),
            ),
            name: Text::new(options.name),
            place: self.place(),
            tags: Text::new(options.tags),
            ignore_reason: Text::new(options.ignore_reason),
            timeout_ms: options.timeout_ms,
            flags: options.flags,
        }
    }
}

static LINKED: Mutex<Vec<&'static Entry>> = Mutex::new(Vec::new());

/// Called while the library loads, before the engine's bindings exist.
pub fn register(entry: &'static Entry) {
    LINKED
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(entry);
}

pub(crate) struct Registry {
    /// By file, then line: the linker's order differs from build to build.
    pub tests: Vec<(&'static Entry, &'static Options)>,
    /// Those of outer modules first.
    pub hooks: Vec<&'static Entry>,
}

pub(crate) static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = Registry {
        tests: Vec::new(),
        hooks: Vec::new(),
    };
    for &entry in LINKED.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        match &entry.kind {
            Kind::Test(options) => registry.tests.push((entry, options)),
            _ => registry.hooks.push(entry),
        }
    }
    registry.tests.sort_by_key(|(test, options)| {
        (test.file, test.line, test.module, test.name, options.case)
    });
    registry.hooks.sort_by_key(|hook| {
        (
            hook.module.matches("::").count(),
            hook.file,
            hook.line,
            hook.name,
        )
    });
    registry
});

/// Adds an entry to the registry when the library is loaded.
#[doc(hidden)]
#[macro_export]
macro_rules! __register {
    (@sync $context:ident $call:expr) => {
        $crate::__private::Body::Sync(|$context| {
            let _ = $context;
            $crate::Outcome::error($call)
        })
    };
    (@async $context:ident $call:expr) => {
        $crate::__private::Body::Async(|$context| {
            let _ = $context;
            ::std::boxed::Box::pin(async move { $crate::Outcome::error($call.await) })
        })
    };
    ($kind:ident $(($options:expr))?, $form:tt, $context:ident, $name:ident $arguments:tt) => {
        const _: () = {
            static __GDEXTEST_ENTRY: $crate::__private::Entry = $crate::__private::Entry {
                kind: $crate::__private::Kind::$kind $(($options))?,
                body: $crate::__register!(@$form $context $name $arguments),
                module: ::core::module_path!(),
                file: ::core::file!(),
                line: ::core::line!(),
                name: ::core::stringify!($name),
            };
            extern "C" fn __gdextest_register() {
                $crate::__private::register(&__GDEXTEST_ENTRY);
            }
            #[used]
            #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
            #[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
            #[cfg_attr(not(any(target_vendor = "apple", windows)), unsafe(link_section = ".init_array"))]
            static __GDEXTEST_ON_LOAD: extern "C" fn() = __gdextest_register;
        };
    };
}
