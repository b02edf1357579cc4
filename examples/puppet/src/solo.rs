use crate::log;

#[gdextest::test(tags(basic), alone)]
fn only() {
    log("solo.only");
}
