// A set-up that fails keeps the body from running, and what cleans up runs however the rest ended.

#include <stdexcept>

#include "gdextest/assert.h"
#include "gdextest/fixture.h"

struct Loud : gdextest::TestFixture {
    ~Loud() override { GDEX_FAIL("the destructor ran"); }
    void tear_down() override { GDEX_FAIL("tear_down ran"); }
};

GDEX_TEST_F(Loud, after_an_abort) { GDEX_ABORT_TEST("in the body"); }
GDEX_TEST_F(Loud, after_an_exception) { throw std::runtime_error("in the body"); }
GDEX_TEST_F(Loud, after_a_skip) { GDEX_SKIP("in the body"); }
GDEX_TEST_ASYNC_F(Loud, after_a_timeout, GDEX_TIMEOUT_MS(50)) { co_await ctx.await_timer_ms(900); }

struct FailedCheck : Loud {
    void set_up() override { GDEX_FAIL("in set_up"); }
};
GDEX_TEST_F(FailedCheck, stops_the_body) { GDEX_FAIL("the body ran"); }

struct FailedWait : Loud {
    gdextest::Task set_up_async() override { co_await ctx.await_frames(1'000'000'000, 50); }
};
GDEX_TEST_F(FailedWait, stops_the_body) { GDEX_FAIL("the body ran"); }

struct FailedConstructor : Loud {
    FailedConstructor() { throw std::runtime_error("in the constructor"); }
};
GDEX_TEST_F(FailedConstructor, stops_the_body) { GDEX_FAIL("the body ran"); }

GDEX_AFTER_EACH(hooks) { GDEX_FAIL("the outer hook ran"); }
GDEX_AFTER_EACH(hooks) { throw std::runtime_error("after"); }
GDEX_BEFORE_EACH_ASYNC(hooks) {
    co_await ctx.await_frames(1);
    throw std::runtime_error("before");
}
GDEX_BEFORE_EACH(hooks) { GDEX_FAIL("the next hook ran"); }
GDEX_TEST(hooks, one_that_throws_stops_the_body) { GDEX_FAIL("the body ran"); }

GDEX_BEFORE_EACH_ASYNC(waiting_hook) { co_await ctx.await_frames(1); }
GDEX_TEST(waiting_hook, does_not_let_a_plain_body_wait) { (void)ctx.await_frames(1); }

GDEX_BEFORE_EACH(misspelt) {}

GDEX_TEST_P(cases, fail_one_by_one, (int number), GDEX_CASE(one, 1), GDEX_CASE(two, 2)) { GDEX_EXPECT_EQ(number, 0); }
