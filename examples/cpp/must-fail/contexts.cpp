// Failures through a copy of a context, and through one that was kept past its test's end.

#include <optional>
#include <thread>

#include "gdextest/assert.h"
#include "gdextest/registry.h"

GDEX_TEST(copied, by_value) {
    // NOLINTNEXTLINE(performance-unnecessary-value-param)
    [](gdextest::TestContext ctx) { GDEX_FAIL("through a parameter"); }(ctx);
    [=] { GDEX_FAIL("through a capture"); }();
    GDEX_EXPECT_EQ(ctx.failure_count(), 0);
}

GDEX_TEST(copied, moved_from_and_assigned_to) {
    std::vector<gdextest::TestContext> moved;
    std::move(&ctx, &ctx + 1, std::back_inserter(moved));
    moved[0].add_teardown([=] { GDEX_FAIL("in the teardown of a copy"); });
    moved[0].expect_error("asked of a copy");
    ctx = gdextest::TestContext();
    GDEX_FAIL("through the original");
}

// These two run in this order, in one process.
static gdextest::TestContext *reference = nullptr;
static gdextest::TestContext copy;
static std::optional<gdextest::Awaiter> kept_wait;

GDEX_TEST_ASYNC(kept, keeps) {
    const std::string local = "gone by the time of the next test";
    reference = &ctx;
    copy = ctx;
    kept_wait.emplace(ctx.await_until([&] { return local.ends_with("never"); }));
    GDEX_FAIL("its own failure");
    co_return;
}

static void check(const gdextest::TestContext &ctx, const char *through) { GDEX_EXPECT_STR_EMPTY(through); }

GDEX_TEST_ASYNC(kept, uses) {
    GDEX_ASSERT_NOT_NULL(reference);
    check(*reference, "");
    check(*reference, "a reference");
    check(copy, "a copy");
    std::thread([] { check(*reference, "a thread"); }).join();
    copy.add_teardown([&] { GDEX_FAIL("the teardown ran"); });
    copy.expect_error("an error of another test");
    copy.track_object(&ctx);
    copy.track_ref(&ctx);
    copy.input().press_action("ui_accept");
    co_await copy.await_frames(1);
    gdextest::Awaiter &old = *kept_wait;
    co_await old;
}
