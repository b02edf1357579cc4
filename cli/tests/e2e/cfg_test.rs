//! An engine test that only `cfg(test)` compiles.

use crate::sandbox::{Sandbox, wait_until};

#[test]
fn it_is_refused_by_name_even_where_cargo_sees_no_change() {
    let project = Sandbox::with_tests(
        "habitual",
        "#[gdextest::test] fn passes() {}\n#[cfg(test)] mod habit;",
    );
    project.write("src/tests/habit.rs", "#[test] fn plain() {}\n");
    let habit = project.root.join("src/tests/habit.rs");
    wait_until("the stamps to settle", || {
        gdextest_fixture::Stamp::settled(&habit).is_some()
    });
    project.test("").exits(0);
    project.write(
        "src/tests/habit.rs",
        "\n#[gdextest::test]\nfn never_runs() {}\n",
    );
    for command in ["test", "list", "test --no-run", "doctor"] {
        let ran = project.with_engine(command).exits(2);
        ran.says("src/tests/habit.rs:3: never_runs")
            .says("in place of #[cfg(test)]");
    }
    project.write("src/tests/habit.rs", "");
    project.test("").exits(0);
    project.write("tests/outside.rs", "#[gdextest::test] fn integration() {}");
    project
        .test("")
        .exits(2)
        .says("tests/outside.rs:1: integration");
}
