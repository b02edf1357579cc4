//! The soft checks. Each evaluates its operands once, records a failure and lets the test go on.
//! Each takes an optional message after its operands, as `assert!` does. They work on any thread.
//!
//! rust-analyzer completes an operand where a macro first uses it, so that is never in `stringify!`.

use std::fmt::{Arguments, Debug};

use gdextest_abi::Text;

use crate::Near;
use crate::abi::host;
use crate::panics::{self, Skip, Stopped};

/// Values longer than this are printed a field to a line, so that they can be diffed.
const ONE_LINE: usize = 80;

fn headline(expectation: &str, note: Option<Arguments>) -> String {
    match note {
        Some(note) => format!("expected {expectation}: {note}"),
        None => format!("expected {expectation}"),
    }
}

#[track_caller]
pub fn fail(message: Arguments) {
    (host::get().fail)(host::caller(), Text::new(&message.to_string()));
}

#[track_caller]
pub fn fail_with_values(expectation: &str, values: &[(&str, &dyn Debug)], note: Option<Arguments>) {
    let values: String = values
        .iter()
        .map(|(label, value)| format!("\n{label:>7}: {value:?}"))
        .collect();
    fail(format_args!("{}{values}", headline(expectation, note)));
}

#[track_caller]
pub fn fail_unequal(
    expectation: &str,
    left: &dyn Debug,
    right: &dyn Debug,
    note: Option<Arguments>,
) {
    let mut values = [left, right].map(|value| format!("{value:?}"));
    if values.iter().any(|value| value.len() > ONE_LINE) {
        // A string's escaped line ends become real ones, for the same reason.
        values = [left, right].map(|value| format!("{value:#?}").replace("\\n", "\\n\n"));
    }
    let headline = headline(expectation, note);
    (host::get().fail_unequal)(
        host::caller(),
        Text::new(&headline),
        Text::new(&values[0]),
        Text::new(&values[1]),
    );
}

#[track_caller]
pub fn check_near<T: Near + Debug>(
    left: &T,
    right: &T,
    tolerance: f64,
    expectation: &str,
    note: Option<Arguments>,
) {
    if !left.is_near(right, tolerance) {
        fail_with_values(
            expectation,
            &[("left", left), ("right", right), ("within", &tolerance)],
            note,
        );
    }
}

#[track_caller]
pub fn check_panic<T>(code: impl FnOnce() -> T, text: &str, source: &str) {
    match panics::catch(true, code) {
        Ok(_) => fail(format_args!("expected {source} to panic, but it did not")),
        Err(Stopped::Skipped) => std::panic::resume_unwind(Box::new(Skip)),
        Err(Stopped::Panicked(panic)) if panic.message.contains(text) => {}
        Err(Stopped::Panicked(panic)) => {
            fail(format_args!(
                "expected {source} to panic with {text:?}, but got: {}",
                panic.message
            ));
        }
    }
}

#[track_caller]
pub fn skip(reason: Arguments) -> ! {
    (host::get().skip)(Text::new(&reason.to_string()));
    std::panic::resume_unwind(Box::new(Skip))
}

