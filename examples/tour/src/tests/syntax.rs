//! Tests whose parameters are patterns, and tests that `macro_rules!` writes.

use gdextest::prelude::*;

#[gdextest::test(cases(right((3, 4), [5])))]
fn parameters_are_patterns(_: &TestContext, (x, y): (i32, i32), [length]: [i32; 1]) {
    expect_eq!(x * x + y * y, length * length);
}

macro_rules! doubling_test {
    ($(#[$attribute:meta])* $visibility:vis $name:ident($parameter:pat_param = $value:expr) $body:block) => {
        #[gdextest::test(cases(doubled($value * 2)))]
        $(#[$attribute])*
        $visibility fn $name($parameter: i32) $body
    };
}

doubling_test! {
    /// Each part reaches the attribute as a fragment.
    a_macro_can_write_a_test(number = 1 + 2) {
        expect_eq!(number, 6);
    }
}
