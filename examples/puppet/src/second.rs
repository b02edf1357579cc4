use std::time::Duration;

use gdextest::prelude::*;

use crate::{act, log, variable};

#[gdextest::test(tags(basic, slow))]
async fn three(ctx: &TestContext) {
    ctx.sleep(Duration::from_millis(
        variable("SLEEP_MS").parse().unwrap_or(0),
    ))
    .await;
    log("second.three");
    act("THREE");
}

#[gdextest::test(tags(basic), ignore)]
fn set_aside() {
    log("second.set_aside");
}
