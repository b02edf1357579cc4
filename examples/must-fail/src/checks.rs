use gdextest::prelude::*;

#[gdextest::test]
fn assertion() {
    godot_print!("printed by the engine");
    println!("printed by Rust");
    assert_eq!(1 + 1, 3, "arithmetic");
}

#[gdextest::test]
fn every_soft_check_fails_and_goes_on() {
    let (one, word) = (1, GString::from("word"));
    expect!(one == 2);
    expect_eq!(one, 2, "with a note of {}", one);
    expect_ne!(one, 1);
    expect_lt!(one, 1);
    expect_le!(one, 0);
    expect_gt!(one, 1);
    expect_ge!(one, 2);
    expect_near!(1.0, 1.2, 0.1);
    expect_near!(f64::NAN, f64::NAN, f64::INFINITY);
    expect_near!(Vector3::ZERO, Vector3::BACK, 0.5);
    expect_near!(Color::RED, Color::RED.with_alpha(0.0), 0.5);
    expect_near!(
        Transform2D::IDENTITY,
        Transform2D::IDENTITY.translated(Vector2::DOWN),
        0.5
    );
    expect_str_eq!(word, "Word");
    expect_str_ne!(word, StringName::from("word"));
    expect_str_contains!(word, "x");
    expect_str_starts_with!(word, "d");
    expect_str_ends_with!(word, "w");
    expect_str_empty!(word);
    expect_str_not_empty!("");
    expect_panic!(one + 1);
    expect_panic!(Vec::<u8>::new().remove(0), "other words");
    fail!("gave up after {one}");
}

#[gdextest::test]
fn long_values_get_a_diff() {
    let mut numbers: Vec<u32> = (0..40).collect();
    numbers[20] = 99;
    expect_eq!(numbers, (0..40).collect::<Vec<_>>());
    expect_str_eq!(
        format!("{0}x{0}", "a".repeat(100)),
        format!("{0}y{0}", "a".repeat(100))
    );
}

#[gdextest::test]
fn returns_an_error() -> Result<(), std::num::ParseIntError> {
    "x".parse::<i32>().map(drop)
}

#[gdextest::test(should_panic)]
fn does_not_panic() {}

#[gdextest::test(should_panic(expected = "this"))]
fn panics_with_other_words() {
    panic!("that");
}

#[gdextest::test(should_panic)]
fn a_soft_failure_is_not_the_expected_panic() {
    fail!("soft");
    panic!("expected");
}

#[gdextest::test]
fn a_failure_outlives_a_skip() {
    fail!("before the skip");
    skip!("too late");
}

#[gdextest::test]
fn a_check_on_another_thread() {
    std::thread::spawn(|| fail!("from a thread"))
        .join()
        .unwrap();
}

#[gdextest::test]
fn a_teardown_panics_and_the_rest_run(ctx: &TestContext) {
    ctx.add_teardown(|| fail!("the next teardown ran"));
    ctx.add_teardown(|| panic!("boom in a teardown"));
}

#[gdextest::test(tags(flaky))]
fn flaky_and_always_failing() {
    fail!("every time");
}

#[gdextest::test(cases(good(1), bad(2)))]
fn one_case_of_two(number: i32) {
    expect_eq!(number, 1);
}

#[gdextest::test]
fn a_missing_scene(ctx: &TestContext) {
    ctx.mount_scene::<Node>("res://missing.tscn");
}

mod with_hooks {
    use super::*;

    #[gdextest::before_each]
    fn before() {
        panic!("boom before");
    }

    #[gdextest::after_each]
    fn after() {
        fail!("the hook after ran");
    }

    #[gdextest::test]
    fn the_body_never_runs() {
        fail!("the body ran");
    }
}
