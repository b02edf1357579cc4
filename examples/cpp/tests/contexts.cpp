// A copy of a context is the same context.
#ifdef GDEXTEST_ENABLED

#include <optional>

#include "gdextest/assert.h"
#include "gdextest/registry.h"

namespace {

struct Clock {
    gdextest::TestContext ctx;

    gdextest::Task tick(int &ticks) const {
        co_await ctx.await_frames(1);
        ++ticks;
    }
};

} // namespace

GDEX_TEST_ASYNC(contexts, a_copy_reaches_the_running_test) {
    int ticks = 0;
    const Clock clock{ ctx };
    co_await clock.tick(ticks);
    GDEX_EXPECT_EQ(ticks, 1);
    const auto ran = std::make_shared<bool>(false);
    ctx.add_teardown([=] { GDEX_EXPECT(*ran); });
    clock.ctx.add_teardown([ran] { *ran = true; });
}

GDEX_TEST(contexts, copies_of_ones_own_collect_together) {
    const gdextest::TestContext inner;
    [ctx = inner] { GDEX_FAIL("collected"); }();
    GDEX_EXPECT_EQ(inner.failure_count(), 1);
    GDEX_EXPECT(ctx.ok());
}

// The wait is destroyed at exit, when the runtime may be gone.
GDEX_TEST_ASYNC(contexts, keeping_one_or_a_wait_is_no_failure) {
    static std::optional<gdextest::Awaiter> wait;
    static gdextest::TestContext kept;
    wait.emplace(ctx.await_frames(1));
    kept = ctx;
    co_await kept.await_frames(2);
    GDEX_EXPECT(wait->await_ready());
}

#endif
