use crate::{act, log};

#[gdextest::test(tags(basic))]
fn one() {
    log("first.one");
    act("ONE");
}

#[gdextest::test(tags(basic, "my-tag"))]
fn two() {
    log("first.two");
    act("TWO");
}

#[gdextest::before_run]
fn before_run() {
    act("BEFORE_RUN");
}

#[gdextest::after_run]
fn after_run() {
    act("AFTER_RUN");
}