#[doc(hidden)]
#[macro_export]
macro_rules! __note {
    () => { ::core::option::Option::None };
    ($($note:tt)+) => { ::core::option::Option::Some(::core::format_args!($($note)+)) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __equal {
    ($values:expr, $left:expr, $right:expr, $($note:tt)*) => {
        match $values {
            (left, right) if *left == *right => {}
            (left, right) => $crate::__private::fail_unequal(
                ::core::concat!(::core::stringify!($left), " == ", ::core::stringify!($right)),
                &left,
                &right,
                $crate::__note!($($note)*),
            ),
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __compare {
    ($left:expr, $operator:tt, $right:expr, $($note:tt)*) => {
        match (&$left, &$right) {
            (left, right) if *left $operator *right => {}
            (left, right) => $crate::__private::fail_with_values(
                ::core::concat!(::core::stringify!($left), " ", ::core::stringify!($operator), " ", ::core::stringify!($right)),
                &[("left", &left), ("right", &right)],
                $crate::__note!($($note)*),
            ),
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __compare_text {
    ($left:expr, $method:ident, $words:literal, $right:expr, $($note:tt)*) => {
        match ($left.to_string(), $right.to_string()) {
            (left, right) if str::$method(&left, right.as_str()) => {}
            (left, right) => $crate::__private::fail_with_values(
                ::core::concat!(::core::stringify!($left), $words, ::core::stringify!($right)),
                &[("left", &left), ("right", &right)],
                $crate::__note!($($note)*),
            ),
        }
    };
}

/// Records a failure unless the condition holds.
#[macro_export]
macro_rules! expect {
    ($condition:expr $(, $($note:tt)*)?) => {
        match $condition {
            true => {}
            false => $crate::__private::fail_with_values(::core::stringify!($condition), &[], $crate::__note!($($($note)*)?)),
        }
    };
}

/// Records a failure unless `left == right`. Long values are shown as a diff.
#[macro_export]
macro_rules! expect_eq {
    ($left:expr, $right:expr $(, $($note:tt)*)?) => { $crate::__equal!((&$left, &$right), $left, $right, $($($note)*)?) };
}

/// Records a failure unless `left != right`.
#[macro_export]
macro_rules! expect_ne {
    ($left:expr, $right:expr $(, $($note:tt)*)?) => { $crate::__compare!($left, !=, $right, $($($note)*)?) };
}

/// Records a failure unless `left < right`.
#[macro_export]
macro_rules! expect_lt {
    ($left:expr, $right:expr $(, $($note:tt)*)?) => { $crate::__compare!($left, <, $right, $($($note)*)?) };
}

/// Records a failure unless `left <= right`.
#[macro_export]
macro_rules! expect_le {
    ($left:expr, $right:expr $(, $($note:tt)*)?) => { $crate::__compare!($left, <=, $right, $($($note)*)?) };
}

/// Records a failure unless `left > right`.
#[macro_export]
macro_rules! expect_gt {
    ($left:expr, $right:expr $(, $($note:tt)*)?) => { $crate::__compare!($left, >, $right, $($($note)*)?) };
}

/// Records a failure unless `left >= right`.
#[macro_export]
macro_rules! expect_ge {
    ($left:expr, $right:expr $(, $($note:tt)*)?) => { $crate::__compare!($left, >=, $right, $($($note)*)?) };
}

/// Records a failure unless every component differs by the tolerance or less. A NaN always fails.
#[macro_export]
macro_rules! expect_near {
    ($left:expr, $right:expr, $tolerance:expr $(, $($note:tt)*)?) => {
        $crate::__private::check_near(
            &$left,
            &$right,
            ::core::convert::Into::<f64>::into($tolerance),
            ::core::concat!(::core::stringify!($left), " to be near ", ::core::stringify!($right)),
            $crate::__note!($($($note)*)?),
        )
    };
}

/// Compares any two of `&str`, `String`, `GString`, `StringName` and `NodePath` as text.
#[macro_export]
macro_rules! expect_str_eq {
    ($left:expr, $right:expr $(, $($note:tt)*)?) => { $crate::__equal!((&$left.to_string(), &$right.to_string()), $left, $right, $($($note)*)?) };
}

/// Records a failure if two strings, of any kinds, have the same text.
#[macro_export]
macro_rules! expect_str_ne {
    ($left:expr, $right:expr $(, $($note:tt)*)?) => { $crate::__compare_text!($left, ne, " != ", $right, $($($note)*)?) };
}

/// Records a failure unless the first string contains the second.
#[macro_export]
macro_rules! expect_str_contains {
    ($left:expr, $right:expr $(, $($note:tt)*)?) => { $crate::__compare_text!($left, contains, " to contain ", $right, $($($note)*)?) };
}

/// Records a failure unless the first string starts with the second.
#[macro_export]
macro_rules! expect_str_starts_with {
    ($left:expr, $right:expr $(, $($note:tt)*)?) => { $crate::__compare_text!($left, starts_with, " to start with ", $right, $($($note)*)?) };
}

/// Records a failure unless the first string ends with the second.
#[macro_export]
macro_rules! expect_str_ends_with {
    ($left:expr, $right:expr $(, $($note:tt)*)?) => { $crate::__compare_text!($left, ends_with, " to end with ", $right, $($($note)*)?) };
}

/// Records a failure unless the string is empty.
#[macro_export]
macro_rules! expect_str_empty {
    ($text:expr $(, $($note:tt)*)?) => { $crate::__compare_text!($text, eq, " == ", "", $($($note)*)?) };
}

/// Records a failure if the string is empty.
#[macro_export]
macro_rules! expect_str_not_empty {
    ($text:expr $(, $($note:tt)*)?) => { $crate::__compare_text!($text, ne, " != ", "", $($($note)*)?) };
}

/// Records a failure unless the expression panics, with a message that contains the text if one is given.
#[macro_export]
macro_rules! expect_panic {
    ($code:expr $(,)?) => {
        $crate::expect_panic!($code, "")
    };
    ($code:expr, $text:expr $(,)?) => {
        $crate::__private::check_panic(|| $code, $text, ::core::stringify!($code))
    };
}

/// Records a failure, and lets the test go on.
#[macro_export]
macro_rules! fail {
    () => { $crate::fail!("failed") };
    ($($message:tt)+) => { $crate::__private::fail(::core::format_args!($($message)+)) };
}

/// Ends the test as skipped. A failure that was already recorded still fails it.
#[macro_export]
macro_rules! skip {
    () => { $crate::skip!("") };
    ($($reason:tt)+) => { $crate::__private::skip(::core::format_args!($($reason)+)) };
}
