#ifdef GDEXTEST_ENABLED

#include <chrono>

#include "gdextest/adapter.h"
#include "gdextest/assert.h"
#include "gdextest/host.h"
#include "gdextest/registry.h"

namespace {

std::string calls;

template <char Name> class Recorder : public gdextest::ExtensionAdapter {
    void on_initialize(godot::ModuleInitializationLevel level) override { calls += Name + std::to_string(level) + " "; }
    void on_uninitialize(godot::ModuleInitializationLevel level) override { std::printf("down %c%d\n", Name, level); }
    void on_ready(godot::Node *) override {
        calls += Name + std::string(" ");
        gdextest::configure_host({ [] { calls += "bootstrap"; }, [] { std::puts("shutdown"); } });
    }
};

} // namespace

GDEX_REGISTER_ADAPTER(Recorder<'a'>)
GDEX_REGISTER_ADAPTER(Recorder<'b'>);

GDEX_TEST_T(lifecycle, adapters_get_every_level, TAG_INTEGRATION | TAG_SLOW) {
    GDEX_EXPECT_STR_EQ(calls, "a0 b0 a1 b1 a2 b2 a3 b3 a b bootstrap");
    GDEX_EXPECT_EQ(gdextest::runtime_config().timeout_ms, gdextest::kDefaultTimeoutMs);
}

GDEX_TEST_ASYNC(async, waits_count_frames) {
    int frames = -1;
    auto second = ctx.await_physics_frames(60);
    co_await ctx.await_until([&] { return ++frames == 60; });
    GDEX_EXPECT(second.await_ready());
    co_await ctx.await_seconds(600);
}

static gdextest::Task two_frames(gdextest::TestContext &ctx, int &steps) {
    for (; steps < 2; ++steps) {
        co_await ctx.await_frames(1);
    }
}

GDEX_TEST_ASYNC(async, tasks_nest_and_timers_follow_the_wall_clock) {
    int steps = 0;
    co_await two_frames(ctx, steps);
    GDEX_EXPECT_EQ(steps, 2);
    const auto start = std::chrono::steady_clock::now();
    co_await ctx.await_timer_ms(50);
    GDEX_EXPECT(std::chrono::steady_clock::now() - start >= std::chrono::milliseconds(50));
    co_return;
}

GDEX_TEST_ASYNC_T(async, flaky_tests_are_retried, TAG_FLAKY) {
    static int attempts = 0;
    co_await ctx.await_frames(1);
    GDEX_ASSERT_EQ(++attempts, 2);
}

#endif
